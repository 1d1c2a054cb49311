package mcp

import (
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

var jsonTypes = []string{"array", "boolean", "integer", "null", "number", "object", "string"}

// outline returns the part of a tool's schema that Ancient checks: the names
// and types of its parameters, and which are required. Validators disagree on
// the rest, and servers take more than they declare, so the server checks that.
// Agents are given the whole schema, and a review shows every argument.
func outline(schema []byte) *jsonschema.Schema {
	var declared struct {
		Properties map[string]json.RawMessage
		Required   []string
	}
	_ = json.Unmarshal(schema, &declared) // a part of the wrong shape is skipped
	outline := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for name, property := range declared.Properties {
		outline.Properties[name] = outlineProperty(property)
	}
	for _, name := range declared.Required {
		if property := outline.Properties[name]; property != nil && property.Default == nil && !slices.Contains(outline.Required, name) {
			outline.Required = append(outline.Required, name)
		}
	}
	return outline
}

func outlineProperty(schema json.RawMessage) *jsonschema.Schema {
	var declared struct {
		Type, Description string
		Enum              []any
		Default           json.RawMessage
		Nullable          bool
	}
	_ = json.Unmarshal(schema, &declared) // a part of the wrong shape is skipped
	property := &jsonschema.Schema{Description: declared.Description, Default: declared.Default}
	switch {
	case !slices.Contains(jsonTypes, declared.Type):
	case declared.Nullable || string(declared.Default) == "null":
		property.Types = slices.Compact([]string{declared.Type, "null"})
	default:
		property.Type = declared.Type
		if declared.Type == "string" && len(declared.Enum) > 0 {
			property.Enum = declared.Enum
		}
	}
	return property
}
