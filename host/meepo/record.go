package meepo

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/card"
)

// holdFor is how long a held change waits for another to share its commit.
const holdFor = 100 * time.Millisecond

var (
	// errOvertaken means that what the job saw is out of date, so it takes the step up afresh.
	errOvertaken = errors.New("the action has changed")
	// errUnwritten means that a write failed, and that it is time for another try.
	errUnwritten = fmt.Errorf("%w while evidence could not be written", errOvertaken)
)

// recorder is a job's state on disk, and at most one change that is held back to
// share the next commit: an approval, the dispatch of a read, or the end of a
// change to files. Nobody is told of a held change, and no effect rests on one.
type recorder struct {
	// durable is the state on disk; working is that with the held change.
	durable, working atomic.Pointer[action.Action]
	// stored is closed once what started the job is on disk.
	stored chan struct{}

	writing  sync.Mutex
	held     ledger.Edit
	flusher  *time.Timer
	isStored bool
}

func (r *recorder) init(a *action.Action) {
	r.durable.Store(a)
	r.working.Store(a)
	if r.stored = make(chan struct{}); a.Revision > 0 {
		r.markStored()
	}
}

func (r *recorder) markStored() {
	if !r.isStored {
		r.isStored = true
		close(r.stored)
	}
}

func (r *recorder) action() *action.Action { return r.working.Load() }

// holdDecision starts a job from an approval that is not on disk yet.
func (r *recorder) holdDecision(edit ledger.Edit, approved *action.Action) {
	r.held, r.stored, r.isStored = edit, make(chan struct{}), false
	r.working.Store(approved)
}

func (r *recorder) holdsStepEnd() bool {
	r.writing.Lock()
	defer r.writing.Unlock()
	return r.held != nil && r.durable.Load().InFlight
}

// hold checks a change now, and writes it with the next one or after holdFor.
func (j *Job) hold(edit ledger.Edit) error {
	edit = j.guarded(edit)
	j.writing.Lock()
	a, err := j.Ledger.Try(j.durable.Load(), edit)
	if err == nil {
		j.held = edit
		j.working.Store(a)
	}
	j.writing.Unlock()
	j.flushSoon()
	return err
}

func (j *Job) flushSoon() {
	j.writing.Lock()
	defer j.writing.Unlock()
	switch {
	case j.held == nil:
	case j.flusher != nil:
		j.flusher.Reset(holdFor)
	default:
		j.flusher = time.AfterFunc(holdFor, func() {
			j.writing.Lock()
			defer j.writing.Unlock()
			_ = j.flush() // the change stays held, and the job's next write meets the error
		})
	}
}

// flush writes the held change by itself. It needs the lock.
func (j *Job) flush() error {
	if j.held == nil {
		return nil
	}
	return j.update(j.held)
}

// closeRecorder writes the end of a step that is still held. Any other held
// change is dropped: its request is told that the job gave up.
func (j *Job) closeRecorder() {
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.flusher != nil {
		j.flusher.Stop()
	}
	if j.durable.Load().InFlight {
		_ = j.flush() // or else the next start observes the step
	}
	j.held = nil
	j.working.Store(j.durable.Load())
}

// update commits edits, the first of which is the held one if there is one. It needs the lock.
func (j *Job) update(edits ...ledger.Edit) error {
	a, err := j.Ledger.Update(j.durable.Load(), edits...)
	if j.durable.Store(a); err == nil {
		j.held = nil
		j.markStored()
	}
	if j.held == nil {
		j.working.Store(a)
	}
	return err
}

// write commits an edit after the held one. If the edit is refused, the held one is still written.
func (j *Job) write(edit ledger.Edit) error {
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.held == nil {
		return j.update(edit)
	}
	err := j.update(j.held, edit)
	if err == nil || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	if heldErr := j.flush(); heldErr != nil {
		if err = heldErr; !errors.Is(err, store.ErrUnavailable) {
			j.held = nil
			j.working.Store(j.durable.Load())
		}
	}
	return err
}

// record changes the action. Once that is executing, a write that fails is tried
// again for as long as it takes, since what happened must not be lost.
func (j *Job) record(edit ledger.Edit) error {
	for {
		if err := j.recordOnce(edit); !errors.Is(err, errUnwritten) {
			return err
		}
	}
}

// recordOnce is one try of record.
func (j *Job) recordOnce(edit ledger.Edit) error {
	err := j.write(j.guarded(edit))
	if !errors.Is(err, store.ErrUnavailable) || j.durable.Load().State != card.Executing {
		return err
	}
	j.report("waiting to write evidence: "+err.Error(), 0)
	select {
	case <-time.After(pollEvery):
		return errUnwritten
	case <-j.stopping.Done():
		return ErrStopping
	}
}

// guarded makes an edit apply only if nothing but a halt has changed the action
// since the job last saw it.
func (j *Job) guarded(edit ledger.Edit) ledger.Edit {
	seen := positionOf(j.action())
	return func(a *action.Action) (ledger.Change, error) {
		if positionOf(a) != seen {
			return ledger.Change{}, errOvertaken
		}
		change, err := edit(a)
		if seen.state != card.Executing {
			change.By, change.Routing = j.origin.By, j.origin.Routing
		}
		return change, err
	}
}

// position is how far an action has come. Each new plan comes with a review, so
// their count tells plans apart, also two that are alike.
type position struct {
	state         card.State
	reviews, step int
	inFlight      bool
}

func positionOf(a *action.Action) position {
	return position{a.State, len(a.Reviews), a.Step, a.InFlight}
}
