package meepo

import (
	"errors"
	"fmt"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	// errOvertaken means that what the job saw is out of date, so it takes the step up afresh.
	errOvertaken = errors.New("the action has changed")
	// errUnwritten means that a write failed, and that it is time for another try.
	errUnwritten = fmt.Errorf("%w while evidence could not be written", errOvertaken)
)

// record changes the action. Once that is executing, a write that fails is tried
// again for as long as it takes, since what happened must not be lost.
func (j *Job) record(change func(a *action.Action) (ledger.Change, error)) error {
	for {
		if err := j.recordOnce(change); !errors.Is(err, errUnwritten) {
			return err
		}
	}
}

// recordOnce changes the action, provided that nothing but a halt has changed it
// since the job last saw it.
func (j *Job) recordOnce(change func(a *action.Action) (ledger.Change, error)) error {
	seen := j.action()
	a, err := j.Ledger.Update(seen, func(a *action.Action) (ledger.Change, error) {
		if positionOf(a) != positionOf(seen) {
			return ledger.Change{}, errOvertaken
		}
		c, err := change(a)
		if seen.State != card.Executing {
			c.By, c.Routing = j.by, j.routing
		}
		return c, err
	})
	j.latest.Store(a)
	if seen.Revision == 0 && err == nil {
		close(j.stored)
	}
	if seen.State != card.Executing || !errors.Is(err, store.ErrUnavailable) {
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

// position is how far an action has come. Each new plan comes with a review, so
// their count tells plans apart, also two that are alike.
type position struct {
	state                     card.State
	reviews, step, dispatched int
}

func positionOf(a *action.Action) position {
	return position{a.State, len(a.Reviews), a.Step, len(a.Steps)}
}
