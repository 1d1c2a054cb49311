// Package command runs a configured program: with no shell, a clean
// environment, a time limit and bounded output.
package command

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/host/adapter"
)

const defaultTimeout = time.Minute

// Settings describe one run of a program.
type Settings struct {
	// Argv is the program and its arguments. Only arguments take parameters.
	Argv []string
	// Dir is the working folder; the default is the user's home.
	Dir string
	// Env is added to the clean environment. Its values may hold secrets.
	Env     map[string]string
	Timeout adapter.Duration
	// Expect is text that the output must contain.
	Expect string
	// ExitCodes are those that mean success; the default is 0 alone.
	ExitCodes []int
	// Unreviewed says that nobody sees the values before the program gets them.
	// Each must then be a plain word, unless FreeText names its parameter.
	Unreviewed bool
	FreeText   []string
	// Defaults, by parameter, are values that the operator wrote, so they need not be plain.
	Defaults map[string]string
	// OffLimits, if set, reports whether such a word must not lead to a path.
	OffLimits func(path string) bool
	// Preview, if set, is a read-only run whose output the review shows and pins.
	Preview *Settings
	// Touches are the paths of the files that the program may change. They need a Keeper.
	Touches []string
	Keeper  Keeper
}

// New returns one capability, without its name, mode, schema and phrases, and
// its provider. check, if not nil, is the read-only run that observes the
// result. params are the names of the declared parameters.
func New(s Settings, check *Settings, params []string, secrets *adapter.Secrets) (adapter.Set, error) {
	p, action, err := compile(s, params, secrets)
	if err != nil {
		return adapter.Set{}, err
	}
	parts := call.Parts{Action: action}
	if parts.Touches, err = parseTouches(s, p.dir, params); err != nil {
		return adapter.Set{}, err
	}
	if check != nil {
		check := *check
		check.Unreviewed, check.FreeText, check.OffLimits = s.Unreviewed, s.FreeText, s.OffLimits
		check.Defaults = s.Defaults
		if _, parts.Check, err = compile(check, params, secrets); err != nil {
			return adapter.Set{}, fmt.Errorf("check.%w", err)
		}
	}
	if s.Preview != nil {
		preview := *s.Preview // it runs before the review, and beside the action
		preview.Unreviewed, preview.FreeText, preview.Dir = true, s.FreeText, cmp.Or(preview.Dir, s.Dir)
		preview.OffLimits, preview.Defaults = s.OffLimits, s.Defaults
		if _, parts.Preview, err = compile(preview, params, secrets); err != nil {
			return adapter.Set{}, fmt.Errorf("preview.%w", err)
		}
	}
	return call.NewSet(parts, adapter.Provider{
		Name:    p.name,
		Adapter: "command",
		Detail:  "a program on this machine",
		Probe: func(context.Context) error {
			_, err := p.find()
			return err
		},
	}), nil
}

// Observe returns the read of an observation. params name its parameters, which have listed values.
func Observe(s Settings, secrets *adapter.Secrets, params ...string) (call.Read, error) {
	_, spec, err := compile(s, params, secrets)
	if err != nil {
		return nil, err
	}
	return spec.Read, nil
}

func compile(s Settings, params []string, secrets *adapter.Secrets) (*program, *call.Spec, error) {
	p, err := newProgram(s, params, secrets)
	if err != nil {
		return nil, nil, err
	}
	identity := []adapter.Fact{{Subject: "argv", Value: quoteAll(s.Argv)}, {Subject: "folder", Value: p.dir}}
	for _, v := range p.env {
		identity = append(identity, adapter.Fact{Subject: "variable " + v.name, Value: call.Masked(v.name, s.Env[v.name])})
	}
	if s.ExitCodes != nil {
		identity = append(identity, adapter.Fact{Subject: "good exit codes", Value: fmt.Sprint(s.ExitCodes)})
	}
	spec, err := call.NewSpec(p, identity, s.Timeout.Or(defaultTimeout), s.Expect, params)
	return p, spec, err
}
