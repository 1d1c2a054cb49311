package rubick

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var placeholder = regexp.MustCompile(`\{([A-Za-z_][A-Za-z0-9_]*)\}`)

// Call is a capability with its parameters: one step of a request.
type Call struct {
	Capability string          `json:"capability"`
	Params     json.RawMessage `json:"params,omitempty"`
}

// Canonical encodes calls so that the order of keys and the spacing do not matter.
func Canonical(calls []Call) ([]byte, error) {
	var list []any
	for _, call := range calls {
		params := map[string]any{}
		if len(call.Params) > 0 && string(call.Params) != "null" {
			if err := decode(call.Params, &params); err != nil {
				return nil, err
			}
		}
		list = append(list, call.Capability, params)
	}
	return json.Marshal(list)
}

// Workflow is a named list of calls, whose string parameters may hold
// placeholders for the workflow's own.
type Workflow struct {
	adapter.Capability
	Calls []Call
}

// gateWorkflow gives a workflow the strictest gate of its steps.
func (s *Snapshot) gateWorkflow(workflow *Entry) {
	if workflow.Calls == nil {
		return
	}
	if workflow.Mode != card.RequireLich {
		workflow.Mode = card.AutoExecute
	}
	workflow.ReadOnly = true
	for _, call := range workflow.Calls {
		step := s.byName[call.Capability]
		if step == nil || step.Mode != card.AutoExecute || step.PlanReview {
			workflow.Mode = card.RequireLich
		}
		workflow.ReadOnly = workflow.ReadOnly && step != nil && step.ReadOnly
	}
}

// Expand returns a workflow's calls for parameters that Bind has accepted. A
// string that is one placeholder takes the value with its type.
func (e *Entry) Expand(params json.RawMessage) ([]Call, error) {
	var values map[string]any
	if err := decode(params, &values); err != nil {
		return nil, err
	}
	calls := make([]Call, len(e.Calls))
	for i, call := range e.Calls {
		var template any
		err := decode(call.Params, &template)
		if err == nil {
			call.Params, err = json.Marshal(fill(template, values))
		}
		if err != nil {
			return nil, fmt.Errorf("step %d of %s: %w", i+1, e.Name, err)
		}
		calls[i] = call
	}
	return calls, nil
}

func fill(template any, values map[string]any) any {
	switch template := template.(type) {
	case string:
		if name := placeholder.FindString(template); name != "" && name == template {
			if value, ok := values[name[1:len(name)-1]]; ok {
				return value
			}
		}
		return placeholder.ReplaceAllStringFunc(template, func(name string) string {
			if value, ok := values[name[1:len(name)-1]]; ok {
				return fmt.Sprint(value)
			}
			return name
		})
	case []any:
		for i, element := range template {
			template[i] = fill(element, values)
		}
	case map[string]any:
		for name, element := range template {
			template[name] = fill(element, values)
		}
	}
	return template
}

// Placeholders returns the names that a call's parameters refer to.
func (c Call) Placeholders() (names []string) {
	for _, match := range placeholder.FindAllSubmatch(c.Params, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
