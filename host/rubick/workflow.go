package rubick

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var placeholder = regexp.MustCompile(`\{\{[A-Za-z_]\w*\}\}|\{[A-Za-z_]\w*\}`)

var rooted = regexp.MustCompile(`^(/|[\w.-]+:)`)

// Call is a capability with its parameters: one step of a request.
type Call struct {
	Capability string          `json:"capability"`
	Params     json.RawMessage `json:"params,omitempty"`
}

// Canonical encodes calls so that the order of keys and the spacing do not matter.
func Canonical(calls []Call) ([]byte, error) {
	var list []any
	for _, call := range calls {
		params := map[string]any{}
		if len(call.Params) > 0 && string(call.Params) != "null" {
			if err := decode(call.Params, &params); err != nil {
				return nil, err
			}
		}
		list = append(list, call.Capability, params)
	}
	return json.Marshal(list)
}

// Workflow is a named list of calls, whose string parameters may hold
// placeholders for the workflow's own.
type Workflow struct {
	adapter.Capability
	Calls []Call
}

// gateWorkflow gives a workflow the strictest gate of its steps.
func (s *Snapshot) gateWorkflow(workflow *Entry) {
	if workflow.Calls == nil {
		return
	}
	if workflow.Mode != card.RequireLich {
		workflow.Mode = card.AutoExecute
	}
	workflow.ReadOnly = true
	for _, call := range workflow.Calls {
		step := s.byName[strings.ToLower(call.Capability)]
		if step == nil {
			s.miss(call.Capability, "the workflow "+workflow.Name+" cannot run its step "+call.Capability)
		}
		if step == nil || step.Mode != card.AutoExecute || step.PlanReview {
			workflow.Mode = card.RequireLich
		}
		workflow.ReadOnly = workflow.ReadOnly && step != nil && step.ReadOnly
	}
}

// Expand returns a workflow's calls for parameters that Bind has accepted.
func (e *Entry) Expand(params json.RawMessage) ([]Call, error) {
	var f filler
	if err := decode(params, &f.values); err != nil {
		return nil, err
	}
	calls := make([]Call, len(e.Calls))
	for i, call := range e.Calls {
		var template any
		f.onFiles = strings.HasPrefix(strings.ToLower(call.Capability), "files_")
		err := decode(call.Params, &template)
		if err == nil {
			call.Params, err = json.Marshal(f.fill(template, 0))
		}
		if err = cmp.Or(f.err, err); err != nil {
			return nil, err
		}
		calls[i] = call
	}
	return calls, nil
}

type filler struct {
	values map[string]any
	// onFiles is set for a step of the files adapter, and isPath for its paths,
	// which may start with the name of a root.
	onFiles, isPath bool
	err             error
}

// fill leaves a step's own parameters as text, which Bind converts. Deeper down,
// a string that is one placeholder takes the value with its type.
func (f *filler) fill(template any, depth int) any {
	switch template := template.(type) {
	case string:
		if value, whole := f.values[strings.Trim(template, "{}")]; whole && depth > 1 && placeholder.FindString(template) == template && !escaped(template) {
			return value
		}
		filled := placeholder.ReplaceAllStringFunc(template, f.text)
		if placeholder.FindString(template) != template && f.leaves(template, filled) {
			f.err = adapter.Lacks(card.NeedsParameter, `a value would lead out of the folder that the workflow names in %q`, template).
				Remedy(`Give a value without "..", and with no root or "/" at its start.`)
		}
		return filled
	case []any:
		for i, element := range template {
			template[i] = f.fill(element, depth+1)
		}
	case map[string]any:
		for name, element := range template {
			f.isPath = f.onFiles && (name == "path" || name == "from" || name == "to")
			template[name] = f.fill(element, depth+1)
		}
	}
	return template
}

func (f *filler) text(found string) string {
	name := found[1 : len(found)-1]
	if escaped(found) {
		return name
	}
	text, ok := f.values[name].(string)
	if !ok {
		encoded, _ := json.Marshal(f.values[name]) // it came from JSON
		return string(encoded)
	}
	return text
}

// leaves reports whether values have led a path out of the template's folder.
func (f *filler) leaves(template, filled string) bool {
	changesRoot := f.isPath && !strings.Contains(template, ":") && rooted.MatchString(filled) && !rooted.MatchString(template)
	return changesRoot || parentSteps(filled) > parentSteps(template)
}

// parentSteps counts the ".." steps in text, which may be prose and not a path.
func parentSteps(text string) int {
	steps := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
	return len(slices.DeleteFunc(steps, func(step string) bool { return step != ".." }))
}

// escaped reports whether a match of placeholder is {{name}}, which stands for the text {name}.
func escaped(found string) bool { return strings.HasPrefix(found, "{{") }

// Placeholders returns the names that a call's parameters refer to.
func (c Call) Placeholders() (names []string) {
	for _, found := range placeholder.FindAllString(string(c.Params), -1) {
		if !escaped(found) {
			names = append(names, found[1:len(found)-1])
		}
	}
	return names
}
