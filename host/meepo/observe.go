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

// recoveryTime is the time that a step gets, whatever is left of its deadline, to
// be observed after a restart: it may well have finished while the host was down.
const recoveryTime = 30 * time.Second

const inconclusive = "Its check passes, but could also pass for a step that was cut short, so nothing further was run."

// conclude records the end of a step whose Run has returned result and failure.
func (j *Job) conclude(ctx context.Context, entry *rubick.Entry, result adapter.Result, failure error) error {
	uncertain := errors.Is(failure, adapter.ErrUnknown)
	if failure != nil && ctx.Err() != nil {
		return j.interrupted(ctx, result)
	}
	if failure != nil && !uncertain {
		return j.fail(card.OutcomeError, failure.Error(), result)
	}
	call := j.call()
	finding := j.observe(ctx, entry, call)
	if uncertain {
		finding = strictly(finding, call.Step)
	}
	switch {
	case finding.Status == adapter.Underway:
		return j.interrupted(ctx, result)
	case finding.Status == adapter.Drifted:
		j.drift = cmp.Or(finding.Detail, "The step cannot go on as approved.")
		return nil
	case finding.Status != adapter.Done && uncertain:
		return j.fail(card.OutcomeUnknown, failure.Error()+". It will not be sent again. "+finding.Detail, result)
	case finding.Status == adapter.Absent:
		return j.fail(card.OutcomeError, "The tool reported success, but its effect was not found. "+finding.Detail, result)
	}
	return j.finish(result, finding)
}

// strictly is a finding about a step whose tool never reported success. A check
// such as "the copy is not empty" then shows nothing: the whole effect must be seen.
func strictly(finding adapter.Finding, step adapter.Step) adapter.Finding {
	if finding.Status == adapter.Done && !finding.Conclusive && len(step.Effects) == 0 && !step.Repeatable {
		return adapter.Finding{Detail: inconclusive}
	}
	return finding
}

// resume records the end of a step that an earlier run of the host may have dispatched.
func (j *Job) resume(ctx context.Context) error {
	const interruption = "Ancient stopped during this step"
	a, call := j.action(), j.call()
	call.Recovering = true
	var finding adapter.Finding
	switch entry, err := j.lookup(ctx, a.Plan.Steps[a.Step].Capability); {
	case ctx.Err() != nil:
		return j.interrupted(ctx, adapter.Result{})
	case err != nil:
		finding.Detail = err.Error()
	case entry.Definition() == a.Plan.Steps[a.Step].Definition:
		finding = strictly(j.observe(ctx, entry, call), call.Step)
	case call.Step.Repeatable:
		finding = adapter.Finding{Status: adapter.Drifted, Detail: redefined}
	default:
		finding.Detail = redefined
	}
	switch {
	case finding.Status == adapter.Done:
		return j.finish(adapter.Result{}, finding)
	case finding.Status == adapter.Underway:
		return j.interrupted(ctx, adapter.Result{})
	case finding.Status == adapter.Drifted:
		j.drift = cmp.Or(finding.Detail, interruption+".")
		return nil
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
			return checkFailed(call, err)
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

// checkFailed is the finding when Observe itself failed. The Run of a repeatable
// step only sets it going, so the tool's word cannot stand for its end.
func checkFailed(call adapter.Call, err error) adapter.Finding {
	finding := adapter.Finding{Detail: "The check failed: " + err.Error()}
	if call.Step.Repeatable && !call.Recovering {
		finding.Status = adapter.Absent
	}
	return finding
}

// finish records a step as done, and with the last one the action.
func (j *Job) finish(result adapter.Result, finding adapter.Finding) error {
	var observed string
	if finding.Status == adapter.Done {
		observed = j.detail(cmp.Or(finding.Detail, "its effect is there"))
	}
	endStep := j.stepEnder(card.StepDone, result, observed)
	a := j.action()
	last := a.Step+1 == len(a.Plan.Steps)
	// After a crash a change to files is observed just the same, so its end can
	// wait for the record of the next dispatch.
	canWait := !last && observed != "" && a.Plan.Steps[a.Step].ChangesFiles() && result.Trace == nil && result.Left == nil
	edit := func(a *action.Action) (ledger.Change, error) {
		if endStep(a); observed == "" && finding.Detail != "" {
			a.Detail = j.detail(finding.Detail)
		}
		if last {
			a.End(card.Completed, completion(a), a.Detail)
			return ended(a, result), nil
		}
		change := ledger.Change{Kind: ledger.StepDone, Summary: "Finished " + stepName(a), Trace: result.Trace, Fold: canWait}
		a.Step, a.StepSince = a.Step+1, a.Updated
		a.Result, a.ResultDigest, a.ResultSize = "", "", 0
		return change, nil
	}
	if canWait && j.hold(edit) == nil {
		return nil
	}
	return j.record(edit)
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
