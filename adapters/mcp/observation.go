package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const maxReading = 4 << 10

// Observation is the operator's word that one tool, with fixed arguments, only
// reads. It holds while the tool's definition has the hash in Pin.
type Observation struct {
	Server, Tool, Pin string
	Params            json.RawMessage
	Subject           card.Subject
	Agents            bool
}

// on binds the observation to its server, which is nil if none is configured.
func (o Observation) on(s *server) adapter.Observation {
	return adapter.Observation{
		Subject: o.Subject,
		Source:  fmt.Sprintf("MCP server %s, tool %s", o.Server, o.Tool),
		Agents:  o.Agents,
		Read:    func(ctx context.Context) (adapter.Reading, error) { return o.read(ctx, s) },
	}
}

func (o Observation) read(ctx context.Context, s *server) (adapter.Reading, error) {
	if s == nil {
		return adapter.Reading{}, fmt.Errorf("ancient.toml has no [mcp.%s]", o.Server)
	}
	l, err := s.confirm(ctx)
	if err != nil {
		return adapter.Reading{}, err
	}
	t, ok := s.listed().byName[o.Tool]
	if !ok {
		return adapter.Reading{}, fmt.Errorf("the MCP server %q has no tool %q", o.Server, o.Tool)
	}
	if !strings.EqualFold(strings.TrimSpace(o.Pin), t.pin) {
		return adapter.Reading{}, fmt.Errorf("the definition of %s.%s is not the pinned one. If the tool only reads, set pin = %q under [observation.%s]",
			o.Server, o.Tool, t.pin, o.Subject.Name)
	}
	result, err := s.call(ctx, l, t, o.Params, nil)
	if err != nil {
		return adapter.Reading{}, err
	}
	if result.IsError {
		return adapter.Reading{}, s.toolError(result)
	}
	text := card.Clip(strings.TrimSpace(s.redact(result.plainText())), maxReading)
	switch {
	case text == "":
		return adapter.Reading{Summary: o.Tool + " returned nothing."}, nil
	case len(text) < 200 && !strings.Contains(text, "\n"):
		return adapter.Reading{Summary: text}, nil
	}
	reading := adapter.Reading{Summary: "The tool " + o.Tool + " gave this answer."}
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			reading.Rows = append(reading.Rows, card.Row{Value: line})
		}
	}
	return reading, nil
}
