package mcp

import (
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxPath = 4096
	// maxTouches bounds the files that one call may name.
	maxTouches = 1000
)

// MCP has no way to say what an argument is, so its name and its tool's decide.
var (
	pathArgument    = regexp.MustCompile(`(?i)(path|file|file_?name|dir|directory|folder)s?$|^(source|src|destination|dest|dst|target|from|to)$`)
	contentArgument = regexp.MustCompile(`(?i)^(contents?|text|file_?text|file_?content)$`)
	editArgument    = regexp.MustCompile(`(?i)^(old|new)_?(text|str|string)$`)
	writesWhole     = regexp.MustCompile(`(?i)^(write|create|save|put|overwrite)([_-]?(text[_-]?)?file)?$`)
)

// touches returns the files in a local server's folders that a call's arguments name.
func (s Settings) touches(tool string, params json.RawMessage) ([]files.Touch, error) {
	folders := s.Folders()
	var arguments map[string]any
	if len(folders) == 0 || json.Unmarshal(params, &arguments) != nil {
		return nil, nil
	}
	var touches []files.Touch
	eachString("", arguments, func(name, value string) {
		if touch, ok := locate(folders, name, value); ok {
			touches = append(touches, touch)
		}
	})
	switch {
	case len(touches) > maxTouches:
		return nil, adapter.Lacks(card.NeedsParameter, "the call names more than %d files", maxTouches).Remedy("Split it into several calls.")
	case len(touches) == 2 && len(arguments) == 2 && tool == "move_file" && arguments["source"] != nil && arguments["destination"] != nil:
		slices.Reverse(touches) // they were in the order of their names
		touches[0].MovesToNext = true
	case len(touches) == 1:
		touches[0].Content, touches[0].Edit = newContent(tool, arguments), edits(arguments)
	}
	return touches, nil
}

// eachString visits the strings of decoded JSON in a fixed order, each with the name of its field.
func eachString(name string, value any, visit func(name, value string)) {
	switch value := value.(type) {
	case string:
		visit(name, value)
	case []any:
		for _, item := range value {
			eachString(name, item, visit)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			eachString(name, value[name], visit)
		}
	}
}

// locate reads a value as a path. A relative one counts only where its argument's
// name says that it is a path, and is taken in the first folder, as the official server does.
func locate(folders []string, name, value string) (touch files.Touch, ok bool) {
	if value == "" || len(value) > maxPath || strings.ContainsAny(value, "\n\x00") || contentArgument.MatchString(name) || editArgument.MatchString(name) {
		return touch, false
	}
	if address, err := url.Parse(value); err == nil && address.Scheme == "file" {
		value = address.Path
	}
	path := expandHome(value)
	if !filepath.IsAbs(path) {
		if !pathArgument.MatchString(name) || strings.Contains(value, "://") {
			return touch, false
		}
		path = filepath.Join(folders[0], path)
	}
	path = filepath.Clean(path)
	for _, folder := range folders {
		if holds(folder, path) {
			return files.Touch{Path: path, Folders: folders}, true
		}
	}
	return touch, false
}

// holds compares folders by identity, since either path may go through a link.
func holds(folder, path string) bool {
	outer, err := os.Stat(folder)
	for ; err == nil; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		} else if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// newContent returns what a tool that writes a whole file is given to write. Any
// further argument, such as a mode or an offset, could make a diff of it wrong.
func newContent(tool string, arguments map[string]any) *string {
	for name, value := range arguments {
		if content, ok := value.(string); ok && len(arguments) == 2 && contentArgument.MatchString(name) && writesWhole.MatchString(tool) {
			return &content
		}
	}
	return nil
}

// edits returns the effect of the official server's edit_file, for texts that occur exactly once.
// It reads the names exactly, as the server does: a struct would also take "NEWTEXT", and show a false diff.
func edits(arguments map[string]any) func(old string) (string, bool) {
	list, _ := arguments["edits"].([]any)
	if len(list) == 0 || arguments["dryRun"] == true {
		return nil
	}
	unix := strings.NewReplacer("\r\n", "\n").Replace // it rewrites the file's line ends too
	return func(content string) (string, bool) {
		content = unix(content)
		for _, item := range list {
			edit, _ := item.(map[string]any)
			old, _ := edit["oldText"].(string)
			replacement, given := edit["newText"].(string)
			if !given || old == "" || strings.Count(content, unix(old)) != 1 {
				return "", false
			}
			content = strings.Replace(content, unix(old), unix(replacement), 1)
		}
		return content, true
	}
}
