package meepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxDetail bounds what is kept of an error, a finding or an earlier step's report.
	maxDetail = 2000
	// pollEvery is the wait of an adapter that names none, and of a failed write.
	pollEvery = time.Second
)

// halt is the cause of a job's context ending early: the outcome to end with.
type halt card.Outcome

func (h halt) Error() string { return string(h) }

var haltWords = map[card.Outcome]string{
	card.OutcomeCancelled: "It was cancelled.",
	card.OutcomeRevoked:   "The token that requested or approved it was revoked.",
	card.OutcomeDeadline:  "A step passed its deadline.",
}

// Job carries one action through its steps, until it ends or needs a review.
type Job struct {
	*Meepo
	origin  Origin
	reviews int // how many the action had at the start

	ctx       context.Context
	interrupt context.CancelCauseFunc
	done      chan struct{}
	recorder

	// due is when step dueStep runs out of time, by a clock that nobody sets.
	due     time.Time
	dueStep int
	// drift is set once the adapter has said that the step cannot go on as approved.
	drift string

	executed, mutated atomic.Bool
	err               error // why it gave up; set before done is closed
}

func newJob(m *Meepo, a *action.Action, origin Origin) *Job {
	j := &Job{Meepo: m, origin: origin, reviews: len(a.Reviews), done: make(chan struct{}), dueStep: -1}
	j.init(a)
	return j
}

// joinable reports whether j is doing what next was going to. If not, it waits for j to end.
func (j *Job) joinable(next *Job) bool {
	if j.reviews >= next.reviews { // or else j is ending, in the fresh review that has since been approved
		select {
		case <-j.stored:
			return true
		case <-j.done: // its own decision may have been refused
		}
	}
	<-j.done
	return false
}

// Status is where a job stands.
type Status struct {
	// Action is the state on disk. It is unstored only if Err is set.
	Action *action.Action
	// Executed says that the job has called an adapter; Mutated, one that changes things.
	Executed, Mutated bool
	// Err is why the job gave up and left the action as it was.
	Err error
}

// Wait returns when the job is done or, once what started it is on disk, when ctx
// ends or the timeout passes.
func (j *Job) Wait(ctx context.Context, timeout time.Duration) (status Status) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-j.done:
	case <-timer.C:
	case <-ctx.Done():
	}
	select {
	case <-j.done:
	case <-j.stored:
	}
	select {
	case <-j.done:
		status.Err = j.err
	default:
	}
	status.Action = j.durable.Load()
	if status.Action.Revision > 0 { // a read that left no record has released nothing
		status.Executed, status.Mutated = j.executed.Load(), j.mutated.Load()
	}
	return status
}

func (j *Job) run() {
	defer j.interrupt(nil)
	j.flushSoon()
	if a := j.durable.Load(); a.Revision > 0 && a.First < j.Inherited {
		select {
		case <-j.Audited:
			j.err = j.Ledger.Check()
		case <-j.stopping.Done():
			j.err = ErrStopping
		}
	}
	for j.err == nil && j.active() {
		if err := j.step(); !errors.Is(err, errOvertaken) {
			j.err = err
		}
	}
	j.closeRecorder()
	if a := j.action(); j.err != nil && a.State == card.Executing && !errors.Is(j.err, ErrStopping) {
		slog.Error("an action is stuck until the next start", "action", a.ID, "error", j.err)
	}
}

func (j *Job) active() bool {
	a := j.action()
	return len(a.Reviews) == j.reviews && (a.Revision == 0 || a.State == card.Approved || a.State == card.Executing)
}

// step is one turn of the job's loop: it rechecks the current step, and then
// waits, sends it to a fresh review, or dispatches it and records what came of that.
func (j *Job) step() error {
	if j.stopping.Err() != nil {
		return ErrStopping
	}
	a := j.action()
	if a.Halt != "" {
		return j.halted(a.Halt, adapter.Result{})
	}
	ctx, cancel := context.WithDeadlineCause(j.ctx, j.deadline(a), halt(card.OutcomeDeadline))
	defer cancel()
	if a.InFlight && j.drift == "" {
		return j.resume(ctx)
	}
	found, err := j.recheck(ctx)
	wait, later := errors.AsType[*adapter.Wait](err)
	switch {
	case ctx.Err() != nil:
		return j.interrupted(ctx, adapter.Result{})
	case later:
		return j.wait(ctx, wait)
	case err != nil:
		return j.cannotGoOn(err)
	case found.drifted:
		return j.reopen(ctx, found)
	}
	return j.dispatch(ctx, found)
}

// deadline returns when the current step's time is up. Setting the clock back earns it none.
func (j *Job) deadline(a *action.Action) time.Time {
	left := cmp.Or(a.Plan.Steps[a.Step].Deadline, stepDeadline)
	if a.State == card.Executing {
		left -= max(j.Ledger.Now().Sub(a.StepSince), 0)
	}
	if a.InFlight {
		left = max(left, recoveryTime)
	}
	if due := time.Now().Add(left); j.dueStep != a.Step || due.Before(j.due) {
		j.due, j.dueStep = due, a.Step
	}
	return j.due
}

func (j *Job) report(text string, percent int) {
	j.Ledger.Report(j.durable.Load(), action.Progress{Text: j.detail(text), Percent: min(max(percent, 0), 100)})
}

func (j *Job) detail(text string) string { return card.Clip(j.redact(text), maxDetail) }

// pause waits, holding nothing, and reports whether the job should go on.
func (j *Job) pause(ctx context.Context, after time.Duration) bool {
	select {
	case <-time.After(cmp.Or(after, pollEvery)):
	case <-ctx.Done():
	case <-j.stopping.Done():
	}
	return ctx.Err() == nil && j.stopping.Err() == nil
}

// interrupted ends the action if it was halted, and leaves it for Recover if the host is stopping.
func (j *Job) interrupted(ctx context.Context, result adapter.Result) error {
	if cause, ok := errors.AsType[halt](context.Cause(ctx)); ok {
		return j.halted(card.Outcome(cause), result)
	}
	return ErrStopping
}

func (j *Job) halted(outcome card.Outcome, result adapter.Result) error {
	a := j.action()
	detail := haltWords[outcome]
	if a.InFlight {
		detail += fmt.Sprintf(" Step %d had been dispatched, and may have taken effect.", a.Step+1)
	}
	if progress := j.Ledger.Progress(a.ID); progress.Text != "" {
		detail += " Last seen: " + progress.Text
	}
	if a.State != card.Executing {
		return j.unavailable(adapter.Lacks(card.NeedsProvider, "the recheck did not finish. %s", detail).Remedy("Request the action again."))
	}
	return j.fail(outcome, detail, result)
}

func (j *Job) fail(outcome card.Outcome, detail string, result adapter.Result) error {
	state := card.StepUnknown
	if outcome == card.OutcomeError {
		state = card.StepFailed
	}
	endStep := j.stepEnder(state, result, "")
	return j.record(func(a *action.Action) (ledger.Change, error) {
		if a.InFlight {
			endStep(a)
		}
		a.End(card.Failed, outcome, j.detail(detail))
		return ended(a, result), nil
	})
}

// unavailable ends an action whose current step was not dispatched. One that has no record gets none.
func (j *Job) unavailable(err error) error {
	lacks := j.lacking(err, j.action().Step, len(j.action().Plan.Steps))
	if j.action().Revision == 0 {
		return lacks
	}
	return j.record(func(a *action.Action) (ledger.Change, error) {
		a.InFlight, a.Lacks = false, lacks
		a.End(card.StateUnavailable, card.OutcomeNotRun, lacks.Missing)
		return ended(a, adapter.Result{}), nil
	})
}

// stepEnder returns the change that ends the step in flight with what the tool
// said and what was observed. What a read returned goes to the results store,
// and the evidence gets only its digest and size.
func (j *Job) stepEnder(state card.StepState, result adapter.Result, observed string) func(*action.Action) {
	a := j.action()
	status := action.StepStatus{State: state, Observed: observed, Left: result.Left}
	text := card.Clip(j.redact(result.Text), adapter.MaxResult)
	if a.Plan.Steps[a.Step].ReadOnly && text != "" {
		status.Digest, status.Size, text = j.Results.Put(text, a.Review() != nil), len(text), ""
	}
	status.Reported = card.Clip(text, maxDetail)
	return func(a *action.Action) {
		a.EndStep(status)
		a.Result, a.ResultDigest, a.ResultSize = text, status.Digest, status.Size
	}
}

func ended(a *action.Action, result adapter.Result) ledger.Change {
	return ledger.Change{Kind: ledger.Ended, Summary: a.Standing() + ": " + card.Clip(a.Summary(), 200), Trace: result.Trace}
}
