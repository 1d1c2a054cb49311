package call

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
)

// checkPauses separate the tries of a check, as an effect often lags its reply.
var checkPauses = []time.Duration{
	50 * time.Millisecond, 150 * time.Millisecond, 300 * time.Millisecond, 500 * time.Millisecond, time.Second,
}

// NewSet returns the one capability that makes the call. check may be nil.
func NewSet(action, check *Spec, provider adapter.Provider) adapter.Set {
	capability := adapter.Capability{
		Adapter:  provider.Adapter,
		Provider: provider.Name,
		Identity: slices.Clone(action.identity),
		Handler:  handler{action},
	}
	if check != nil {
		capability.Handler = checked{handler{action}, check}
		for _, fact := range check.identity {
			capability.Identity = append(capability.Identity, adapter.Fact{Subject: "check " + fact.Subject, Value: fact.Value})
		}
	}
	return adapter.Set{Capabilities: []adapter.Capability{capability}, Providers: []adapter.Provider{provider}}
}

type handler struct{ action *Spec }

func (h handler) Ready() error { return h.action.caller.Ready() }

func (h handler) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	return h.plan(request, nil)
}

func (h handler) plan(request adapter.Request, check *Spec) ([]adapter.Step, error) {
	values, err := template.Decode(request.Params)
	if err != nil {
		return nil, err
	}
	step, err := h.action.describe(values)
	if err != nil {
		return nil, err
	}
	step.Undo = "Ancient cannot undo this."
	// The call's own limit has to pass first, so that the failure names it.
	step.Deadline = h.action.timeout + time.Minute
	if check != nil {
		if _, err := check.describe(values); err != nil {
			return nil, err
		}
		step.Deadline += check.timeout
	}
	return []adapter.Step{step}, nil
}

func (h handler) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	values, err := template.Decode(call.Params)
	if err != nil {
		return adapter.Result{}, err
	}
	output, err := h.action.call(ctx, values)
	return adapter.Result{Text: output}, err
}

// checked is a handler whose result a second call observes.
type checked struct {
	handler
	check *Spec
}

func (c checked) Ready() error {
	if err := c.handler.Ready(); err != nil {
		return err
	}
	return c.check.caller.Ready()
}

func (c checked) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	return c.plan(request, c.check)
}

func (c checked) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	values, err := template.Decode(call.Params)
	if err != nil {
		return adapter.Finding{}, err
	}
	output, err := c.tryCheck(ctx, values)
	_, answered := errors.AsType[Failure](err)
	switch {
	case err == nil:
		return adapter.Finding{Status: adapter.Done, Detail: "the check passed" + Excerpt(output)}, nil
	case ctx.Err() != nil:
		return adapter.Finding{}, ctx.Err()
	case !answered:
		return adapter.Finding{Status: adapter.Unobservable, Detail: "the check could not be made: " + err.Error()}, nil
	case call.Recovering:
		// The interrupted call may be at work still, or have done half of it.
		return adapter.Finding{Status: adapter.Unobservable, Detail: "the check does not pass so far: " + err.Error()}, nil
	}
	return adapter.Finding{Status: adapter.Absent, Detail: "the check failed: " + err.Error()}, nil
}

func (c checked) tryCheck(ctx context.Context, values template.Values) (string, error) {
	output, err := c.check.call(ctx, values)
	for _, pause := range checkPauses {
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			break
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(pause):
		}
		output, err = c.check.call(ctx, values)
	}
	return output, err
}
