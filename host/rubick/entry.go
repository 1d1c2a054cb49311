package rubick

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$`)

// CheckName says why name cannot be a capability's.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		return fmt.Errorf("%q is not a capability's name: use letters, digits, dots, dashes and underscores", card.Clip(name, 200))
	}
	return nil
}

// Entry is a registered capability.
type Entry struct {
	adapter.Capability
	// Calls are the steps of a workflow, which has no Handler of its own.
	Calls []Call
	// Definition returns the hash of everything that a plan pins.
	Definition func() string

	schema     *jsonschema.Resolved
	schemaText string
	invalid    *adapter.Unavailable
}

func newEntry(c adapter.Capability, calls []Call) *Entry {
	if c.Schema == nil {
		c.Schema = ClosedSchema(nil, nil)
	}
	e := &Entry{Capability: c, Calls: calls}
	e.Definition = sync.OnceValue(func() string {
		definition, _ := json.Marshal(struct { // Check has refused a schema that does not encode
			adapter.Capability
			Calls []Call
		}{c, calls})
		return action.Hash(definition)
	})
	text, err := json.Marshal(c.Schema)
	if e.schemaText = string(text); err == nil {
		// The validator knows only two drafts by name, and reads the others alike.
		schema := *c.Schema
		if schema.Schema != "http://json-schema.org/draft-07/schema#" {
			schema.Schema = ""
		}
		e.schema, err = schema.Resolve(nil)
	}
	if err != nil {
		e.invalid = adapter.Lacks(card.NeedsInvariant, "the parameter schema of %s is not valid: %v", c.Name, err).
			Remedy("Correct the schema where %s is defined.", c.Name)
	}
	return e
}

// ClosedSchema describes an object that has only the given properties.
func ClosedSchema(properties map[string]*jsonschema.Schema, required []string) *jsonschema.Schema {
	return &jsonschema.Schema{
		Type: "object", Properties: properties, Required: required,
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

func (e *Entry) ready() error {
	switch {
	case e.invalid != nil:
		return e.invalid
	case e.Handler == nil && e.Calls == nil:
		return adapter.Lacks(card.NeedsAdapter, "%s is only a record: no adapter implements it", e.Name).
			Remedy("Define a capability with an adapter in ancient.toml, or install the plugin or MCP server that provides it.")
	case e.Mode != card.AutoExecute && e.Mode != card.RequireLich:
		return adapter.Lacks(card.NeedsInvariant, "%s declares no authority mode", e.Name).
			Remedy(`Set authority_mode to "require_lich" or "auto_execute" under [capability.%s].`, e.Name)
	}
	if checker, ok := e.Handler.(adapter.Checker); ok {
		if err := checker.Ready(); err != nil {
			return adapter.AsUnavailable(err)
		}
	}
	return nil
}

func (e *Entry) slots(phrase string) (slots []card.Slot) {
	names, _ := route.Placeholders(phrase) // the router skips a phrase that is not valid
	for _, name := range names {
		slot := card.Slot{Name: name, Verbatim: slices.Contains(e.Verbatim, name)}
		if property := e.Schema.Properties[name]; property != nil {
			slot.Digits = property.Type == "integer"
		}
		if slot.Digits || slot.Verbatim {
			slots = append(slots, slot)
		}
	}
	return slots
}
