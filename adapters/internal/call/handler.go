package call

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// checkPauses separate the tries of a check, as an effect often lags its reply.
var checkPauses = []time.Duration{
	50 * time.Millisecond, 150 * time.Millisecond, 300 * time.Millisecond, 500 * time.Millisecond, time.Second,
}

// Parts are the calls of one capability. All but Action may be nil.
type Parts struct {
	Action *Spec
	// Check observes the action's result.
	Check *Spec
	// Preview shows what the action would do. Its output is part of the plan.
	Preview *Spec
	Touches *Touches
}

// NewSet returns the one capability that makes the calls.
func NewSet(parts Parts, provider adapter.Provider) adapter.Set {
	capability := adapter.Capability{
		Adapter:  provider.Adapter,
		Provider: provider.Name,
		Identity: slices.Concat(parts.Action.identity, parts.Check.identityAs("check"), parts.Preview.identityAs("preview"), parts.Touches.identity()),
		Handler:  handler{parts},
	}
	if parts.Check != nil {
		capability.Handler = checked{handler{parts}}
	}
	return adapter.Set{Capabilities: []adapter.Capability{capability}, Providers: []adapter.Provider{provider}}
}

func (s *Spec) identityAs(role string) (facts []adapter.Fact) {
	if s != nil {
		for _, fact := range s.identity {
			facts = append(facts, adapter.Fact{Subject: role + " " + fact.Subject, Value: fact.Value})
		}
	}
	return facts
}

type handler struct{ Parts }

func (h handler) Ready() error {
	for _, spec := range []*Spec{h.Action, h.Check, h.Preview} {
		if spec == nil {
			continue
		}
		if err := spec.caller.Ready(); err != nil {
			return err
		}
	}
	return nil
}

func (h handler) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	step, err := h.Recheck(ctx, adapter.Call{Request: request})
	if err != nil {
		return nil, err
	}
	return []adapter.Step{step}, nil
}

// Recheck makes no choices, so it also plans.
func (h handler) Recheck(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	values, err := template.Decode(call.Params)
	if err != nil {
		return adapter.Step{}, err
	}
	step, err := h.Action.describe(values)
	if err != nil {
		return adapter.Step{}, err
	}
	step.Undo, step.Unpinned = "Ancient cannot undo this.", true
	// The call's own limit has to pass first, so that the failure names it.
	step.Deadline = h.Action.timeout + time.Minute
	if h.Check != nil {
		if _, err := h.Check.describe(values); err != nil {
			return adapter.Step{}, err
		}
		step.Deadline += h.Check.timeout
	}
	// After an earlier change, the output in planning would not be that at the recheck.
	if h.Preview != nil && !call.AfterChange {
		output, err := h.Preview.call(ctx, values)
		if err != nil {
			return adapter.Step{}, previewFailure(err)
		}
		step.SetPreview(output)
		step.Unpinned, step.Deadline = false, step.Deadline+h.Preview.timeout
	}
	if h.Touches != nil {
		err = h.Touches.pin(ctx, call, &step, values)
	}
	return step, err
}

// previewFailure leaves the output out, since the requester may not be allowed to read it.
func previewFailure(err error) error {
	if lacks, ok := errors.AsType[*adapter.Unavailable](err); ok {
		return lacks
	}
	cause, _, _ := strings.Cut(err.Error(), ": ")
	return adapter.Lacks(card.NeedsTarget, "the preview failed, so there is nothing to review: %s", cause).
		Remedy("Run the preview's command yourself to see why. If that status is normal, list it in preview.exit_codes.")
}

func (h handler) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	values, err := template.Decode(call.Params)
	if err != nil {
		return adapter.Result{}, err
	}
	run := func() (adapter.Result, error) {
		output, err := h.Action.call(ctx, values)
		return adapter.Result{Text: output}, err
	}
	if h.Touches != nil {
		return h.Touches.Keeper.Keep(ctx, call, run)
	}
	return run()
}

// checked is a handler whose result a second call observes.
type checked struct{ handler }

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
	output, err := c.Check.call(ctx, values)
	for _, pause := range checkPauses {
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			break
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(pause):
		}
		output, err = c.Check.call(ctx, values)
	}
	return output, err
}
