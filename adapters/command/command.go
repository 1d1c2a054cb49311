// Package command runs a configured program: with no shell, a clean
// environment, a time limit and bounded output.
package command

import (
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
}

// New returns one capability, without its name, mode, schema and phrases, and
// its provider. check, if not nil, is the read-only run that observes the
// result. params are the names of the declared parameters.
func New(s Settings, check *Settings, params []string, secrets *adapter.Secrets) (adapter.Set, error) {
	p, action, err := compile(s, params, secrets)
	if err != nil {
		return adapter.Set{}, err
	}
	var observer *call.Spec
	if check != nil {
		if _, observer, err = compile(*check, params, secrets); err != nil {
			return adapter.Set{}, fmt.Errorf("check.%w", err)
		}
	}
	return call.NewSet(action, observer, adapter.Provider{
		Name:    p.name,
		Adapter: "command",
		Detail:  "a program on this machine",
		Probe: func(context.Context) error {
			_, err := p.find()
			return err
		},
	}), nil
}

// Observe returns the read of an observation whose program has fixed arguments.
func Observe(s Settings, secrets *adapter.Secrets) (func(context.Context) (adapter.Reading, error), error) {
	_, spec, err := compile(s, nil, secrets)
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
	spec, err := call.NewSpec(p, identity, s.Timeout.Or(defaultTimeout), s.Expect, params)
	return p, spec, err
}
