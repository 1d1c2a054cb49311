package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/wasm/card"
)

// catalog is the capabilities behind an endpoint's tools. It does not change once made.
type catalog struct {
	byTool, byName map[string]card.Capability
	// servers are the MCP servers that have a tool in it.
	servers []string
}

// find takes a tool's name or, as reports give it, its capability's.
func (known *catalog) find(name string) (card.Capability, bool) {
	if c, ok := known.byTool[name]; ok {
		return c, true
	}
	c, ok := known.byName[name]
	return c, ok
}

// StartPatience is how long a list of tools waits for a server that is starting,
// since many clients ask for it only once.
const StartPatience = 10 * time.Second

func (e *endpoint) refreshWhenStarted(ctx context.Context) error {
	e.upstream.AwaitStart(ctx, StartPatience)
	return e.refresh(ctx)
}

// refresh offers what the token may request now.
func (e *endpoint) refresh(ctx context.Context) error {
	e.refreshing.Lock()
	defer e.refreshing.Unlock()
	changes := e.changes.Load()
	reply, err := e.currentSession().Catalog(ctx)
	if err != nil {
		return err
	}
	listed := card.Find[*card.Catalog](reply.Cards)
	if listed == nil {
		return errors.New(reply.Narration)
	}
	known := &catalog{byTool: map[string]card.Capability{}, byName: map[string]card.Capability{}}
	for _, c := range listed.Capabilities {
		if c.Adapter != "" || c.Missing == "" { // any other is only a record
			known.byName[c.Name] = c
		}
	}
	tools, capabilities := ownToolList(), slices.Sorted(maps.Keys(known.byName))
	names := toolNames(capabilities, e.options.Dots)
	for _, name := range capabilities {
		c := known.byName[name]
		known.byTool[names[name]], tools = c, append(tools, e.toolFor(names[name], c))
		if c.Adapter == "mcp" && !slices.Contains(known.servers, c.Provider) {
			known.servers = append(known.servers, c.Provider)
		}
	}
	e.catalog.Store(known)
	e.tools.replace(tools)
	e.refreshed.Store(changes)
	return nil
}

func (e *endpoint) toolFor(name string, c card.Capability) *mcp.Tool {
	tool, schema := &mcp.Tool{Annotations: &mcp.ToolAnnotations{}}, json.RawMessage(c.Schema)
	if c.Adapter == "mcp" {
		if original := e.upstream.Tool(c.Provider, c.Name); original != nil {
			tool, schema = original, original.InputSchema.(json.RawMessage)
		}
	}
	tool.Name, tool.Description, tool.InputSchema = name, cmp.Or(c.Description, c.Name), listable(schema)
	tool.Annotations.ReadOnlyHint = c.ReadOnly
	switch {
	case c.Mode != card.AutoExecute && c.ReadOnly:
		tool.Description += "\n\nEach call needs the operator's approval."
	case c.Mode != card.AutoExecute:
		tool.Description += "\n\nEach call needs the operator's approval. For more than one change, call " + toolOpenDraft + " first."
	}
	if c.Missing != "" {
		tool.Description += "\n\nUnavailable at present."
	}
	return tool
}

// listable returns a schema in the form without which the official client
// rejects the whole list: an object, whose properties are each an object and
// whose required names are a list. One in that form is returned as it is.
func listable(schema json.RawMessage) json.RawMessage {
	var fields, properties map[string]json.RawMessage
	if json.Unmarshal(schema, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	changed := string(fields["type"]) != `"object"`
	fields["type"] = json.RawMessage(`"object"`)
	var required []string
	for key, shape := range map[string]any{"properties": &properties, "required": &required} {
		if value := fields[key]; value != nil && (json.Unmarshal(value, shape) != nil || string(value) == "null") {
			delete(fields, key)
			changed = true
		}
	}
	for name, property := range properties {
		if property[0] != '{' {
			if changed, properties[name] = true, json.RawMessage(`{}`); string(property) == "false" {
				delete(properties, name)
			}
		}
	}
	if !changed {
		return schema
	}
	if properties != nil {
		fields["properties"], _ = json.Marshal(properties) // it was decoded from JSON
	}
	schema, _ = json.Marshal(fields)
	return schema
}

// instructions are the gateway's own, and then those of the servers behind the token's tools.
func (e *endpoint) instructions(ctx context.Context) string {
	text := instructions
	if e.refreshWhenStarted(ctx) != nil {
		return text
	}
	for _, server := range e.catalog.Load().servers {
		if words := strings.TrimSpace(e.upstream.Instructions(server)); words != "" {
			prefix := toolNames([]string{server + "."}, e.options.Dots)[server+"."]
			text += fmt.Sprintf("\n\nThe server behind the tools whose names begin with %s says:\n%s", prefix, words)
		}
	}
	return text
}
