package meepo

import (
	"cmp"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

// errNotDue tells Update that there is nothing to record.
var errNotDue = errors.New("no expiry is due")

// Cancel ends an action that has not begun, and halts one that has. Either is
// durable on return. The job, if any, may take a moment to end.
func (m *Meepo) Cancel(seen *action.Action, by string) (*action.Action, *Job, error) {
	a, err := m.withdraw(seen, func(a *action.Action) (ledger.Change, error) {
		if !a.State.Open() {
			return ledger.Change{}, action.Refuse(action.LifecycleMismatch, "Action %s has already ended (%s).", a.ID, a.State)
		}
		change := stop(a, card.OutcomeCancelled)
		change.By = by
		return change, nil
	})
	return a, m.job(seen.ID), err
}

// ExpireIfDue records the expiry or the revocation of an action, if one is due, and
// returns its state. Every check of authority holds without it: this only makes
// the record say so.
func (m *Meepo) ExpireIfDue(seen *action.Action) (*action.Action, error) {
	due := func(a *action.Action, now action.Time) bool {
		return a.State.Open() && a.Halt == "" && (a.Lapsed(now) || m.revoked(a))
	}
	if !due(seen, m.Ledger.Now()) {
		return seen, nil
	}
	a, err := m.withdraw(seen, func(a *action.Action) (ledger.Change, error) {
		if !due(a, a.Updated) {
			return ledger.Change{}, errNotDue
		}
		if !a.Lapsed(a.Updated) {
			return stop(a, card.OutcomeRevoked), nil
		}
		a.End(card.Expired, card.OutcomeNotRun, "It was not started before its review expired.")
		return ended(a, adapter.Result{}), nil
	})
	if errors.Is(err, errNotDue) {
		err = nil
	}
	return a, err
}

func (m *Meepo) withdraw(seen *action.Action, change func(*action.Action) (ledger.Change, error)) (*action.Action, error) {
	a, err := m.Ledger.Update(seen, change)
	if job := m.job(seen.ID); job != nil && err == nil {
		job.interrupt(halt(cmp.Or(a.Halt, a.Outcome)))
	}
	return a, err
}

func stop(a *action.Action, outcome card.Outcome) ledger.Change {
	if a.State == card.Executing {
		a.Halt = outcome
		return ledger.Change{Kind: ledger.Halted, Summary: "Told to stop. " + haltWords[outcome]}
	}
	a.End(card.Declined, outcome, haltWords[outcome])
	return ended(a, adapter.Result{})
}

// ExpireAll calls ExpireIfDue on every open action that matches, sharing commits among them.
func (m *Meepo) ExpireAll(match func(*ledger.Row) bool) error {
	var group errgroup.Group
	group.SetLimit(64)
	for _, row := range m.Ledger.Open(match) {
		if m.stopping.Err() != nil {
			break
		}
		group.Go(func() error {
			a, err := m.Ledger.Get(row.ID)
			if err == nil {
				_, err = m.ExpireIfDue(a)
			}
			return err
		})
	}
	return group.Wait()
}

// expiry is one timer, set for the next review to lapse.
type expiry struct {
	mu       sync.Mutex
	timer    *time.Timer
	due      action.Time
	closed   bool
	sweeping sync.WaitGroup
}

// The timer does not count time asleep or a clock that is set, so it never runs
// longer than this.
const longestTimer = 10 * time.Minute

// ExpireBy makes sure that expiries are looked for no later than due.
func (m *Meepo) ExpireBy(due action.Time) {
	e := &m.expiry
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed || e.timer != nil && e.due <= due {
		return
	}
	if e.timer != nil {
		e.timer.Stop()
	}
	e.due, e.timer = due, time.AfterFunc(min(due.Sub(m.Ledger.Now()), longestTimer), m.sweep)
}

func (m *Meepo) sweep() {
	e := &m.expiry
	e.mu.Lock()
	if e.timer = nil; e.closed {
		e.mu.Unlock()
		return
	}
	e.sweeping.Add(1)
	defer e.sweeping.Done()
	e.mu.Unlock()

	now := m.Ledger.Now()
	notBefore := now
	if err := m.ExpireAll(func(row *ledger.Row) bool { return row.Lapsed(now) }); err != nil {
		slog.Warn("an expiry could not be recorded", "error", err)
		notBefore = now.Add(time.Minute)
	}
	if next := m.Ledger.NextExpiry(); next != 0 {
		m.ExpireBy(max(next, notBefore))
	}
}

func (e *expiry) close() {
	e.mu.Lock()
	if e.closed = true; e.timer != nil {
		e.timer.Stop()
	}
	e.mu.Unlock()
	e.sweeping.Wait()
}
