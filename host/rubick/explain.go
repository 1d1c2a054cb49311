package rubick

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/wasm/card"
)

// maxChoices bounds the listed values that an error names.
const maxChoices = 20

var validatorPath = regexp.MustCompile(`validating \S+: `)

// explain puts a validator's error in words: which parameter, and what it may be.
func explain(schema *jsonschema.Schema, values map[string]any, cause error) error {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		// A part of a schema that refers to the rest cannot be resolved alone.
		if alone, err := property.CloneSchemas().Resolve(nil); err == nil {
			if err := alone.Validate(numeric(values[name])); err != nil {
				return explainValue(name, values[name], property, err)
			}
		}
	}
	return errors.New("the parameters do not fit: " + plainCause(cause))
}

func explainValue(name string, value any, schema *jsonschema.Schema, cause error) error {
	if _, nested := value.(map[string]any); nested || allowed(schema) == "" {
		return fmt.Errorf("%s does not fit: %s", name, plainCause(cause))
	}
	return fmt.Errorf("%s must be %s, not %s", name, allowed(schema), card.Clip(literal(value), 80))
}

func plainCause(err error) string {
	return strings.NewReplacer("<invalid reflect.Value>", "null", "enum: ", "", "does not equal any of:", "is not one of").
		Replace(validatorPath.ReplaceAllString(err.Error(), ""))
}

func literal(value any) string {
	if text, ok := value.(string); ok {
		return strconv.Quote(text)
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}

// allowed says which values a schema takes: "a whole number from 0 to 100".
func allowed(s *jsonschema.Schema) string {
	var options []string
	switch {
	case s.Const != nil:
		return literal(*s.Const)
	case s.Enum != nil:
		for _, choice := range s.Enum[:min(len(s.Enum), maxChoices)] {
			options = append(options, literal(choice))
		}
		if len(s.Enum) > maxChoices {
			options = append(options, fmt.Sprintf("one of %d more", len(s.Enum)-maxChoices))
		}
	default:
		for _, kind := range append([]string{s.Type}, s.Types...) {
			options = append(options, allowedOfType(kind, s))
		}
		for _, alternative := range slices.Concat(s.AnyOf, s.OneOf) {
			options = append(options, allowed(alternative))
		}
	}
	return english.WordSeries(slices.DeleteFunc(options, func(o string) bool { return o == "" }), "or")
}

func allowedOfType(kind string, s *jsonschema.Schema) string {
	switch kind {
	case "integer":
		return "a whole number" + numberBounds(s)
	case "number":
		return "a number" + numberBounds(s)
	case "boolean":
		return "true or false"
	case "string":
		words := "text" + count(s.MinLength, s.MaxLength, "characters")
		if s.Pattern != "" {
			words += " that matches " + s.Pattern
		}
		return words
	case "array":
		words := "a list" + count(s.MinItems, s.MaxItems, "items")
		if s.UniqueItems {
			words += " without repeats"
		}
		if s.Items != nil && allowed(s.Items) != "" {
			words += ", each " + allowed(s.Items)
		}
		return words
	case "object":
		return "a JSON object"
	}
	return kind
}

func numberBounds(s *jsonschema.Schema) (words string) {
	add := func(phrase string, bound *float64) {
		if bound != nil {
			words += " " + phrase + " " + decimal(bound)
		}
	}
	if s.Minimum != nil && s.Maximum != nil {
		add("from", s.Minimum)
		add("to", s.Maximum)
	} else {
		add("of at least", s.Minimum)
		add("of at most", s.Maximum)
	}
	add("above", s.ExclusiveMinimum)
	add("below", s.ExclusiveMaximum)
	add("in steps of", s.MultipleOf)
	return words
}

func count(least, most *int, unit string) string {
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf(" of %d to %d %s", *least, *most, unit)
	case least != nil:
		return fmt.Sprintf(" of %d or more %s", *least, unit)
	case most != nil:
		return fmt.Sprintf(" of at most %d %s", *most, unit)
	}
	return ""
}

// usage says which parameters the capability takes.
func (e *Entry) usage() string {
	names := e.Schema.PropertyOrder
	if len(names) != len(e.Schema.Properties) {
		names = slices.Sorted(maps.Keys(e.Schema.Properties))
	}
	var parts []string
	for _, name := range names {
		var notes []string
		if property := e.Schema.Properties[name]; property != nil && allowed(property) != "" {
			notes = append(notes, allowed(property))
		}
		if !slices.Contains(e.Schema.Required, name) {
			notes = append(notes, "optional")
		}
		parts = append(parts, strings.TrimSuffix(name+" ("+strings.Join(notes, "; ")+")", " ()"))
	}
	if parts == nil {
		return e.Name + " takes no parameters."
	}
	return e.Name + " takes " + strings.Join(parts, ", ") + "."
}
