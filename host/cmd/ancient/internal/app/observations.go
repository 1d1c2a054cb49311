package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/ancientos/ancient/adapters/command"
	"github.com/ancientos/ancient/adapters/httpcall"
	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

func (s *Setup) addObservations() error {
	return each("observation", s.Observation, func(name string, t observationTable) error {
		if t.Arguments == nil {
			t.Arguments = map[string]any{}
		}
		arguments, err := json.Marshal(t.Arguments)
		if err = cmp.Or(err, rubick.CheckName(name)); err != nil {
			return err
		}
		subject := card.Subject{Name: name, Description: t.Description, Terms: t.Terms}
		_, serverKnown := s.MCP[t.MCP]
		switch {
		case t.Description == "":
			return errors.New("it needs a description, by which questions find it")
		case t.Adapter+t.Plugin+t.MCP != cmp.Or(t.Adapter, t.Plugin, t.MCP, " "):
			return errors.New("it needs exactly one of adapter, plugin and mcp")
		case t.Adapter != "":
			return s.addCallObservation(subject, t)
		case t.Params != nil:
			return errors.New("params go with adapter; a plugin's or a server's read takes fixed arguments")
		case t.Read == "":
			return errors.New("it needs read, the name of the plugin's observation or the server's tool")
		case t.Plugin != "":
			s.pluginObservations = append(s.pluginObservations, plugin.Observation{
				Plugin: t.Plugin, Name: t.Read, Pin: t.Pin, Params: arguments, Subject: subject, Agents: t.Agents,
			})
		case !serverKnown:
			return fmt.Errorf("there is no [mcp.%s]", t.MCP)
		default:
			s.mcpObservations = append(s.mcpObservations, mcp.Observation{
				Server: t.MCP, Tool: t.Read, Pin: t.Pin, Params: arguments, Subject: subject, Agents: t.Agents,
			})
		}
		return nil
	})
}

func (s *Setup) addCallObservation(subject card.Subject, t observationTable) (err error) {
	names := s.keys["observation."+strings.ToLower(subject.Name)+".params"]
	if subject.Params, err = t.Params.choices(names); err != nil {
		return err
	}
	observation := adapter.Observation{Subject: subject, Agents: t.Agents}
	var read func(context.Context, ...card.Param) (adapter.Reading, error)
	switch strings.ToLower(t.Adapter) {
	case "http":
		var call *httpcall.Settings
		if call, err = t.http(); err == nil {
			observation.Source = "an HTTP request in ancient.toml"
			read, err = httpcall.Observe(*call, s.Registry.Secrets, names...)
		}
	case "command":
		var call *command.Settings
		if call, err = t.command(); err == nil {
			observation.Source = "a command in ancient.toml"
			read, err = command.Observe(*call, s.Registry.Secrets, names...)
		}
	default:
		err = unknownAdapter(t.Adapter)
	}
	if len(names) == 0 {
		observation.Read = func(ctx context.Context) (adapter.Reading, error) { return read(ctx) }
	} else {
		observation.ReadFor = func(ctx context.Context, values []card.Param) (adapter.Reading, error) { return read(ctx, values...) }
	}
	s.Registry.Observations = append(s.Registry.Observations, observation)
	return err
}
