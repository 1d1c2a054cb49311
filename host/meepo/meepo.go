// Package meepo runs actions. It is the only caller of an adapter's Run, and
// makes that call at most once for a step, after a recheck and after the
// dispatch is on disk.
package meepo

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/results"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// ErrStopping means that the host is shutting down, and starts nothing.
var ErrStopping = errors.New("the host is shutting down")

// Options are what Meepo works with.
type Options struct {
	Ledger   *ledger.Ledger
	Registry *rubick.Registry
	Tokens   *access.Tokens
	// Results holds what reads returned.
	Results *results.Store
	// Loaded is closed once plugins and MCP servers have first registered.
	Loaded <-chan struct{}
	// Audited is closed once the log's first Inherited records, which were
	// written before this run, have been checked. Actions that began in them wait.
	Audited   <-chan struct{}
	Inherited int64
}

// Meepo is safe for concurrent use.
type Meepo struct {
	Options
	dispatches atomic.Int64
	expiry     expiry

	// stopping ends waits and forbids new steps; calls in flight last until stopped.
	stopping, stopped context.Context
	beginStop, stop   context.CancelFunc
	running           sync.WaitGroup

	mu   sync.Mutex
	jobs map[string]*Job
}

// New returns a Meepo that does nothing until it is asked.
func New(options Options) *Meepo {
	m := &Meepo{Options: options, jobs: map[string]*Job{}}
	m.stopping, m.beginStop = context.WithCancel(context.Background())
	m.stopped, m.stop = context.WithCancel(context.Background())
	return m
}

// Dispatches counts the calls of an adapter's Run since New.
func (m *Meepo) Dispatches() int64 { return m.dispatches.Load() }

// Start runs an approved action, or the draft of one that needs no approval.
// If the action is running already, it returns that job and false.
func (m *Meepo) Start(a *action.Action, by string, routing *ledger.Routing) (job *Job, started bool, err error) {
	if err := m.Ledger.Check(); err != nil {
		return nil, false, err
	}
	if err := m.authorized(a, m.Ledger.Now()); err != nil {
		return nil, false, err
	}
	return m.launch(a, by, routing)
}

// authorized is the test of authority: made when a job starts, and again in the
// very update that records each dispatch.
func (m *Meepo) authorized(a *action.Action, now action.Time) error {
	if a.Plan.Mode != card.AutoExecute || a.Revision > 0 && a.State != card.Executing {
		if err := lich.Authorizes(a, now); err != nil {
			return err
		}
	}
	if m.revoked(a) {
		return action.Refuse(action.Revoked, "The token that requested or approved %s has been revoked.", a.ID)
	}
	return nil
}

func (m *Meepo) revoked(a *action.Action) bool {
	review := a.Review()
	return !m.Tokens.Live(a.Token) || review != nil && review.Token != "" && !m.Tokens.Live(review.Token)
}

func (m *Meepo) launch(a *action.Action, by string, routing *ledger.Routing) (*Job, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for job := m.jobs[a.ID]; job != nil; job = m.jobs[a.ID] {
		if job.reviews >= len(a.Reviews) {
			return job, false, nil
		}
		// That job ended in the drift review that has now been approved.
		m.mu.Unlock()
		<-job.done
		m.mu.Lock()
	}
	if m.stopping.Err() != nil {
		return nil, false, ErrStopping
	}
	job := newJob(m, a, by, routing)
	m.jobs[a.ID] = job
	m.running.Go(func() {
		job.run()
		m.mu.Lock()
		delete(m.jobs, a.ID)
		m.mu.Unlock()
		close(job.done)
	})
	return job, true, nil
}

func (m *Meepo) job(id string) *Job {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.jobs[id]
}

// Recover takes up what the last run left executing, and what it had released
// but not begun. It returns the ids of the former.
func (m *Meepo) Recover() (interrupted []string, err error) {
	defer m.ExpireBy(0)
	for _, row := range m.Ledger.Open(func(row *ledger.Row) bool { return row.State != card.AwaitingLich }) {
		a, err := m.Ledger.Get(row.ID)
		if err != nil {
			return interrupted, err
		}
		if a.State == card.Executing {
			interrupted = append(interrupted, a.ID)
		} else if !a.Plan.Release {
			continue
		}
		if _, _, err := m.launch(a, "", nil); err != nil {
			return interrupted, err
		}
	}
	return interrupted, nil
}

// Close starts no further step, and gives those in flight the grace to end. A
// job that it interrupts stays executing, for Recover.
func (m *Meepo) Close(grace time.Duration) {
	m.mu.Lock()
	m.beginStop()
	m.mu.Unlock()
	defer time.AfterFunc(grace, m.stop).Stop()
	m.expiry.close()
	m.running.Wait()
	m.stop()
}
