package meepo

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// lastLook is the time that a step gets, whatever is left of its deadline, to be
// observed after a restart: it may well have finished while the host was down.
const lastLook = 30 * time.Second

// conclude settles a step whose Run has returned result and failure.
func (j *Job) conclude(ctx context.Context, entry *rubick.Entry, result adapter.Result, failure error) error {
	uncertain := errors.Is(failure, adapter.ErrUnknown)
	if failure != nil && ctx.Err() != nil {
		return j.interrupted(ctx)
	}
	if failure != nil && !uncertain {
		return j.fail(card.OutcomeError, failure.Error(), result)
	}
	finding := j.observe(ctx, entry, j.call())
	switch {
	case finding.Status == adapter.Underway:
		return j.interrupted(ctx)
	case finding.Status == adapter.Drifted:
		return j.attempt(ctx, cmp.Or(finding.Detail, "The step cannot go on as approved."))
	case finding.Status != adapter.Done && uncertain:
		return j.fail(card.OutcomeUnknown, failure.Error()+". It will not be sent again. "+finding.Detail, result)
	case finding.Status == adapter.Absent:
		return j.fail(card.OutcomeError, "The tool reported success, but its effect was not found. "+finding.Detail, result)
	}
	return j.finish(result, finding)
}

// resume settles a step that an earlier run of the host may have dispatched.
func (j *Job) resume(left time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(j.ctx, max(left, lastLook), halt(card.OutcomeDeadline))
	defer cancel()
	const interruption = "Ancient stopped during this step"
	a := j.action()
	if a.Halt != "" {
		return j.halted(a.Halt)
	}
	call := j.call()
	call.Recovering = true
	var finding adapter.Finding
	switch entry, err := j.lookup(ctx, a.Plan.Steps[a.Step].Capability); {
	case ctx.Err() != nil:
		return j.interrupted(ctx)
	case err != nil:
		finding.Detail = err.Error()
	case entry.Definition() == a.Plan.Steps[a.Step].Definition:
		finding = j.observe(ctx, entry, call)
	case call.Step.Repeatable:
		finding = adapter.Finding{Status: adapter.Drifted, Detail: redefined}
	default:
		finding.Detail = redefined
	}
	switch {
	case finding.Status == adapter.Done:
		return j.finish(adapter.Result{}, finding)
	case finding.Status == adapter.Underway:
		return j.interrupted(ctx)
	case finding.Status == adapter.Drifted:
		return j.attempt(ctx, cmp.Or(finding.Detail, interruption+"."))
	case finding.Status == adapter.Absent && call.Step.Repeatable:
		return j.rewind(interruption + ", which was seen to have had no effect and is safe to repeat.")
	case finding.Status == adapter.Absent:
		return j.fail(card.OutcomeError, interruption+", and its effect was not found. It will not be sent again. "+finding.Detail, adapter.Result{})
	}
	return j.fail(card.OutcomeUnknown, interruption+", and cannot tell whether it took effect. It will not be sent again. "+finding.Detail, adapter.Result{})
}

const redefined = "The capability's definition changed while the step was under way."

// observe looks until the step is no longer under way. It returns Underway only
// when it was interrupted.
func (j *Job) observe(ctx context.Context, entry *rubick.Entry, call adapter.Call) adapter.Finding {
	observer, ok := entry.Handler.(adapter.Observer)
	if !ok {
		return adapter.Finding{}
	}
	for {
		finding, err := observer.Observe(ctx, call)
		if wait, ok := errors.AsType[*adapter.Wait](err); ok {
			finding = adapter.Finding{Status: adapter.Underway, Detail: wait.Reason, After: wait.After}
		} else if err != nil && ctx.Err() != nil {
			return adapter.Finding{Status: adapter.Underway}
		} else if err != nil {
			return j.unseen(call, err)
		}
		if finding.Status != adapter.Underway {
			return finding
		}
		j.report(finding.Detail, finding.Percent)
		if !j.pause(ctx, finding.After) {
			return finding
		}
		// A long step follows a reload that only renewed a secret. One whose
		// services changed stops for a review, if it is safe to take up again.
		if now := j.current(entry); now != nil {
			if renewed, ok := now.Handler.(adapter.Observer); ok {
				observer = renewed
			}
		} else if call.Step.Repeatable {
			return adapter.Finding{Status: adapter.Drifted, Detail: redefined}
		}
	}
}

// unseen is the finding when the look itself failed. The Run of a repeatable
// step only sets it going, so the tool's word cannot stand for its end.
func (j *Job) unseen(call adapter.Call, err error) adapter.Finding {
	finding := adapter.Finding{Detail: "The check failed: " + err.Error()}
	if call.Step.Repeatable && !call.Recovering {
		finding.Status = adapter.Absent
	}
	return finding
}

// finish records a step as done, and with the last one the action.
func (j *Job) finish(result adapter.Result, finding adapter.Finding) error {
	return j.record(func(a *action.Action) (ledger.Change, error) {
		j.keep(a, result)
		a.Steps[a.Step].State = card.StepDone
		if finding.Status == adapter.Done {
			a.Steps[a.Step].Observed = j.detail(cmp.Or(finding.Detail, "its effect is there"))
		} else if finding.Detail != "" {
			a.Detail = j.detail(finding.Detail)
		}
		if a.Step+1 == len(a.Plan.Steps) {
			a.End(card.Completed, completion(a), a.Detail)
			return ended(a, result), nil
		}
		change := stepChange(ledger.StepDone, "Finished", a, result)
		a.Step, a.StepSince, a.Result = a.Step+1, a.Updated, ""
		return change, nil
	})
}

// completion is "observed" only if every change that the plan made was seen.
func completion(a *action.Action) card.Outcome {
	outcome := card.OutcomeReported
	for i, status := range a.Steps {
		if status.Observed != "" {
			outcome = card.OutcomeObserved
		} else if !a.Plan.Steps[i].ReadOnly {
			return card.OutcomeReported
		}
	}
	return outcome
}
