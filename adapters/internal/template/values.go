package template

import (
	"encoding/json"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Values are a request's parameters. Numbers keep their exact spelling.
type Values map[string]json.RawMessage

// Decode reads a JSON object of parameters.
func Decode(params json.RawMessage) (Values, error) {
	var values Values
	if len(params) == 0 {
		return values, nil
	}
	if err := json.Unmarshal(params, &values); err != nil {
		return nil, adapter.Lacks(card.NeedsParameter, "the parameters are not a JSON object: %v", err).
			Remedy("Send them as an object.")
	}
	return values, nil
}

// Value is one parameter or secret.
type Value struct {
	Name string
	// Text is a string's content, and the JSON of any other type.
	Text string
	// Absent marks an optional parameter that was left out. Its Text is empty.
	Absent bool
	raw    json.RawMessage
}

// Get returns a parameter. The schema has refused a request that lacks a required one.
func (v Values) Get(name string) (Value, error) {
	raw, ok := v[name]
	if !ok {
		return Value{Name: name, Absent: true, raw: json.RawMessage("null")}, nil
	}
	value := Value{Name: name, Text: string(raw), raw: raw}
	if raw[0] != '"' {
		return value, nil
	}
	err := json.Unmarshal(raw, &value.Text)
	return value, err
}

// JSON returns the value with its type.
func (v Value) JSON() string {
	if v.raw == nil {
		return Quote(v.Text)
	}
	return string(v.raw)
}

// Refuse says why the value cannot stand in its place.
func (v Value) Refuse(why, remedy string) error {
	return adapter.Lacks(card.NeedsParameter, "the value of %q %s", v.Name, why).Remedy("%s", remedy)
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
