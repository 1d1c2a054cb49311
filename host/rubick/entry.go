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

	// Note says why the capability is reviewed in spite of the operator's override.
	Note string

	// These are worked out on first use, since most capabilities are never called in one run.
	validator  func() (*jsonschema.Resolved, error)
	schemaText func() string
}

func newEntry(c adapter.Capability, calls []Call) *Entry {
	if c.Schema == nil {
		c.Schema = ClosedSchema(nil, nil)
	}
	e := &Entry{Capability: c, Calls: calls}
	e.Definition = sync.OnceValue(func() string {
		pinned, schema := c, *c.Schema
		pinned.Schema, schema.PropertyOrder = &schema, nil // the order of a form's fields is not drift
		definition, _ := json.Marshal(struct {             // every schema came from JSON or from our own code
			adapter.Capability
			Calls []Call
		}{pinned, calls})
		return action.Hash(definition)
	})
	e.schemaText = sync.OnceValue(func() string {
		text, _ := json.Marshal(c.Schema)
		return string(text)
	})
	e.validator = sync.OnceValues(func() (*jsonschema.Resolved, error) {
		// The validator knows only two drafts by name, and reads the others alike.
		schema := *c.Schema
		if schema.Schema != "http://json-schema.org/draft-07/schema#" {
			schema.Schema = ""
		}
		return schema.Resolve(nil)
	})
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
