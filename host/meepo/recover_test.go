package meepo_test

import (
	"context"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// held returns the id of an action whose first Run returns on release, and no sooner.
func (r *rig) held(request kernel.Invocation) (id string, release func()) {
	released, release := context.WithCancel(r.t.Context())
	r.set(func(s *scene) { s.run = func(context.Context, int64) error { <-released.Done(); return nil } })
	return r.inFlight(request), release
}

func TestAfterACrashOnlyARepeatableStepThatIsAbsentRunsAgain(t *testing.T) {
	for name, c := range map[string]struct {
		repeatable, redefined bool
		seen                  adapter.Status
		state                 card.State
		outcome               card.Outcome
		runs                  int64
	}{
		"done":                  {false, false, adapter.Done, card.Completed, card.OutcomeObserved, 1},
		"unseen":                {false, false, adapter.Unobservable, card.Failed, card.OutcomeUnknown, 1},
		"absent":                {false, false, adapter.Absent, card.Failed, card.OutcomeError, 1},
		"drifted":               {false, false, adapter.Drifted, card.AwaitingLich, "", 1},
		"redefined":             {false, true, adapter.Done, card.Failed, card.OutcomeUnknown, 1},
		"repeatable, absent":    {true, false, adapter.Absent, card.Completed, card.OutcomeObserved, 2},
		"repeatable, unseen":    {true, false, adapter.Unobservable, card.Failed, card.OutcomeUnknown, 1},
		"repeatable, redefined": {true, true, adapter.Absent, card.AwaitingLich, "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) {
				s.steps[0].Repeatable = c.repeatable
				s.observe = func(_ context.Context, call adapter.Call) (adapter.Finding, error) {
					if call.Recovering {
						return adapter.Finding{Status: c.seen, Conclusive: true}, nil
					}
					return adapter.Finding{Status: adapter.Done}, nil
				}
			})
			id, release := r.held(once)
			r.Crash(release)
			if c.redefined {
				r.redefine()
			}
			r.resume()
			stage.Want(t, r.Settled(id), c.state, c.outcome)
			r.wantRuns(c.runs)
		})
	}
}

func TestACancelOutlivesACrash(t *testing.T) {
	r := newRig(t)
	r.set(func(s *scene) { s.steps[0].Repeatable, s.observe = true, finds(adapter.Absent) })
	id, release := r.held(once)
	stage.Want(t, r.Cancel(id), card.Executing, "")
	r.Crash(release)
	r.resume()
	stage.Want(t, r.Settled(id), card.Failed, card.OutcomeCancelled, "may have taken effect")
	r.wantRuns(1)
}

func TestARestartStartsWhatWasReleasedAndNothingElse(t *testing.T) {
	r := newRig(t)
	recorded := r.approved(once)
	r.evening.Release = true
	r.reload()
	review := r.Submit(evening).Review

	blocked, unblock := context.WithCancel(t.Context())
	r.set(func(s *scene) { s.plan = func(context.Context) error { <-blocked.Done(); return errJammed } })
	stage.Want(t, r.Decide(review.ApproveBinding), card.Approved, "")
	r.Crash(unblock)
	r.set(func(s *scene) { s.plan = nil })
	r.resume()
	stage.Want(t, r.Settled(review.Action), card.Completed, card.OutcomeReported)
	r.Stop()
	r.resume()
	stage.Want(t, r.Status(recorded), card.Approved, "")
	r.wantRuns(2)
}

func TestAStepThatWaitedForTheStoreIsRecheckedAgain(t *testing.T) {
	r := newBare(t, twice)
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be renamed")
	}
	path, away := r.Home.Database(), r.Home.Database()+".away"
	r.set(func(s *scene) {
		s.run = func(context.Context, int64) error {
			r.duringRecheck(func() {
				if err := os.Rename(path, away); err != nil {
					t.Error(err)
				}
			})
			return nil
		}
	})
	job := r.start()
	apptest.Eventually(t, "the write to fail", func() bool {
		return strings.HasPrefix(r.meepo.Ledger.Progress(r.action.ID).Text, "waiting to write evidence")
	})
	r.set(drift)
	stage.Must(t, os.Rename(away, path))
	r.wantEnd(job, card.AwaitingLich, "")
	r.wantRuns(1)
}
