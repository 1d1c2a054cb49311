package meepo

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/effect"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// A title names this many of a call's values, of up to this many bytes each.
const (
	titleValues    = 4
	titleValueSize = 80
)

// callTitle names a call whose steps would be known only by a command line, a
// URL or a tool's name. It is empty for the adapters that word their own steps.
func callTitle(entry *rubick.Entry, params json.RawMessage) string {
	switch entry.Adapter {
	case "command", "http":
		return describeCall(entry, params)
	case "mcp":
		// Not the tool's description, which its server wrote.
		return strings.Join(append([]string{strings.Replace(entry.Name, ".", ": ", 1)}, shortValues(entry, params)...), " ")
	}
	return ""
}

// describeCall is a capability's description with a call's values: "Restart a service: caddy".
func describeCall(entry *rubick.Entry, params json.RawMessage) string {
	description, _, _ := strings.Cut(strings.TrimSpace(entry.Description), "\n")
	title := cmp.Or(card.Clip(strings.TrimRight(description, ". \r"), 120), entry.Name)
	if values := shortValues(entry, params); len(values) > 0 {
		title += ": " + strings.Join(values, ", ")
	}
	return title
}

// shortValues returns the values that fit a title, in the order of their declaration.
func shortValues(entry *rubick.Entry, params json.RawMessage) (short []string) {
	var values map[string]json.RawMessage
	_ = json.Unmarshal(params, &values) // Rubick made it an object
	for _, name := range slices.Concat(entry.Schema.PropertyOrder, entry.Schema.Required, slices.Sorted(maps.Keys(values))) {
		value := values[name]
		delete(values, name)
		if len(value) == 0 || len(value) > titleValueSize || len(short) == titleValues {
			continue
		}
		var text string
		switch {
		case string(value) == "true":
			text = name
		case value[0] == '-' || value[0] >= '0' && value[0] <= '9':
			text = string(value)
		default:
			_ = json.Unmarshal(value, &text) // a list or an object is left out
		}
		if text != "" && !strings.Contains(text, "\n") {
			short = append(short, text)
		}
	}
	return short
}

// filesTitle names a plan of several changes to files by their net effect. It is
// empty for any other plan.
func filesTitle(steps []action.Step) string {
	if len(steps) == 1 {
		return ""
	}
	return effect.Title(steps)
}
