package rubick

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// The most bytes of a description that the matcher is given. A tool's first
// sentences say what it does; the rest is advice to a model.
const maxDescription, maxParameterDescription = 240, 80

// signature describes a capability to the matcher.
func signature(c adapter.Capability) card.Signature {
	s := card.Signature{Name: c.Name, Description: card.Clip(card.VisibleLine(c.Description), maxDescription), ReadOnly: c.ReadOnly}
	if c.Schema == nil {
		return s
	}
	// The order matters where only position tells two values apart, as in "copy a.txt b.txt".
	for _, name := range slices.Concat(c.Schema.PropertyOrder, c.Schema.Required, slices.Sorted(maps.Keys(c.Schema.Properties))) {
		property := c.Schema.Properties[name]
		if property == nil || slices.ContainsFunc(s.Parameters, func(p card.Parameter) bool { return p.Name == name }) {
			continue
		}
		p := card.Parameter{
			Name: name, Description: card.Clip(card.VisibleLine(property.Description), maxParameterDescription),
			Type: valueType(property), Required: slices.Contains(c.Schema.Required, name) && property.Default == nil,
			Min: decimal(property.Minimum), Max: decimal(property.Maximum),
		}
		for _, value := range property.Enum {
			if value != nil {
				p.Values = append(p.Values, fmt.Sprint(value))
			}
		}
		if p.Type == card.TextValue && p.Values == nil && !slices.Contains(c.Verbatim, name) && namesAPath(name, c) {
			p.Type = card.PathValue
		}
		s.Parameters = append(s.Parameters, p)
	}
	return s
}

func valueType(property *jsonschema.Schema) card.ValueType {
	switch {
	case hasType(property, "string"):
		return card.TextValue
	case hasType(property, "number"):
		return card.NumberValue
	case hasType(property, "integer"):
		return card.IntegerValue
	case hasType(property, "boolean"):
		return card.BooleanValue
	case hasType(property, "array"), hasType(property, "object"):
		return card.StructuredValue
	}
	return card.TextValue
}

// namesAPath goes by the names that tools give to paths, since JSON Schema has no type for them.
func namesAPath(name string, c adapter.Capability) bool {
	name = strings.ToLower(name)
	for _, ending := range []string{"path", "file", "filename", "file_name", "dir", "directory", "folder"} {
		if strings.HasSuffix(name, ending) && name != "profile" {
			return true
		}
	}
	description := strings.ToLower(c.Description)
	return slices.Contains([]string{"from", "to", "source", "destination", "src", "dest", "dst"}, name) &&
		(strings.Contains(description, "file") || strings.Contains(description, "folder") || strings.Contains(description, "director"))
}

func decimal(bound *float64) string {
	if bound == nil {
		return ""
	}
	return strconv.FormatFloat(*bound, 'f', -1, 64)
}
