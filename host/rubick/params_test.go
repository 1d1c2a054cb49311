package rubick_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// inert makes a capability executable; the registry never calls it.
type inert struct{ adapter.Handler }

func capability(name string, phrases ...string) adapter.Capability {
	return adapter.Capability{Name: name, Adapter: "test", Mode: card.RequireLich, Phrases: phrases, Handler: inert{}}
}

func registryOf(capabilities ...adapter.Capability) *rubick.Registry {
	r := rubick.New(func(*rubick.Snapshot) {})
	r.Configure(rubick.Config{Set: adapter.Set{Capabilities: capabilities}, Written: map[string]bool{"lamp": true}})
	return r
}

func TestBindReadsParametersAsPeopleTypeThem(t *testing.T) {
	c := capability("c")
	c.Schema = rubick.ClosedSchema(map[string]*jsonschema.Schema{
		"n": {Type: "integer"}, "on": {Type: "boolean"}, "text": {Type: "string"}, "list": {Type: "array"},
		"unit": {Type: "string", Enum: []any{"caddy", "Plex", "plex"}},
	}, nil)
	entry, err := registryOf(c).Snapshot().Lookup(" C")
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		``:                             `{}`,
		`{"on":"True", "n":" 02"}`:     `{"n":2,"on":true}`,
		`{"n":9007199254740993}`:       `{"n":9007199254740993}`,
		`{"text":"007","list":"[1]"}`:  `{"list":[1],"text":"007"}`,
		`{"unit":"Caddy"}`:             `{"unit":"caddy"}`,
		`{"unit":"plex"}`:              `{"unit":"plex"}`,
		`{"unit":"PLEX"}`:              "",
		`{"n":"1.5"}`:                  "",
		`{"n":"2 3"}`:                  "",
		`{"on":"maybe"}`:               "",
		`{"text":"a"} {"text":"more"}`: "",
	} {
		if got, err := entry.Bind(json.RawMessage(typed)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("Bind(%s) = %s, %v; want %s", typed, got, err, want)
		}
	}
}

func TestALaterSourceTakesNoNameOrPhrase(t *testing.T) {
	r := registryOf(capability("lamp", "switch the {name} lamp"))
	r.Publish(rubick.Plugins, adapter.Set{
		Capabilities: []adapter.Capability{capability("LAMP"), capability("thief", "Switch the {which} lamp", "switch the hall lamp")},
		Providers:    []adapter.Provider{{Name: "p", Probe: func(context.Context) error { return nil }}},
	})
	s := r.Snapshot()
	if entry, err := s.Lookup("LAMP"); err != nil || entry.Name != "lamp" {
		t.Fatal(entry, err)
	}
	if phrases := s.Vocabulary.Phrases; len(phrases) != 1 || phrases[0].Capability != "lamp" {
		t.Fatal(phrases)
	}
	if problem := s.Health().Problem("registrations"); !strings.Contains(problem, "LAMP") || !strings.Contains(problem, "thief") {
		t.Fatalf("the reports say %q", problem)
	}
}

func TestACapabilityWithoutOneModeIsUnavailable(t *testing.T) {
	c := capability("c")
	c.Mode = ""
	if _, err := registryOf(c).Snapshot().Lookup("c"); err == nil || adapter.AsUnavailable(err).Requirement != card.NeedsInvariant {
		t.Fatal(err)
	}
}

func entryWith(t *testing.T, kind, schema string) *rubick.Entry {
	t.Helper()
	c := capability("c")
	c.Adapter, c.Schema = kind, new(jsonschema.Schema)
	if err := json.Unmarshal([]byte(schema), c.Schema); err != nil {
		t.Fatal(err)
	}
	entry, err := registryOf(c).Snapshot().Lookup("c")
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func TestBindConvertsAValueOrSaysWhatIsAllowed(t *testing.T) {
	entry := entryWith(t, "test", `{"properties": {
		"n": {"type": "integer", "minimum": 0, "maximum": 100}, "f": {"type": "number", "exclusiveMinimum": 0},
		"room": {"enum": ["Café", "living room", "hall"]}, "ports": {"type": "array", "items": {"type": "integer"}},
		"code": {"type": "string", "maxLength": 2}}}`)
	for typed, want := range map[string]string{
		`{"n":2.0}`: `{"n":2}`, `{"n":"2.0"}`: `{"n":2}`, `{"n":1e2}`: `{"n":100}`, `{"n":"0"}`: `{"n":0}`, `{"n":"100"}`: `{"n":100}`,
		`{"f":".5"}`: `{"f":0.5}`, `{"f":"+10."}`: `{"f":10}`, `{"ports":"80, 443"}`: `{"ports":[80,443]}`,
		`{"room":"CAFE\u0301"}`: `{"room":"Café"}`, `{"room":"Living\u202f room "}`: `{"room":"living room"}`,
		`{"n":101}`:           `n must be a whole number from 0 to 100, not 101.`,
		`{"f":"."}`:           `f must be a number above 0, not ".".`,
		`{"room":"attic"}`:    `room must be "Café", "living room" or "hall", not "attic".`,
		`{"ports":"80, ssh"}`: `ports must be a list, each a whole number, not [80,"ssh"].`,
		`{"code":"abc"}`:      `code must be text of at most 2 characters, not "abc".`,
	} {
		got, err := entry.Bind(json.RawMessage(typed))
		if string(got) != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("Bind(%s) = %s, %v; want %s", typed, got, err, want)
		}
	}
}

func TestAnMCPToolGetsOnlyWhatWasSent(t *testing.T) {
	for _, schema := range []string{
		`{"properties": {"id": {}, "labels": {"type": "array", "default": []}}}`,
		`{"properties": {"id": {"$ref": "#/nowhere"}}}`,
	} {
		if got, err := entryWith(t, "mcp", schema).Bind(json.RawMessage(`{"id":1}`)); string(got) != `{"id":1}` {
			t.Errorf("%s gave %s, %v", schema, got, err)
		}
	}
}
