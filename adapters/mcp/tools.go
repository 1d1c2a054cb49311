package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxTools       = 2000
	maxDescription = 16 << 10
)

var toolName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)

type tool struct {
	*sdk.Tool
	// pin is the SHA-256 of the whole definition.
	pin string
}

// toolList is one answer to tools/list. It does not change once made.
type toolList struct {
	byName map[string]tool
	// unnamed counts the tools whose names the protocol does not allow.
	unnamed int
	hash    string
}

func listTools(ctx context.Context, session *sdk.ClientSession) (toolList, error) {
	list, pins, seen := toolList{byName: map[string]tool{}}, map[string]string{}, 0
	for definition, err := range session.Tools(ctx, nil) {
		if err != nil {
			return toolList{}, err
		}
		if seen++; seen > maxTools {
			return toolList{}, fmt.Errorf("it lists more than %d tools", maxTools)
		}
		if !toolName.MatchString(definition.Name) {
			list.unnamed++
			continue
		}
		pin := digest(definition)
		if earlier, ok := pins[definition.Name]; ok && earlier != pin {
			return toolList{}, fmt.Errorf("it lists two different tools named %q", definition.Name)
		}
		list.byName[definition.Name], pins[definition.Name] = tool{definition, pin}, pin
	}
	list.hash = digest(pins)
	return list, nil
}

func (s *server) capability(t tool) adapter.Capability {
	return adapter.Capability{
		Name:        s.name + "." + t.Name,
		Description: card.Clip(s.redact(cmp.Or(t.Description, t.Title, t.Name)), maxDescription),
		Adapter:     "mcp",
		Provider:    s.name,
		Mode:        card.RequireLich,
		Schema:      schemaOf(t.InputSchema, s.currentSecrets()),
		Identity:    append(s.settings.identity(), adapter.Fact{Subject: "tool definition", Value: "sha256 " + t.pin}),
		Handler:     &handler{server: s, tool: t},
	}
}

// schemaOf returns as much of a tool's schema as Ancient can check. The server
// checks the rest, and a review shows every argument either way.
func schemaOf(input any, secrets *adapter.Secrets) *jsonschema.Schema {
	encoded, err := json.Marshal(checkable(input, secrets))
	schema := new(jsonschema.Schema)
	if err == nil {
		err = json.Unmarshal(encoded, schema)
	}
	if err == nil {
		schema.Type, schema.Types = "object", nil
		_, err = schema.Resolve(nil)
	}
	if err != nil {
		return &jsonschema.Schema{
			Type:                 "object",
			Description:          "The server's own schema: " + card.Clip(string(encoded), maxDescription),
			AdditionalProperties: &jsonschema.Schema{},
		}
	}
	return schema
}

// checkable copies a schema without the patterns that only JavaScript can
// match. Look-aheads are common there, as in Zod's e-mail addresses. It leaves
// out secrets too, which a server may give as a parameter's default.
func checkable(value any, secrets *adapter.Secrets) any {
	switch value := value.(type) {
	case string:
		return secrets.RedactDistinctive(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = checkable(item, secrets)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if pattern, ok := field.(string); ok && key == "pattern" {
				if _, err := regexp.Compile(pattern); err != nil {
					continue
				}
			}
			fields[key] = checkable(field, secrets)
		}
		return fields
	}
	return value
}
