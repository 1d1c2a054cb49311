package mcp

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxTools       = 2000
	maxDescription = 16 << 10
	// maxCapabilityName is the longest name that Rubick takes.
	maxCapabilityName = 128
)

var notInAName = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

type tool struct {
	*sdk.Tool
	// pin is the SHA-256 of the definition.
	pin string
	// schema is the input schema as the server wrote it.
	schema    jsontext.Value
	needsTask bool
}

func (t tool) claimsReadOnly() bool { return t.Annotations != nil && t.Annotations.ReadOnlyHint }

// toolList is one answer to tools/list. It does not change once made.
type toolList struct {
	// byName has the tools by their part of a capability's name.
	byName map[string]tool
	// unusable counts the definitions that could not be read, or that share a name.
	unusable     int
	instructions string
	hash         string
}

func decodeTool(raw jsontext.Value) (t tool, ok bool) {
	var more struct {
		Schema    jsontext.Value `json:"inputSchema"`
		Execution struct {
			TaskSupport string `json:"taskSupport"`
		} `json:"execution"`
	}
	if stdjson.Unmarshal(raw, &t.Tool) != nil || json.Unmarshal(raw, &more, lenient) != nil || t.Tool == nil || t.Name == "" {
		return t, false
	}
	t.pin, t.schema, t.needsTask = digest(t.Tool), more.Schema, more.Execution.TaskSupport == "required"
	return t, true
}

// listTools reads every page of a server's tools. One bad definition costs only that tool.
func (s *server) listTools(ctx context.Context, l *link) (toolList, error) {
	list := toolList{byName: map[string]tool{}, instructions: l.session.InitializeResult().Instructions}
	if offered := l.session.InitializeResult().Capabilities; offered != nil && offered.Tools == nil && (offered.Prompts != nil || offered.Resources != nil) {
		return list, nil
	}
	var tools []tool
	for cursor, seen := "", 0; seen == 0 || cursor != ""; {
		page, err := l.listPage(ctx, cursor)
		if err != nil {
			return toolList{}, err
		}
		if seen += max(1, len(page.tools)+page.unusable); seen > maxTools {
			return toolList{}, fmt.Errorf("it lists more than %d tools", maxTools)
		}
		tools, cursor = append(tools, page.tools...), page.next
		list.unusable += page.unusable
	}
	pins := map[string]string{}
	for _, t := range tools {
		if name := s.toolName(t.Name); s.settings.offers(t.Name) && pins[name] == "" {
			list.byName[name], pins[name] = t, t.pin
		} else if pins[name] != "" && pins[name] != t.pin {
			delete(list.byName, name) // there is no telling which of the two a call would reach
			list.unusable++
		}
	}
	list.hash = digest([]any{pins, list.unusable})
	return list, nil
}

type toolPage struct {
	tools    []tool
	unusable int
	next     string
}

func (l *link) listPage(ctx context.Context, cursor string) (page toolPage, err error) {
	_, err = l.session.ListTools(withSender(ctx, func(ctx context.Context, meta sdk.Meta) (sdk.Result, error) {
		var answer struct {
			Tools []jsontext.Value `json:"tools"`
			Next  string           `json:"nextCursor"`
		}
		raw, err := l.rpc.request(ctx, "tools/list", params{Meta: meta, Cursor: cursor}, nil)
		if err == nil {
			err = json.Unmarshal(raw, &answer, lenient)
		}
		// The SDK needs the tools for their headers. Given no lifetime for the
		// list, it never reuses it, which would hide a changed definition.
		known := &sdk.ListToolsResult{}
		for _, definition := range answer.Tools {
			if t, ok := decodeTool(definition); ok {
				page.tools, known.Tools = append(page.tools, t), append(known.Tools, t.Tool)
			}
		}
		page.next, page.unusable = answer.Next, len(answer.Tools)-len(page.tools)
		return known, err
	}), &sdk.ListToolsParams{Cursor: cursor})
	return page, err
}

// toolName returns a tool's part of its capability's name: its own name where
// that is allowed, and otherwise one that ends in a hash of it.
func (s *server) toolName(name string) string {
	room := maxCapabilityName - len(s.name) - 1
	clean := notInAName.ReplaceAllString(name, "_")
	if clean == name && len(name) <= room {
		return name
	}
	return clean[:max(0, min(len(clean), room-7))] + "_" + digest(name)[:6]
}

func (s Settings) offers(tool string) bool {
	return (s.Only == nil || slices.Contains(s.Only, tool)) && !slices.Contains(s.Except, tool)
}

func (s *server) capability(name string, t tool) adapter.Capability {
	return adapter.Capability{
		Name:        s.name + "." + name,
		Description: card.Clip(s.redact(cmp.Or(t.Description, t.Title, t.Name)), maxDescription),
		Adapter:     "mcp",
		Provider:    s.name,
		Mode:        card.RequireLich,
		Schema:      outline(s.schemaOf(t)),
		Identity:    append(s.settings.identity(), adapter.Fact{Subject: "tool definition", Value: "sha256 " + t.pin}),
		Handler:     &handler{server: s, name: name, tool: t},
	}
}

// schemaOf returns a tool's schema without secrets, which a server may give as a default.
func (s *server) schemaOf(t tool) []byte {
	schema, _ := mapStrings(t.schema, func(_, text string) string { return s.redactDistinctive(text) }) // nil if there is none
	return schema
}
