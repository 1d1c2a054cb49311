package rubick

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/cases"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// typedNumber is a number as people type it: also ".5", "5." and "+02".
var typedNumber = regexp.MustCompile(`^([+-]?)0*(\d*)(?:\.(\d*?)0*)?$`)

// Bind checks parameters against the capability's schema and returns their
// canonical JSON. People type text, so a string becomes the number, boolean,
// list or listed choice that the schema asks for when it plainly is one.
func (e *Entry) Bind(params json.RawMessage) (json.RawMessage, error) {
	validator, err := e.validator()
	if err != nil && !e.isRemote() {
		return nil, adapter.Lacks(card.NeedsInvariant, "the parameter schema of %s is not valid: %v", e.Name, err).
			Remedy("Correct the schema where %s is defined.", e.Name)
	}
	bound, err := e.bind(params, validator)
	if err != nil {
		return nil, adapter.Lacks(card.NeedsParameter, "%s", card.Clip(err.Error(), 500)).Remedy("%s", e.usage())
	}
	return bound, nil
}

// isRemote reports whether an MCP server has the last word on the parameters.
// It applies its own defaults, and checks whatever we cannot.
func (e *Entry) isRemote() bool { return e.Adapter == "mcp" }

func (e *Entry) bind(params json.RawMessage, validator *jsonschema.Resolved) (json.RawMessage, error) {
	var values map[string]any
	if len(params) > 0 && decode(params, &values) != nil {
		return nil, errors.New("the parameters are not an object of names and values")
	}
	if values == nil {
		values = map[string]any{}
	}
	closed := e.Schema.AdditionalProperties != nil && e.Schema.AdditionalProperties.Not != nil && e.Schema.PatternProperties == nil
	for name, value := range values {
		property := e.Schema.Properties[name]
		if property == nil && closed {
			return nil, fmt.Errorf("%s has no parameter %q", e.Name, name)
		}
		if property != nil {
			values[name] = convert(value, property)
		}
	}
	for name, property := range e.Schema.Properties {
		if _, given := values[name]; !given && property != nil && property.Default != nil && !e.isRemote() {
			var value any
			if decode(property.Default, &value) == nil && value != nil {
				values[name] = value
			}
		}
	}
	for _, name := range e.Schema.Required {
		if _, given := values[name]; !given {
			return nil, fmt.Errorf("%s needs the parameter %q", e.Name, name)
		}
	}
	if validator != nil {
		if err := validator.Validate(numeric(values)); err != nil {
			return nil, explain(e.Schema, values, err)
		}
	}
	return json.Marshal(values)
}

// decode keeps numbers as they were written, so that a large one stays exact.
func decode(text []byte, value any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(value); err != nil {
		return err
	}
	if _, err := decoder.Token(); err != io.EOF {
		return errors.New("there is more than one value")
	}
	return nil
}

func hasType(schema *jsonschema.Schema, name string) bool {
	return schema.Type == name || slices.Contains(schema.Types, name)
}

// convert returns value in the type that the schema asks for, if it plainly is one.
func convert(value any, schema *jsonschema.Schema) any {
	if text, ok := value.(string); ok {
		value = parse(text, schema)
	}
	switch typed := value.(type) {
	case json.Number:
		if f, err := typed.Float64(); err == nil && hasType(schema, "integer") && !hasType(schema, "number") {
			if n, ok := plainNumber(typed.String()); ok {
				return n
			} else if f == math.Trunc(f) && math.Abs(f) < 1<<53 { // 1e3
				return json.Number(strconv.FormatInt(int64(f), 10))
			}
		}
	case []any:
		for i := 0; schema.Items != nil && i < len(typed); i++ {
			typed[i] = convert(typed[i], schema.Items)
		}
	}
	return value
}

func parse(text string, schema *jsonschema.Schema) any {
	if hasType(schema, "string") || schema.Type == "" && schema.Types == nil {
		return choose(text, schema.Enum)
	}
	trimmed := strings.TrimSpace(text)
	if hasType(schema, "boolean") {
		trimmed = strings.ToLower(trimmed)
	}
	var value any
	if hasType(schema, "array") && trimmed != "" && trimmed != "null" && !strings.ContainsAny(trimmed, `[]{}"`) {
		var items []any
		for item := range strings.FieldsFuncSeq(trimmed, func(r rune) bool { return r == ',' || r == '\n' }) {
			items = append(items, strings.TrimSpace(item))
		}
		return items
	} else if n, ok := plainNumber(trimmed); ok {
		return n
	} else if decode([]byte(trimmed), &value) != nil {
		return text
	}
	return value
}

// plainNumber spells a decimal number as JSON does, with no needless zeros.
func plainNumber(text string) (json.Number, bool) {
	parts := typedNumber.FindStringSubmatch(text)
	if parts == nil || !strings.ContainsAny(text, "0123456789") {
		return "", false
	}
	return json.Number(strings.TrimSuffix(strings.TrimPrefix(parts[1], "+")+cmp.Or(parts[2], "0")+"."+parts[3], ".")), true
}

// choose returns the one choice that text is, but for letter case, spacing and
// Unicode composition, or else text.
func choose(text string, choices []any) any {
	var matches []any
	for _, choice := range choices {
		if choice == text {
			return text
		}
		if fold(fmt.Sprint(choice)) == fold(text) {
			matches = append(matches, choice)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return text
}

func fold(text string) string {
	return strings.Join(strings.Fields(cases.Fold().String(adapter.NameKey(text))), " ")
}

// numeric returns a copy of value with numbers that the validator takes for numbers.
func numeric(value any) any {
	switch value := value.(type) {
	case json.Number:
		if n, err := value.Int64(); err == nil {
			return n
		}
		if f, err := value.Float64(); err == nil {
			return f
		}
	case []any:
		list := make([]any, len(value))
		for i, element := range value {
			list[i] = numeric(element)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(value))
		for name, element := range value {
			object[name] = numeric(element)
		}
		return object
	}
	return value
}
