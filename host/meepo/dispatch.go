package meepo

import (
	"context"
	"errors"
	"fmt"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// recheck is what was found when the current step was looked at again.
type recheck struct {
	step            action.Step
	entry, workflow *rubick.Entry
	changes         []card.Change
	// reason is set when the adapter itself has said that the step cannot go on.
	reason string
}

func (j *Job) recheck(ctx context.Context) (found recheck, err error) {
	a := j.action()
	if a.Plan.Workflow != "" {
		if found.workflow, err = j.lookup(ctx, a.Plan.Capability); err != nil {
			return found, err
		}
	}
	if found.step, found.entry, err = j.look(ctx, a, a.Step, nil); err != nil {
		return found, err
	}
	found.changes = differences(a.Plan.Steps[a.Step], found.step)
	if found.workflow != nil && found.workflow.Definition() != a.Plan.Workflow {
		found.changes = append(found.changes, card.Change{
			Subject: "the definition of " + a.Plan.Capability + " (the steps below are still those first planned)",
			Was:     a.Plan.Workflow, Now: found.workflow.Definition(),
		})
	}
	return found, nil
}

// attempt rechecks the current step and then dispatches it, sends it to a fresh
// review, or waits. A reason for drift rules the dispatch out.
func (j *Job) attempt(ctx context.Context, drift string) error {
	found, err := j.recheck(ctx)
	for wait := new(adapter.Wait); errors.As(err, &wait) && ctx.Err() == nil; {
		if err := j.wait(ctx, wait); err != nil {
			return err
		}
		found, err = j.recheck(ctx)
	}
	found.reason = j.detail(drift)
	drifted := len(found.changes) > 0 || drift != ""
	if err == nil && !drifted {
		drifted, err = j.lookAhead(ctx, found)
	}
	switch {
	case ctx.Err() != nil:
		return j.interrupted(ctx)
	case err != nil:
		return j.cannotGoOn(drift, err)
	case drifted:
		return j.reopen(ctx, found)
	}
	return j.dispatch(ctx, found)
}

// lookAhead rechecks the later steps too before an approved plan begins, so that
// nothing is deleted for the sake of a step that already cannot follow.
func (j *Job) lookAhead(ctx context.Context, found recheck) (drifted bool, err error) {
	a := j.action()
	if a.State != card.Approved || a.Step+1 == len(a.Plan.Steps) {
		return false, nil
	}
	plan, err := j.revise(ctx, a, found)
	return err == nil && len(plan.Changes) > 0, err
}

// cannotGoOn ends an action that lacks something. A step that was dispatched is
// never shown as not run.
func (j *Job) cannotGoOn(drift string, err error) error {
	if j.action().Dispatched() {
		return j.fail(card.OutcomeError, drift+" "+err.Error(), adapter.Result{})
	}
	return j.unavailable(err)
}

// wait begins the action, if it has not begun, so that the wait survives a restart.
func (j *Job) wait(ctx context.Context, wait *adapter.Wait) error {
	if j.action().State != card.Executing {
		err := j.record(func(a *action.Action) (ledger.Change, error) {
			return ledger.Change{Kind: ledger.Waiting, Summary: "Waiting: " + j.detail(wait.Reason)}, j.begin(a)
		})
		if err != nil {
			return j.refused(err)
		}
	}
	j.report(wait.Reason, 0)
	if !j.pause(ctx, wait.After) {
		return j.interrupted(ctx)
	}
	return nil
}

// begin makes a, which is being updated, executing, if it has the authority now.
func (j *Job) begin(a *action.Action) error {
	if a.Halt != "" {
		return errOvertaken
	}
	if j.stopping.Err() != nil {
		return ErrStopping
	}
	current := *a
	current.Revision-- // as it stands on disk
	if err := j.authorized(&current, a.Updated); err != nil {
		return err
	}
	if a.State != card.Executing {
		a.State, a.StepSince, a.Detail = card.Executing, a.Updated, ""
	}
	return nil
}

// refused ends an action that lost its authority midway. One that had not begun is left to Settle.
func (j *Job) refused(err error) error {
	if _, ok := errors.AsType[*action.Refusal](err); ok && j.action().State == card.Executing {
		return j.halted(card.OutcomeRevoked)
	}
	return err
}

// dispatch is the one gate to an adapter, for approved and auto-authorized work alike.
// A write that fails is not tried again without another recheck.
func (j *Job) dispatch(ctx context.Context, found recheck) error {
	entry := found.entry
	err := j.recordOnce(func(a *action.Action) (ledger.Change, error) {
		// The recheck may have taken long enough for a reload.
		if j.current(entry) == nil || found.workflow != nil && j.current(found.workflow) == nil {
			return ledger.Change{}, errOvertaken
		}
		if err := j.begin(a); err != nil {
			return ledger.Change{}, err
		}
		a.Steps, a.Result = append(a.Steps, action.StepStatus{State: card.StepRunning}), ""
		return stepChange(ledger.Dispatched, "Dispatched", a, adapter.Result{}), nil
	})
	if err != nil {
		return j.refused(err)
	}

	executed, mutated := j.executed.Swap(true), j.mutated.Load()
	j.mutated.Store(mutated || !entry.ReadOnly)
	j.dispatches.Add(1)
	result, err := entry.Handler.Run(ctx, j.call())
	if !nothingSent(err) {
		return j.conclude(ctx, entry, result, err)
	}
	j.executed.Store(executed)
	j.mutated.Store(mutated)
	return j.retract(ctx, err)
}

// current returns the entry that is now registered with the same definition, and ready, or nil.
func (m *Meepo) current(entry *rubick.Entry) *rubick.Entry {
	now, err := m.Registry.Snapshot().Lookup(entry.Name)
	if err != nil || now.Definition() != entry.Definition() {
		return nil
	}
	return now
}

func nothingSent(err error) bool {
	_, lacking := errors.AsType[*adapter.Unavailable](err)
	_, later := errors.AsType[*adapter.Wait](err)
	return (lacking || later || errors.Is(err, adapter.ErrDrift)) && !errors.Is(err, adapter.ErrUnknown)
}

// retract follows a Run that says that it did nothing.
func (j *Job) retract(ctx context.Context, cause error) error {
	if _, lacking := errors.AsType[*adapter.Unavailable](cause); lacking {
		return j.unavailable(cause)
	}
	if err := j.rewind("The adapter sent nothing: " + cause.Error()); err != nil {
		return err
	}
	if wait, ok := errors.AsType[*adapter.Wait](cause); ok {
		return j.wait(ctx, wait)
	}
	return j.attempt(ctx, "The adapter found that "+cause.Error()+".")
}

// rewind records that the current step, though dispatched, has had no effect.
func (j *Job) rewind(why string) error {
	return j.record(func(a *action.Action) (ledger.Change, error) {
		a.Steps = a.Steps[:a.Step]
		return ledger.Change{Kind: ledger.Waiting, Summary: j.detail(why)}, nil
	})
}

// reopen spends the approval, and opens a review of the steps that remain.
func (j *Job) reopen(ctx context.Context, found recheck) error {
	plan, err := j.revise(ctx, j.action(), found)
	if ctx.Err() != nil {
		return j.interrupted(ctx)
	} else if err != nil {
		return j.cannotGoOn(found.reason, err)
	}
	return j.refused(j.record(func(a *action.Action) (ledger.Change, error) {
		if err := j.begin(a); err != nil {
			return ledger.Change{}, err
		}
		kind := card.ImplementationAuthorization
		if plan.PlanReview && !a.Plan.PlanReview {
			kind = card.PlanReview
		}
		if a.Review() != nil {
			a.SetReview(card.ReviewSuperseded)
		}
		a.Steps, a.Detail = a.Steps[:a.Step], "Stopped for a fresh review. "+found.reason
		if len(plan.Changes) > 0 {
			a.Detail = "Stopped for a fresh review: " + plan.Changes[0].Subject + " changed."
		}
		err := a.SetPlan(plan)
		lich.OpenReview(a, kind)
		return ledger.Change{Kind: ledger.Drifted, Summary: a.Detail}, err
	}))
}

func (j *Job) call() adapter.Call {
	a := j.action()
	step := a.Plan.Steps[a.Step]
	return adapter.Call{Request: adapter.Request{Params: step.Params}, Action: a.ID, Step: step.Step, Progress: j.report}
}

func stepChange(kind zeus.Kind, verb string, a *action.Action, result adapter.Result) ledger.Change {
	summary := fmt.Sprintf("%s step %d of %d: %s", verb, a.Step+1, len(a.Plan.Steps), card.Clip(a.Plan.Steps[a.Step].Summary, 200))
	return ledger.Change{Kind: kind, Summary: summary, Trace: result.Trace}
}
