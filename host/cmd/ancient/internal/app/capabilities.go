package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/command"
	"github.com/ancientos/ancient/adapters/httpcall"
	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

var errNoMode = errors.New(`authority_mode must be "require_lich" or "auto_execute"; there is no default`)

func (s *Setup) addCapabilities() error {
	s.Registry.Overrides, s.Registry.Written = map[string]rubick.Override{}, map[string]bool{}
	return each("capability", s.Capability, func(name string, table capabilityTable) error {
		override, err := table.override(name)
		if err != nil {
			return err
		}
		s.Registry.Written[strings.ToLower(name)] = table.Phrases != nil
		if table.Adapter == "" {
			if !reflect.DeepEqual(table, capabilityTable{gateSettings: table.gateSettings}) {
				return errors.New(`it needs adapter = "http" or "command"`)
			}
			if _, twice := s.Registry.Overrides[strings.ToLower(name)]; twice {
				return errors.New("another table has this name in other letter case")
			}
			s.Registry.Overrides[strings.ToLower(name)] = override
			return nil
		}
		if override.Mode == "" {
			return errNoMode
		}
		schema, err := table.Params.schema(override, s.keys["capability."+strings.ToLower(name)+".params"])
		if err != nil {
			return err
		}
		set, err := s.buildCapability(table)
		if err != nil {
			return err
		}
		set.Capabilities[0].Name, set.Capabilities[0].Schema = name, schema
		set.Capabilities[0] = override.Apply(set.Capabilities[0])
		s.Registry.Add(set)
		return nil
	})
}

// addAutomaticReads turns each server's automatic_reads into overrides. A tool's own table wins.
func (s *Setup) addAutomaticReads() error {
	return each("mcp", s.MCP, func(server string, settings mcp.Settings) error {
		for _, listed := range settings.AutomaticReads {
			tool, pin, _ := strings.Cut(strings.TrimSpace(listed), "@")
			name := strings.ToLower(server + "." + tool)
			override := s.Registry.Overrides[name]
			override.Mode, override.ReadOnly = cmp.Or(override.Mode, card.AutoExecute), cmp.Or(override.ReadOnly, new(true))
			override.Pin = strings.ToLower(pin)
			s.Registry.Overrides[name] = override
			if pin != "" && len(pin) < 12 {
				return fmt.Errorf("automatic_reads: the digest in %q needs at least 12 digits", listed)
			}
		}
		return nil
	})
}

func (s *Setup) buildCapability(t capabilityTable) (adapter.Set, error) {
	secrets := s.Registry.Secrets
	params := slices.Sorted(maps.Keys(t.Params))
	switch strings.ToLower(t.Adapter) {
	case "http":
		if t.Preview != nil || t.Touches != nil {
			return adapter.Set{}, errors.New("preview and touches belong to the command adapter, not to http")
		}
		call, err := t.http()
		check, checkErr := t.Check.http()
		if err = cmp.Or(err, checkErr); err != nil {
			return adapter.Set{}, err
		}
		return httpcall.New(*call, check, params, secrets)
	case "command":
		call, err := t.command()
		check, checkErr := t.Check.command()
		preview, previewErr := t.Preview.command()
		if err = cmp.Or(err, checkErr, previewErr); err != nil {
			return adapter.Set{}, err
		}
		call.Preview, call.FreeText = preview, slices.Concat(t.Verbatim, t.Params.listed())
		call.Defaults = t.Params.textDefaults()
		call.Touches, call.Keeper, call.OffLimits = t.Touches, keeper{s.files}, s.home.Exposes
		call.Unreviewed = t.mode() == card.AutoExecute && (t.PlanReview == nil || !*t.PlanReview)
		return command.New(*call, check, params, secrets)
	}
	return adapter.Set{}, unknownAdapter(t.Adapter)
}

func unknownAdapter(name string) error {
	return fmt.Errorf(`there is no adapter %q: use "http" or "command"`, name)
}

func (c *callSettings) http() (*httpcall.Settings, error) {
	if c == nil {
		return nil, nil
	}
	if c.Argv != nil || c.Dir != "" || c.Env != nil || c.ExitCodes != nil {
		return nil, errors.New("argv, dir, env and exit_codes belong to the command adapter, not to http")
	}
	return &httpcall.Settings{Method: c.Method, URL: c.URL, Headers: c.Headers, Body: c.Body, Timeout: c.Timeout, Expect: c.Expect}, nil
}

func (c *callSettings) command() (*command.Settings, error) {
	if c == nil {
		return nil, nil
	}
	if c.Method != "" || c.URL != "" || c.Headers != nil || c.Body != "" {
		return nil, errors.New("method, url, headers and body belong to the http adapter, not to command")
	}
	return &command.Settings{Argv: c.Argv, Dir: c.Dir, Env: c.Env, Timeout: c.Timeout, Expect: c.Expect, ExitCodes: c.ExitCodes}, nil
}

func (g gateSettings) mode() card.Mode {
	return card.Mode(strings.ToLower(strings.TrimSpace(g.AuthorityMode)))
}

func (g gateSettings) override(name string) (o rubick.Override, err error) {
	o = rubick.Override{
		Description: g.Description, Mode: g.mode(), Inverse: strings.TrimSpace(g.Inverse),
		PlanReview: g.PlanReview, ReadOnly: g.ReadOnly, Phrases: g.Phrases, Verbatim: g.Verbatim, ExpiresAfter: g.ExpiresAfter.Duration,
	}
	if o.Mode != "" && o.Mode != card.AutoExecute && o.Mode != card.RequireLich {
		return o, errNoMode
	}
	switch onApprove := strings.ToLower(strings.TrimSpace(g.OnApprove)); onApprove {
	case card.OnApproveRecord, card.OnApproveRelease:
		o.Release = new(onApprove == card.OnApproveRelease)
	case "":
	default:
		return o, errors.New(`on_approve must be "record" or "release"`)
	}
	for _, phrase := range g.Phrases {
		if _, err := route.Placeholders(phrase); err != nil {
			return o, fmt.Errorf("the phrase %q: %w", phrase, err)
		}
	}
	return o, rubick.CheckName(name)
}

func (s *Setup) addWorkflows() error {
	return each("workflow", s.Workflow, func(name string, table workflowTable) error {
		override, err := table.override(name)
		if err != nil {
			return err
		}
		if len(table.Steps) == 0 || len(table.Steps) > meepo.MaxSteps {
			return fmt.Errorf("a workflow has from 1 to %d steps", meepo.MaxSteps)
		}
		if table.ReadOnly != nil {
			return errors.New("a workflow is read_only when all its steps are; it cannot be set")
		}
		if table.Inverse != "" {
			return errors.New("a workflow is undone step by step; give its steps an inverse")
		}
		workflow := rubick.Workflow{Capability: override.Apply(adapter.Capability{Name: name, Adapter: "workflow"})}
		if workflow.Schema, err = table.Params.schema(override, s.keys["workflow."+strings.ToLower(name)+".params"]); err != nil {
			return err
		}
		for i, step := range table.Steps {
			call := rubick.Call{Capability: step.Capability}
			call.Params, err = json.Marshal(step.Params)
			used := call.Placeholders()
			if err = cmp.Or(err, rubick.CheckName(step.Capability), table.Params.declare(used)); err != nil {
				return fmt.Errorf("step %d: %w", i+1, err)
			}
			for _, name := range used {
				if workflow.Schema.Properties[name].Default == nil && !slices.Contains(workflow.Schema.Required, name) {
					return fmt.Errorf("step %d uses the optional parameter {%s}: give it a default", i+1, name)
				}
			}
			workflow.Calls = append(workflow.Calls, call)
		}
		s.Registry.Workflows, s.Registry.Written[strings.ToLower(name)] = append(s.Registry.Workflows, workflow), true
		return nil
	})
}
