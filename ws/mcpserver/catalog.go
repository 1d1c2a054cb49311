package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/wasm/card"
)

// catalog is the capabilities behind an endpoint's tools. It does not change once made.
type catalog struct {
	byTool, byName map[string]card.Capability
}

// refresh offers what the token may request now.
func (e *endpoint) refresh(ctx context.Context) error {
	e.refreshing.Lock()
	defer e.refreshing.Unlock()
	reply, err := e.session.Catalog(ctx)
	if err != nil {
		return err
	}
	listed := card.Find[*card.Catalog](reply.Cards)
	if listed == nil {
		return errors.New(reply.Narration)
	}
	known := &catalog{byTool: map[string]card.Capability{}, byName: map[string]card.Capability{}}
	for _, c := range listed.Capabilities {
		known.byName[c.Name] = c
	}
	tools := slices.Clone(ownTools)
	for _, c := range listed.Capabilities {
		if c.Adapter == "" && c.Missing != "" { // only a record
			continue
		}
		name := c.Name
		if e.options.Underscores {
			name = strings.ReplaceAll(name, ".", "_")
		}
		// No name ever stands for two things.
		for known.taken(name, c) {
			name += "_"
		}
		known.byTool[name] = c
		tools = append(tools, toolFor(name, c))
	}
	e.catalog.Store(known)
	e.tools.replace(tools)
	return nil
}

func (known *catalog) taken(name string, by card.Capability) bool {
	_, offered := known.byTool[name]
	_, registered := known.byName[name]
	return offered || registered && name != by.Name || slices.ContainsFunc(ownTools, func(t *mcp.Tool) bool { return t.Name == name })
}

func toolFor(name string, c card.Capability) *mcp.Tool {
	description := cmp.Or(c.Description, c.Name)
	if c.Mode != card.AutoExecute {
		description += "\n\nEach call needs the operator's approval."
	}
	if c.Missing != "" {
		description += "\n\nUnavailable at present."
	}
	return &mcp.Tool{
		Name: name, Description: description,
		InputSchema: json.RawMessage(cmp.Or(c.Schema, `{"type":"object"}`)),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: c.ReadOnly},
	}
}
