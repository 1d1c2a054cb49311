package meepo_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// bare is a Meepo with no kernel to settle things for it, so that only its own
// checks stand before the adapter. Its action was requested by bot and approved from phone.
type bare struct {
	*rig
	meepo  *meepo.Meepo
	action *action.Action
}

func newBare(t *testing.T, request kernel.Invocation) *bare {
	r := newRig(t)
	review := r.Status(r.Join(access.Request{Name: "bot", Role: card.Agent}).Submit(request).Action.ID).Review
	r.Join(access.Request{Name: "phone", For: access.FirstOperator}).Decide(review.ApproveBinding)
	actions, tokens := r.Parts()
	loaded := make(chan struct{})
	close(loaded)
	m := meepo.New(meepo.Options{Ledger: actions, Tokens: tokens, Registry: r.Host.Registry(), Loaded: loaded})
	t.Cleanup(func() { m.Close(0) })
	a, err := actions.Get(review.Action)
	stage.Must(t, err)
	return &bare{rig: r, meepo: m, action: a}
}

func (b *bare) start() *meepo.Job {
	b.t.Helper()
	job, _, err := b.meepo.Start(b.action, meepo.Origin{})
	stage.Must(b.t, err)
	return job
}

func (b *bare) end(job *meepo.Job) meepo.Status { return job.Wait(b.t.Context(), 2*time.Minute) }

func (b *bare) wantEnd(job *meepo.Job, state card.State, outcome card.Outcome) {
	b.t.Helper()
	if got := b.end(job); got.Err != nil || got.Action.State != state || got.Action.Outcome != outcome {
		b.t.Fatalf("want %s with the outcome %q, got %+v (%v)", state, outcome, got.Action, got.Err)
	}
}

func (b *bare) revoke(name string) {
	if _, err := b.meepo.Tokens.Revoke(name); err != nil {
		b.t.Error(err)
	}
}

// duringRun has something happen while the first step is in flight.
func (b *bare) duringRun(happen func()) {
	b.set(func(s *scene) {
		s.run = func(_ context.Context, n int64) error {
			if n == 1 {
				happen()
			}
			return nil
		}
	})
}

func TestWithoutAuthorityTheAdapterIsNotEvenAsked(t *testing.T) {
	for name, change := range map[string]func(*bare){
		"expired":                  func(b *bare) { b.Advance(time.Hour) },
		"the requester is revoked": func(b *bare) { b.revoke("bot") },
		"the approver is revoked":  func(b *bare) { b.revoke("phone") },
		"a gated draft":            func(b *bare) { b.action, _ = action.New("act_000000", b.action.Plan, b.action.Token, 0) },
		"the log is broken":        func(b *bare) { b.Break() },
		"the host is stopping":     func(b *bare) { b.meepo.Close(0) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBare(t, once)
			change(b)
			if _, _, err := b.meepo.Start(b.action, meepo.Origin{}); err == nil || b.plans.Load() != 1 {
				t.Fatalf("Start returned %v, and the adapter planned %d times", err, b.plans.Load())
			}
		})
	}
}

func TestARevocationIsCaughtBetweenSteps(t *testing.T) {
	for _, name := range []string{"bot", "phone"} {
		t.Run(name, func(t *testing.T) {
			b := newBare(t, twice)
			b.duringRun(func() { b.revoke(name) })
			b.wantEnd(b.start(), card.Failed, card.OutcomeRevoked)
			b.wantRuns(1)
		})
	}
}

func TestAHaltOnRecordStopsTheNextDispatchBeforeItsSignalArrives(t *testing.T) {
	b := newBare(t, twice)
	b.duringRun(func() {
		b.duringRecheck(func() {
			_, err := b.meepo.Ledger.Update(b.action, func(a *action.Action) (ledger.Change, error) {
				a.Halt = card.OutcomeCancelled
				return ledger.Change{Kind: ledger.Halted}, nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	})
	b.wantEnd(b.start(), card.Failed, card.OutcomeCancelled)
	b.wantRuns(1)
}

func TestASecondStartJoinsTheFirstAndALateOneRunsNothing(t *testing.T) {
	b := newBare(t, once)
	joined := make(chan struct{})
	b.duringRun(func() { <-joined })
	first, second := b.start(), b.start()
	close(joined)
	if first != second {
		t.Fatal("the action has two jobs")
	}
	b.wantEnd(first, card.Completed, card.OutcomeReported)
	b.wantEnd(b.start(), card.Completed, card.OutcomeReported) // with the action as it was first seen
	b.wantRuns(1)
}

func TestAnExecuteThatIsLateForItsApprovalDoesNotUseTheNext(t *testing.T) {
	b := newBare(t, twice)
	b.set(func(s *scene) { s.run = func(context.Context, int64) error { return adapter.ErrDrift } })
	approve := func(job *meepo.Job) *action.Action {
		a, err := b.meepo.Ledger.Update(b.end(job).Action, func(a *action.Action) (ledger.Change, error) {
			a.SetReview(card.ReviewApproved)
			a.State = card.Approved
			return ledger.Change{Kind: ledger.Decided}, nil
		})
		stage.Must(t, err)
		return a
	}
	b.action = approve(b.start())
	if next := approve(b.start()); next.PlanHash != b.action.PlanHash {
		t.Fatal("the test needs two reviews of plans that are alike")
	}
	b.wantEnd(b.start(), card.Approved, "")
	b.wantRuns(2)
}

func TestAnInheritedActionWaitsForTheAudit(t *testing.T) {
	b := newBare(t, once)
	audited := make(chan struct{})
	b.meepo.Audited, b.meepo.Inherited = audited, b.action.First+1
	job := b.start()
	job.Wait(t.Context(), 100*time.Millisecond)
	b.Break()
	close(audited)
	if status := b.end(job); status.Err == nil || b.plans.Load() != 1 {
		t.Fatalf("the job ended with %v, and the adapter planned %d times", status.Err, b.plans.Load())
	}
}

func TestShutdownStartsNoFurtherStep(t *testing.T) {
	for name, c := range map[string]struct {
		during      func(*bare, func())
		plans, runs int64
	}{
		"during a step":    {(*bare).duringRun, 4, 1},
		"during a recheck": {(*bare).duringRecheck, 4, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBare(t, twice)
			c.during(b, func() {
				go b.meepo.Close(time.Hour)
				other := b.action.Clone()
				other.ID, other.Step, other.Plan = "other", 0, &action.Plan{Mode: card.AutoExecute, Steps: []action.Step{{}}}
				other.Revision = 0
				for err := error(nil); !errors.Is(err, meepo.ErrStopping); time.Sleep(time.Millisecond) {
					_, _, err = b.meepo.Start(other, meepo.Origin{}) // it names no capability, so it stores nothing
				}
			})
			status := b.end(b.start())
			if !errors.Is(status.Err, meepo.ErrStopping) || int64(status.Action.Step) != c.runs || b.plans.Load() != c.plans {
				t.Fatalf("the job ended with %v after %d looks, at %+v", status.Err, b.plans.Load(), status.Action)
			}
			b.wantRuns(c.runs)
		})
	}
}

func TestAStepThatOutlastsTheGraceIsLeftForTheRestart(t *testing.T) {
	b := newBare(t, once)
	running := make(chan struct{})
	b.set(func(s *scene) {
		s.run = func(ctx context.Context, n int64) error { close(running); return untilStopped(ctx, n) }
	})
	job := b.start()
	<-running
	b.meepo.Close(0)
	if status := b.end(job); status.Action.State != card.Executing || !status.Action.Dispatched() {
		t.Fatalf("the action is %+v", status.Action)
	}
}

func TestExpireIfDueRecordsWhatIsDue(t *testing.T) {
	for outcome, change := range map[card.Outcome]func(*bare){
		"":                  func(*bare) {},
		card.OutcomeNotRun:  func(b *bare) { b.Advance(time.Hour) },
		card.OutcomeRevoked: func(b *bare) { b.revoke("phone") },
	} {
		t.Run(string(outcome), func(t *testing.T) {
			b := newBare(t, once)
			change(b)
			for range 2 {
				if a, err := b.meepo.ExpireIfDue(b.action); err != nil || a.Outcome != outcome {
					t.Fatalf("got %+v (%v)", a, err)
				}
			}
		})
	}
}

func TestAPlanGetsTheStrictestGate(t *testing.T) {
	for name, c := range map[string]struct {
		lamp             adapter.Capability
		request          meepo.Request
		mode             card.Mode
		release, reviews bool
	}{
		"auto":            {lamp: adapter.Capability{Mode: card.AutoExecute}, mode: card.AutoExecute},
		"released":        {lamp: adapter.Capability{Mode: card.RequireLich, Release: true}, mode: card.RequireLich, release: true},
		"a plan review":   {lamp: adapter.Capability{Mode: card.AutoExecute, PlanReview: true}, mode: card.RequireLich, reviews: true},
		"dangerous words": {adapter.Capability{Mode: card.AutoExecute}, meepo.Request{Dangerous: true}, card.RequireLich, false, true},
		"a model's choice": {
			adapter.Capability{Mode: card.AutoExecute, Release: true}, meepo.Request{Proposer: "model"}, card.RequireLich, false, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBare(t, once)
			b.lamp.Mode, b.lamp.Release, b.lamp.PlanReview = c.lamp.Mode, c.lamp.Release, c.lamp.PlanReview
			b.reload()
			c.request.Caller, c.request.Calls = access.Caller{Token: new(access.Token)}, []rubick.Call{{Capability: "lamp"}}
			plan, err := b.meepo.Plan(t.Context(), c.request)
			if err != nil || plan.Mode != c.mode || plan.Release != c.release || plan.PlanReview != c.reviews {
				t.Fatalf("got %+v (%v)", plan, err)
			}
		})
	}
}
