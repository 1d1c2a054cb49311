package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/plugin/manifest"
)

func with(capability, rest string) string {
	return `{"ancient": 1, "capabilities": [{"name": "a"` + capability + `}]` + rest + `}`
}

var manifests = map[string]string{
	"<nil>": with(`, "phrases": ["do {x}"], "params": {"type": "object", "properties": {"x": {"enum": [1], "items": [true]}}}`,
		`, "services": [{"name": "s", "read": ["GET /", "GET /a/*/b/", "GET /**"], "query": {"k": "{secret.k}"}}]`),
	"needs 1 to":            `{"ancient": 1}`,
	"not a JSON object":     with("", "") + "x",
	"the name is used":      with(`}, {"name": "a"`, ""),
	"a name is":             with(`}, {"name": "files.write"`, ""),
	`unknown field "on_app`: with(`, "on_approve": "release"`, ""),
	"seconds must":          with(`, "seconds": 601`, ""),
	"not one of its params": with(`, "phrases": ["do {x}"]`, ""),
	"at least one word":     with(`, "phrases": ["{x}"]`, ""),
	"may not use $REF":      with(`, "params": {"type": "object", "not": {"$REF": "#"}}`, ""),
	"nested more than":      with(`, "params": `+strings.Repeat(`{"not": `, 30)+"{}"+strings.Repeat("}", 30), ""),
	`"type": "object"`:      with(`, "params": {"type": "string"}`, ""),
	"is not a route":        with("", `, "services": [{"name": "s", "read": ["GET /**/a"]}]`),
	"no read or write":      with("", `, "services": [{"name": "s"}]`),
	"name of a header":      with("", `, "services": [{"name": "s", "read": ["GET /"], "headers": {"a\nb": ""}}]`),
	`folder "s"`:            with("", `, "services": [{"name": "s", "read": ["GET /"]}], "folders": [{"name": "s"}]`),
	"over the limit of 256": with("", strings.Repeat(" ", manifest.MaxSize)),
}

func TestParse(t *testing.T) {
	for want, text := range manifests {
		if _, err := manifest.Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.200s gave %v, want %q", text, err, want)
		}
	}
}

func TestRoutes(t *testing.T) {
	for route, paths := range map[manifest.Route]map[string]bool{
		"GET /":     {"/": true, "/a": false, "": false},
		"GET /a/*":  {"/a/b": true, "/a/": false, "/a": false, "/a/b/c": false, "/A/b": false, "x/a/b": false},
		"GET /a/**": {"/a/b": true, "/a/b/c/": true, "/a/": false, "/a": false, "/ab/c": false},
		"PUT /a":    {"/a": false},
	} {
		for path, want := range paths {
			if route.Matches("GET", path) != want {
				t.Errorf("%s matches GET %s: %t", route, path, !want)
			}
		}
	}
}

// FuzzParse checks that the host can use whatever it accepts.
func FuzzParse(f *testing.F) {
	for _, text := range manifests {
		if len(text) < manifest.MaxSize {
			f.Add([]byte(text))
		}
	}
	f.Add([]byte(with(`, "params": {"type": "object", "properties": {"x": null}, "allOf": [null]}`, "")))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := manifest.Parse(data)
		if err != nil {
			return
		}
		for _, c := range m.Capabilities {
			_ = c.Params.Validate([]byte(`{"x": [1, {"x": "y"}]}`))
			if _, err := json.Marshal(c.Params.Schema.CloneSchemas()); err != nil {
				t.Errorf("an accepted schema cannot be pinned: %v", err)
			}
		}
	})
}
