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
	by      string
	routing *ledger.Routing
	reviews int // how many the action had at the start

	ctx       context.Context
	interrupt context.CancelCauseFunc
	stored    chan struct{} // closed once the action has a record
	done      chan struct{}

	latest            atomic.Pointer[action.Action]
	executed, mutated atomic.Bool
	err               error // why it gave up; set before done is closed
}

func newJob(m *Meepo, a *action.Action, by string, routing *ledger.Routing) *Job {
	j := &Job{
		Meepo: m, by: by, routing: routing, reviews: len(a.Reviews),
		stored: make(chan struct{}), done: make(chan struct{}),
	}
	j.ctx, j.interrupt = context.WithCancelCause(m.stopped)
	j.latest.Store(a)
	if a.Revision > 0 {
		close(j.stored)
	}
	return j
}

// Status is where a job stands.
type Status struct {
	// Action is a draft only if Err is set.
	Action *action.Action
	// Executed says that the job has called an adapter; Mutated, one that changes things.
	Executed, Mutated bool
	// Err is why the job gave up and left the action as it was.
	Err error
}

// Wait returns when the job is done or, once its action is on disk, when ctx ends or patience runs out.
func (j *Job) Wait(ctx context.Context, patience time.Duration) (status Status) {
	timer := time.NewTimer(patience)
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
	status.Action, status.Executed, status.Mutated = j.action(), j.executed.Load(), j.mutated.Load()
	return status
}

func (j *Job) action() *action.Action { return j.latest.Load() }

func (j *Job) run() {
	defer j.interrupt(nil)
	if a := j.action(); a.Revision > 0 && a.First < j.Inherited {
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
	if a := j.action(); j.err != nil && a.State == card.Executing && !errors.Is(j.err, ErrStopping) {
		slog.Error("an action is stuck until the next start", "action", a.ID, "error", j.err)
	}
}

func (j *Job) active() bool {
	a := j.action()
	return len(a.Reviews) == j.reviews && (a.Revision == 0 || a.State == card.Approved || a.State == card.Executing)
}

// step takes the current step as far as it goes, within its deadline.
func (j *Job) step() error {
	if j.stopping.Err() != nil {
		return ErrStopping
	}
	a := j.action()
	left := cmp.Or(a.Plan.Steps[a.Step].Deadline, stepDeadline)
	if a.State == card.Executing {
		left -= max(j.Ledger.Now().Sub(a.StepSince), 0) // a clock that is set back earns no time
	}
	if a.Dispatched() {
		return j.resume(left)
	}
	if a.Halt != "" {
		return j.halted(a.Halt)
	}
	ctx, cancel := context.WithTimeoutCause(j.ctx, left, halt(card.OutcomeDeadline))
	defer cancel()
	return j.attempt(ctx, "")
}

func (j *Job) report(text string, percent int) {
	j.Ledger.Report(j.action(), action.Progress{Text: j.detail(text), Percent: min(max(percent, 0), 100)})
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
func (j *Job) interrupted(ctx context.Context) error {
	if cause, ok := errors.AsType[halt](context.Cause(ctx)); ok {
		return j.halted(card.Outcome(cause))
	}
	return ErrStopping
}

func (j *Job) halted(outcome card.Outcome) error {
	a := j.action()
	detail := haltWords[outcome]
	if a.Dispatched() {
		detail += fmt.Sprintf(" Step %d had been dispatched, and may have taken effect.", a.Step+1)
	}
	if progress := j.Ledger.Progress(a.ID); progress.Text != "" {
		detail += " Last seen: " + progress.Text
	}
	if a.State != card.Executing {
		return j.unavailable(adapter.Lacks(card.NeedsProvider, "the recheck did not finish. %s", detail).Remedy("Request the action again."))
	}
	return j.fail(outcome, detail, adapter.Result{})
}

func (j *Job) fail(outcome card.Outcome, detail string, result adapter.Result) error {
	return j.record(func(a *action.Action) (ledger.Change, error) {
		if a.Dispatched() {
			j.keep(a, result)
		}
		a.End(card.Failed, outcome, j.detail(detail))
		return ended(a, result), nil
	})
}

// unavailable ends an action whose current step was not dispatched. A draft is never stored.
func (j *Job) unavailable(err error) error {
	lacks := j.lacking(err, j.action().Step, len(j.action().Plan.Steps))
	if j.action().Revision == 0 {
		return lacks
	}
	return j.record(func(a *action.Action) (ledger.Change, error) {
		a.Steps, a.Lacks = a.Steps[:a.Step], lacks
		a.End(card.StateUnavailable, card.OutcomeNotRun, lacks.Missing)
		return ended(a, adapter.Result{}), nil
	})
}

// keep stores what the tool said of the current step.
func (j *Job) keep(a *action.Action, result adapter.Result) {
	text := j.redact(result.Text)
	a.Steps[a.Step].Reported, a.Result = card.Clip(text, maxDetail), card.Clip(text, adapter.MaxResult)
}

func ended(a *action.Action, result adapter.Result) ledger.Change {
	return ledger.Change{Kind: ledger.Ended, Summary: a.Standing() + ": " + card.Clip(a.Summary(), 200), Trace: result.Trace}
}
