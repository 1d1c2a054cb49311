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
	"github.com/ancientos/ancient/wasm/card"
)

// cannotGoOn ends an action that lacks something. A step that was dispatched is
// never shown as not run.
func (j *Job) cannotGoOn(err error) error {
	if j.action().InFlight {
		return j.fail(card.OutcomeError, j.drift+" "+err.Error(), adapter.Result{})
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
		return j.interrupted(ctx, adapter.Result{})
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

// refused ends an action that lost its authority midway. One that had not begun is left to ExpireIfDue.
func (j *Job) refused(err error) error {
	if _, ok := errors.AsType[*action.Refusal](err); ok && j.durable.Load().State == card.Executing {
		return j.halted(card.OutcomeRevoked, adapter.Result{})
	}
	return err
}

// dispatch is the one gate to an adapter, for approved and auto-authorized work alike.
// A write that fails is not tried again without another recheck.
func (j *Job) dispatch(ctx context.Context, found recheck) error {
	entry, a := found.entry, j.action()
	// A read has no effect that could happen twice, so one record, before its
	// result is released, is evidence enough.
	onlyReads := a.Revision == 0 && len(a.Plan.Steps) == 1 && entry.ReadOnly
	endsAnother := j.holdsStepEnd()
	edit := func(a *action.Action) (ledger.Change, error) {
		// The recheck may have taken long enough for a reload.
		if j.current(entry) == nil || found.workflow != nil && j.current(found.workflow) == nil {
			return ledger.Change{}, errOvertaken
		}
		if err := j.begin(a); err != nil {
			return ledger.Change{}, err
		}
		a.InFlight = true
		if endsAnother {
			return ledger.Change{Kind: ledger.Advanced, Summary: fmt.Sprintf("Finished step %d, and dispatched %s", a.Step, stepName(a))}, nil
		}
		return ledger.Change{Kind: ledger.Dispatched, Summary: "Dispatched " + stepName(a), Fold: onlyReads}, nil
	}
	record := j.recordOnce
	if onlyReads {
		record = j.hold
	}
	if err := record(edit); err != nil {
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
	j.drift = "The adapter found that " + cause.Error() + "."
	return nil
}

// rewind records that the current step, though dispatched, has had no effect.
func (j *Job) rewind(why string) error {
	return j.record(func(a *action.Action) (ledger.Change, error) {
		a.InFlight = false
		return ledger.Change{Kind: ledger.Waiting, Summary: j.detail(why)}, nil
	})
}

// reopen spends the approval, and opens a review of the steps that remain.
func (j *Job) reopen(ctx context.Context, found recheck) error {
	plan, err := j.revise(ctx, j.action(), found)
	if ctx.Err() != nil {
		return j.interrupted(ctx, adapter.Result{})
	} else if err != nil {
		return j.cannotGoOn(err)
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
		a.InFlight, a.Detail = false, "Stopped for a fresh review. "+j.detail(j.drift)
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
	call := newCall(a.ID, a.Plan, a.Step, j.origin.Draft)
	call.Progress = j.report
	return call
}

// newCall is step i of an action's plan, which comes after the steps in earlier.
func newCall(id string, plan *action.Plan, i int, earlier *action.Sequence) adapter.Call {
	step := &plan.Steps[i]
	call := adapter.Call{Request: earlier.Request(step.Params), Action: id, Index: i, Step: step.Step}
	call.AfterChange = call.AfterChange || !action.OnlyReads(plan.Steps[:i])
	return call
}

func stepName(a *action.Action) string {
	return fmt.Sprintf("step %d of %d: %s", a.Step+1, len(a.Plan.Steps), card.Clip(a.Plan.Steps[a.Step].Summary, 200))
}
