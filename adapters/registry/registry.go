// Package registry is the capability_registry adapter. It reads which capability
// records are registered, and nothing of the state of what they describe.
package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const name = "capability_registry"

// New returns the capability, which reads the records from list.
func New(list func() []card.Capability) adapter.Capability {
	return adapter.Capability{
		Name: name, Description: "List the registered capability records", Adapter: name,
		Mode: card.AutoExecute, ReadOnly: true, Handler: lister(list),
		Schema: &jsonschema.Schema{
			Type: "object", AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
			Properties: map[string]*jsonschema.Schema{"match": {Type: "string", Description: "Only names that contain this"}},
		},
	}
}

type lister func() []card.Capability

func (lister) Plan(context.Context, adapter.Request) ([]adapter.Step, error) {
	return []adapter.Step{{Summary: "List the registered capability records"}}, nil
}

func (list lister) Run(_ context.Context, call adapter.Call) (adapter.Result, error) {
	var params struct{ Match string }
	if err := json.Unmarshal(call.Params, &params); err != nil {
		return adapter.Result{}, err
	}
	var text strings.Builder
	for _, c := range list() {
		if !strings.Contains(strings.ToLower(c.Name), strings.ToLower(params.Match)) {
			continue
		}
		if c.Adapter == "" {
			fmt.Fprintf(&text, "%s: a record only, with no adapter\n", c.Name)
		} else {
			fmt.Fprintf(&text, "%s: %s, by the %s adapter\n", c.Name, c.Mode, c.Adapter)
		}
	}
	if text.Len() == 0 {
		text.WriteString("No registered record matches.")
	}
	return adapter.Result{Text: text.String()}, nil
}
