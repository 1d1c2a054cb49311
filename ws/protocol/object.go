package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// object reads typed fields from a parsed map, and keeps the first fault. A
// null field counts as absent.
type object struct {
	fields map[string]any
	err    error
}

func newObject(value any, what string) *object {
	fields, ok := value.(map[string]any)
	if !ok {
		return &object{err: fmt.Errorf("%s must be a map", what)}
	}
	return &object{fields: fields}
}

func (o *object) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

func field[T any](o *object, key, kind string) (value T, present bool) {
	value, present = o.fields[key].(T)
	if !present && o.fields[key] != nil {
		o.fail(fmt.Errorf("%q must be %s", key, kind))
	}
	return value, present
}

func (o *object) text(key string) string {
	text, _ := field[string](o, key, "a string")
	return text
}

func (o *object) required(key string) string {
	text := o.text(key)
	if text == "" {
		o.fail(fmt.Errorf("%q is missing", key))
	}
	return text
}

func (o *object) flag(key string, otherwise bool) bool {
	if value, present := field[bool](o, key, "true or false"); present {
		return value
	}
	return otherwise
}

func (o *object) list(key string) []any {
	list, _ := field[[]any](o, key, "an array")
	return list
}

// count takes a whole number in any of the forms that encoders give one.
func (o *object) count(key string) *int64 {
	if o.fields[key] == nil {
		return nil
	}
	digits, _ := json.Marshal(o.fields[key]) // what fails to marshal fails to parse
	n, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil || n < 0 {
		o.fail(fmt.Errorf("%q must be a whole number, 0 or more", key))
	}
	return &n
}

// json returns a field that is a map as JSON text, with sorted keys.
func (o *object) json(key string) json.RawMessage {
	value, present := field[map[string]any](o, key, "a map")
	if !present {
		return nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	o.fail(encoder.Encode(value))
	return bytes.TrimSpace(text.Bytes())
}

func (o *object) only(known ...string) {
	for _, key := range slices.Sorted(maps.Keys(o.fields)) {
		if o.fields[key] != nil && !slices.Contains(known, key) {
			o.fail(fmt.Errorf("the field %.40q is unknown; the fields are %s", key, strings.Join(known, ", ")))
			return
		}
	}
}

// readInto reads a field as the type that into points to.
func (o *object) readInto(key string, into any) {
	switch into := into.(type) {
	case *string:
		*into = o.text(key)
	case *bool:
		*into = o.flag(key, false)
	case *Negated:
		*into = Negated(!o.flag(key, true))
	case **int64:
		*into = o.count(key)
	case *json.RawMessage:
		*into = o.json(key)
	case *[]string:
		for _, value := range o.list(key) {
			text, ok := value.(string)
			if *into = append(*into, text); !ok {
				o.fail(fmt.Errorf("%q must be an array of strings", key))
			}
		}
	case *[]Step:
		for _, value := range o.list(key) {
			step := newObject(value, "a step")
			step.only("capability", "params")
			*into = append(*into, Step{step.required("capability"), step.json("params")})
			o.fail(step.err)
		}
	}
}
