// Package call is what the command and http adapters share: a configured call
// becomes a capability, the check of one, or an observation.
package call

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Caller makes one configured call.
type Caller interface {
	// Ready says whether a secret or a program is lacking.
	Ready() error
	// Describe returns the step that Call would take, or refuses the values.
	Describe(values template.Values) (adapter.Step, error)
	// Call makes the call once and returns its output, free of secrets. Its
	// errors mean what those of adapter.Handler's Run mean.
	Call(ctx context.Context, values template.Values) (string, error)
}

// Failure is a call that was answered, and the answer was no. From a check it
// means that the effect is absent; any other error, that it could not look.
type Failure string

func (f Failure) Error() string { return string(f) }

// Spec is a Caller with the settings that every kind of call has.
type Spec struct {
	caller   Caller
	identity []adapter.Fact
	timeout  time.Duration
	expect   template.Template
}

// NewSpec limits caller to timeout, and requires its output to contain expect.
func NewSpec(caller Caller, identity []adapter.Fact, timeout time.Duration, expect string, params []string) (*Spec, error) {
	expected, err := template.Parse("expect", expect, params)
	if err != nil {
		return nil, err
	}
	if expected.Has(template.Secret) {
		return nil, errors.New("expect: it cannot hold a secret, as secrets are removed from the output first")
	}
	identity = append(identity, adapter.Fact{Subject: "time limit", Value: timeout.String()})
	if expect != "" {
		identity = append(identity, adapter.Fact{Subject: "expects", Value: expect})
	}
	return &Spec{caller: caller, identity: identity, timeout: timeout, expect: expected}, nil
}

func (s *Spec) describe(values template.Values) (adapter.Step, error) {
	if _, err := s.expect.Fill(template.Input{Values: values}, template.Verbatim); err != nil {
		return adapter.Step{}, err
	}
	return s.caller.Describe(values)
}

func (s *Spec) call(ctx context.Context, values template.Values) (string, error) {
	expected, err := s.expect.Fill(template.Input{Values: values}, template.Verbatim)
	if err != nil {
		return "", err
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout, overdue(s.timeout))
	defer cancel()
	output, err := s.caller.Call(ctx, values)
	if err == nil && !contains(output, expected) {
		err = Failure(fmt.Sprintf("the output lacks %q%s", card.Clip(expected, excerptSize), Excerpt(output)))
	}
	return output, err
}

type overdue time.Duration

func (o overdue) Error() string { return "the time limit of " + time.Duration(o).String() + " passed" }
func (overdue) Unwrap() error   { return context.DeadlineExceeded }

// Read takes an observation's reading.
type Read = func(ctx context.Context, params ...card.Param) (adapter.Reading, error)

// Read makes the call as an observation.
func (s *Spec) Read(ctx context.Context, params ...card.Param) (adapter.Reading, error) {
	values := template.Values{}
	for _, param := range params {
		values[param.Name] = []byte(template.Quote(param.Value))
	}
	output, err := s.call(ctx, values)
	if err != nil {
		return adapter.Reading{}, err
	}
	return reading(output), nil
}
