package rubick

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// validatorNoise is what the validator's errors hold beside the cause: its
// path, and whole numbers written as fractions.
var validatorNoise = regexp.MustCompile(`validating root: |validating /properties/|(\d)/1\b|(\d)\.000000\b`)

// Bind checks parameters against the capability's schema and returns their
// canonical JSON. People type text, so a string becomes the number, boolean,
// list or listed choice that the schema asks for when it plainly is one.
func (e *Entry) Bind(params json.RawMessage) (json.RawMessage, error) {
	bound, err := e.bind(params)
	if err != nil {
		return nil, adapter.Lacks(card.NeedsParameter, "%s", card.Clip(err.Error(), 500)).Remedy("%s", e.usage())
	}
	return bound, nil
}

func (e *Entry) bind(params json.RawMessage) (json.RawMessage, error) {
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
		if text, ok := value.(string); ok && property != nil {
			values[name] = convert(text, property)
		}
	}
	for name, property := range e.Schema.Properties {
		if _, given := values[name]; !given && property != nil && property.Default != nil {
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
	if err := e.schema.Validate(numeric(values)); err != nil {
		return nil, errors.New(validatorNoise.ReplaceAllString(strings.ReplaceAll(err.Error(), "<invalid reflect.Value>", "null"), "$1$2"))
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

func convert(text string, property *jsonschema.Schema) any {
	types := append([]string{property.Type}, property.Types...)
	if slices.Contains(types, "string") || property.Type == "" && property.Types == nil {
		return choose(text, property.Enum)
	}
	trimmed := strings.TrimSpace(text)
	if n, err := strconv.ParseInt(trimmed, 10, 64); err == nil { // also "02", which JSON refuses
		return json.Number(strconv.FormatInt(n, 10))
	}
	if slices.Contains(types, "boolean") {
		trimmed = strings.ToLower(trimmed)
	}
	var value any
	if decode([]byte(trimmed), &value) != nil {
		return text
	}
	return value
}

// choose returns the one choice that text is but for letter case, or else text.
func choose(text string, choices []any) string {
	var matches []string
	for _, choice := range choices {
		if choice, ok := choice.(string); ok && strings.EqualFold(choice, strings.TrimSpace(text)) {
			matches = append(matches, choice)
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return text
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

func (e *Entry) usage() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(e.Schema.Properties)) {
		var notes []string
		if property := e.Schema.Properties[name]; property != nil && property.Enum != nil {
			choices, _ := json.Marshal(property.Enum) // it came from JSON
			notes = append(notes, "one of "+string(choices))
		} else if property != nil && property.Type != "" {
			notes = append(notes, property.Type)
		}
		if !slices.Contains(e.Schema.Required, name) {
			notes = append(notes, "optional")
		}
		parts = append(parts, strings.TrimSuffix(name+" ("+strings.Join(notes, ", ")+")", " ()"))
	}
	if parts == nil {
		return e.Name + " takes no parameters."
	}
	return e.Name + " takes " + strings.Join(parts, ", ") + "."
}
