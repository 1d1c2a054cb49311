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

// Origin is the request that starts a job.
type Origin struct {
	// By is the id of its token.
	By      string
	Routing *ledger.Routing
	// Draft holds the steps that an automatic read is to see as done, or is nil.
	Draft *action.Sequence
}

// Start runs an approved action, or an unstored one that needs no approval.
// If the action is running already, it returns that job and false.
func (m *Meepo) Start(a *action.Action, origin Origin) (job *Job, started bool, err error) {
	if err := m.Ledger.Check(); err != nil {
		return nil, false, err
	}
	if err := m.authorized(a, m.Ledger.Now()); err != nil {
		return nil, false, err
	}
	return m.launch(newJob(m, a, origin))
}

// Decide makes a decision. If that authorizes a plan which it releases, or run
// is set, the plan's job is returned too: the decision then reaches the disk with
// the first dispatch, and the job's status says whether it was accepted.
func (m *Meepo) Decide(decision lich.Prepared, by string, run bool) (*action.Action, *Job, error) {
	seen := decision.Action
	if run || seen.Plan.Release {
		job := newJob(m, seen, Origin{By: by})
		decided, err := m.Ledger.Try(seen, decision.Edit)
		if err != nil {
			return decided, nil, err
		}
		if decided.State == card.Approved {
			job.holdDecision(decision.Edit, decided)
			if _, started, err := m.launch(job); err != nil {
				return seen, nil, err
			} else if started {
				return seen, job, nil
			}
			// Another request has decided first, so this one is about to be refused.
		}
	}
	a, err := m.Ledger.Update(seen, decision.Edit)
	return a, nil, err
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

// launch runs job, unless its action has one already: then it returns that and false.
func (m *Meepo) launch(job *Job) (*Job, bool, error) {
	id := job.action().ID
	m.mu.Lock()
	defer m.mu.Unlock()
	for other := m.jobs[id]; other != nil; other = m.jobs[id] {
		m.mu.Unlock()
		if other.joinable(job) {
			m.mu.Lock()
			return other, false, nil
		}
		m.mu.Lock()
	}
	if m.stopping.Err() != nil {
		return nil, false, ErrStopping
	}
	m.jobs[id] = job
	job.ctx, job.interrupt = context.WithCancelCause(m.stopped)
	m.running.Go(func() {
		job.run()
		m.mu.Lock()
		delete(m.jobs, id)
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
		if _, _, err := m.launch(newJob(m, a, Origin{})); err != nil {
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
