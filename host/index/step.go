package index

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
)

// A parameter's value names something if it is one line of up to longestName bytes.
// Of a list, the first longestList values count.
const (
	longestName = 255
	longestList = 64
)

// describe reduces a step to what it is about. A built-in step that changes
// files is about those alone: its other parameters are their content.
func describe(step *action.Step) history.Step {
	described := history.Step{Capability: step.Capability, Summary: step.Label(), Files: filesOf(step)}
	if described.Files != nil && strings.HasPrefix(step.Capability, "files_") {
		return described
	}
	var params map[string]json.RawMessage
	_ = json.Unmarshal(step.Params, &params) // the registry accepts only objects
	for _, name := range slices.Sorted(maps.Keys(params)) {
		values := []json.RawMessage{params[name]}
		if params[name][0] == '[' {
			values = nil
			_ = json.Unmarshal(params[name], &values) // it is a list
		}
		for _, value := range values[:min(len(values), longestList)] {
			if text, ok := nameIn(value); ok {
				described.Params = append(described.Params, card.Param{Name: name, Value: text})
			}
		}
	}
	return described
}

func filesOf(step *action.Step) (files []string) {
	for _, change := range step.Files {
		if files = append(files, change.Path); change.To != "" {
			files = append(files, change.To)
		}
	}
	if files != nil || step.ReadOnly {
		return files
	}
	for _, target := range step.Targets {
		if path, isFile := strings.CutPrefix(target, "file "); isFile {
			files = append(files, path)
		}
	}
	return files
}

func nameIn(value json.RawMessage) (text string, ok bool) {
	const longestEscape = len(`\u0000`)
	switch value[0] {
	case '{', '[', 'n':
		return "", false
	case '"':
		ok = len(value) <= longestEscape*longestName && json.Unmarshal(value, &text) == nil
		return text, ok && len(text) <= longestName && !strings.Contains(text, "\n")
	}
	return string(value), len(value) <= longestName
}

// names are the terms of a step's files and values.
func names(step history.Step) (terms []string) {
	for _, file := range step.Files {
		terms = append(terms, history.IndexTerms(file)...)
	}
	for _, param := range step.Params {
		terms = append(terms, history.IndexTerms(param.Value)...)
	}
	return terms
}

// attempt is the same for two steps that try the same thing.
func attempt(owner string, step history.Step) string {
	parts := append([]string{owner, step.Capability}, step.Files...)
	for _, param := range step.Params {
		parts = append(parts, param.Name, param.Value)
	}
	return strings.Join(parts, "\n")
}
