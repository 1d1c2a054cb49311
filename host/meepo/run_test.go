package meepo_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/wasm/card"
)

func TestWhatTheAdapterSaysAndWhatIsSeenMakeTheOutcome(t *testing.T) {
	for name, c := range map[string]struct {
		said    error
		seen    adapter.Status
		state   card.State
		outcome card.Outcome
		runs    int64
	}{
		"success, unseen":       {nil, adapter.Unobservable, card.Completed, card.OutcomeReported, 1},
		"success, seen":         {nil, adapter.Done, card.Completed, card.OutcomeObserved, 1},
		"success, contradicted": {nil, adapter.Absent, card.Failed, card.OutcomeError, 1},
		"success, then drift":   {nil, adapter.Drifted, card.AwaitingLich, "", 1},
		"an error":              {errJammed, adapter.Done, card.Failed, card.OutcomeError, 1},
		"unknown, unseen":       {adapter.ErrUnknown, adapter.Unobservable, card.Failed, card.OutcomeUnknown, 1},
		"unknown, absent":       {adapter.ErrUnknown, adapter.Absent, card.Failed, card.OutcomeUnknown, 1},
		"unknown, seen":         {adapter.ErrUnknown, adapter.Done, card.Completed, card.OutcomeObserved, 1},
		"unknown, and wait":     {errors.Join(adapter.ErrUnknown, soon), adapter.Unobservable, card.Failed, card.OutcomeUnknown, 1},
		"wait":                  {soon, adapter.Done, card.Completed, card.OutcomeObserved, 2},
		"drift":                 {adapter.ErrDrift, adapter.Done, card.AwaitingLich, "", 1},
		"lacking":               {adapter.Lacks(card.NeedsTarget, "no bulb"), adapter.Done, card.StateUnavailable, card.OutcomeNotRun, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) { s.run, s.observe = failsOnce(c.said), finds(c.seen) })
			id := r.approved(once)
			stage.Want(t, r.finish(id), c.state, c.outcome)
			if r.Execute(id).Refusal == nil {
				t.Fatal("a second execute was accepted")
			}
			r.wantRuns(c.runs)
		})
	}
}

func TestADispatchedStepIsNeverShownAsNotRun(t *testing.T) {
	for name, goodLooks := range map[string]int64{"its own recheck fails": 0, "that of a later step fails": 1} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := r.approved(twice)
			last := r.plans.Load() + 2 + goodLooks // both steps are rechecked before the first runs
			r.set(func(s *scene) {
				s.observe = finds(adapter.Drifted)
				s.plan = func(context.Context) error {
					if r.plans.Load() > last {
						return errJammed
					}
					return nil
				}
			})
			stage.Want(t, r.finish(id), card.Failed, card.OutcomeError, errJammed.Error())
			r.wantRuns(1)
		})
	}
}

func TestADeadlineEndsAStepWhereverItIs(t *testing.T) {
	hang := func(ctx context.Context) error { <-ctx.Done(); return nil }
	for name, c := range map[string]struct {
		change  func(*scene)
		state   card.State
		outcome card.Outcome
		runs    int64
	}{
		"rechecking": {func(s *scene) { s.plan = hang }, card.StateUnavailable, card.OutcomeNotRun, 0},
		"waiting":    {func(s *scene) { s.plan = func(context.Context) error { return soon } }, card.Failed, card.OutcomeDeadline, 0},
		"running":    {func(s *scene) { s.run = untilStopped }, card.Failed, card.OutcomeDeadline, 1},
		"under way":  {func(s *scene) { s.observe = finds(adapter.Underway) }, card.Failed, card.OutcomeDeadline, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) { s.steps[0].Deadline = time.Second })
			id := r.approved(once)
			r.set(c.change)
			stage.Want(t, r.finish(id), c.state, c.outcome, "deadline")
			r.wantRuns(c.runs)
		})
	}
}

func TestAClockThatJumpsDoesNotStretchADeadline(t *testing.T) {
	for name, c := range map[string]struct{ deadline, jump time.Duration }{
		"back":     {time.Second, -1000 * time.Hour},
		"forwards": {time.Hour, time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) { s.steps[0].Deadline = c.deadline })
			id := r.approved(once)
			r.set(func(s *scene) {
				s.run = func(context.Context, int64) error {
					r.set(func(s *scene) { s.plan = func(context.Context) error { return soon } })
					r.Advance(c.jump)
					return soon
				}
			})
			stage.Want(t, r.finish(id), card.Failed, card.OutcomeDeadline)
		})
	}
}

func TestCancelInterruptsAStepAndSaysThatItMayHaveTakenEffect(t *testing.T) {
	r := newRig(t)
	r.set(func(s *scene) { s.run = untilStopped })
	id := r.inFlight(twice)
	if step := r.Status(id).Action.Steps[0]; step.Progress != "halfway" || step.Percent != 50 {
		t.Fatalf("the step is shown as %+v", step)
	}
	r.Cancel(id)
	stage.Want(t, r.Settled(id), card.Failed, card.OutcomeCancelled, "may have taken effect")
	stage.WantRefusal(t, r.Cancel(id), action.LifecycleMismatch)
	r.wantRuns(1)
}

func TestALongStepFollowsAReload(t *testing.T) {
	underway := func(t *testing.T) (*rig, string) {
		r := newRig(t)
		r.set(func(s *scene) { s.steps[0].Repeatable, s.observe = true, finds(adapter.Underway) })
		id := r.approved(once)
		looking := make(chan struct{})
		r.set(func(s *scene) { s.run = func(context.Context, int64) error { close(looking); return nil } })
		r.begin(id)
		<-looking
		return r, id
	}
	t.Run("to a renewed handler", func(t *testing.T) {
		r, id := underway(t)
		r.lamp.Handler = &script{scene: scene{observe: finds(adapter.Done)}}
		r.reload()
		stage.Want(t, r.Settled(id), card.Completed, card.OutcomeObserved)
	})
	t.Run("but not to one that cannot observe", func(t *testing.T) {
		r, id := underway(t)
		r.lamp.Handler = struct{ adapter.Handler }{r.script}
		r.reload()
		r.set(func(s *scene) {
			s.observe = func(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
				r.set(func(s *scene) { s.observe = finds(adapter.Done) })
				return finds(adapter.Underway)(ctx, call)
			}
		})
		stage.Want(t, r.Settled(id), card.Completed, card.OutcomeObserved)
	})
	t.Run("and stops for a review at a new definition", func(t *testing.T) {
		r, id := underway(t)
		r.redefine()
		stage.Want(t, r.Settled(id), card.AwaitingLich, "", "the definition of lamp")
		r.wantRuns(1)
	})
}

func TestAStepThatOnlySetsSomethingGoingIsNotDoneUnseen(t *testing.T) {
	r := newRig(t)
	r.set(func(s *scene) {
		s.steps[0].Repeatable = true
		s.observe = func(context.Context, adapter.Call) (adapter.Finding, error) { return adapter.Finding{}, errJammed }
	})
	stage.Want(t, r.finish(r.approved(once)), card.Failed, card.OutcomeError, errJammed.Error())
}

func TestAutoWorkThatHasEndedCannotBeRunAgain(t *testing.T) {
	r := newRig(t)
	r.lamp.Mode = card.AutoExecute
	r.reload()
	id := r.Submit(once).Action.ID
	stage.Want(t, r.Settled(id), card.Completed, card.OutcomeReported)
	stage.WantRefusal(t, r.Execute(id), action.LifecycleMismatch)
	r.wantRuns(1)
}
