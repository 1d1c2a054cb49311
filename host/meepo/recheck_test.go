package meepo_test

import (
	"context"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

func TestEachKindOfDriftIsShownAndSpendsTheApproval(t *testing.T) {
	other := []adapter.Fact{{Subject: "the socket", Value: "another"}}
	step := func(change func(*adapter.Step)) func(*rig) {
		return func(r *rig) { r.set(func(s *scene) { change(&s.steps[0]) }) }
	}
	for shown, change := range map[string]func(*rig){
		"the lamp":                  func(r *rig) { r.set(drift) },
		"the socket":                func(r *rig) { r.lamp.Identity = other; r.reload() },
		"the definition of lamp":    (*rig).redefine,
		"the definition of evening": func(r *rig) { r.evening.Description = "Another"; r.reload() },
		"the fuse":                  step(func(s *adapter.Step) { s.Effects = []adapter.Fact{{Subject: "the fuse", Value: "blown"}} }),
		"the step":                  step(func(s *adapter.Step) { s.Summary = "Smash the lamp" }),
		"its targets":               step(func(s *adapter.Step) { s.Targets = []string{"the house"} }),
		"how it is undone":          step(func(s *adapter.Step) { s.Undo = "Call for help." }),
	} {
		t.Run(shown, func(t *testing.T) {
			r := newRig(t)
			first := r.Submit(evening).Review
			r.Decide(first.ApproveBinding)
			change(r)
			stopped := r.finish(first.Action)
			stage.Want(t, stopped, card.AwaitingLich, "", "Changed: "+shown, "Stopped for a fresh review: "+shown)
			stage.WantRefusal(t, r.Execute(first.Action), action.NotApproved)
			stage.WantRefusal(t, r.Decide(first.ApproveBinding), action.Stale)
			r.wantRuns(0)
			stage.Want(t, r.ApproveAndRun(stopped.Review), card.Completed, card.OutcomeReported)
			r.wantRuns(2)
		})
	}
}

func TestWhatIsLackingAtTheRecheckRunsNothing(t *testing.T) {
	for shown, change := range map[string]func(*rig){
		"no capability named": func(r *rig) { r.Configure(rubick.Config{}) },
		"it is jammed":        func(r *rig) { r.set(func(s *scene) { s.plan = func(context.Context) error { return errJammed } }) },
		"no longer has the":   func(r *rig) { r.set(func(s *scene) { s.steps = append(s.steps, s.steps...) }) },
		"colour": func(r *rig) {
			r.lamp.Schema = rubick.ClosedSchema(nil, []string{"colour"})
			r.reload()
		},
		"the steps that were planned": func(r *rig) {
			r.lamp.Name, r.evening.Name, r.evening.Calls = "bulb", "lamp", []kernel.Step{{Capability: "bulb", Params: []byte("{}")}}
			r.reload()
		},
	} {
		t.Run(shown, func(t *testing.T) {
			r := newRig(t)
			id := r.approved(once)
			change(r)
			stage.Want(t, r.finish(id), card.StateUnavailable, card.OutcomeNotRun, shown)
			r.wantRuns(0)
		})
	}
}

func TestAWorkflowThatIsGoneRunsNothing(t *testing.T) {
	r := newRig(t)
	id := r.approved(evening)
	r.evening.Name = "morning"
	r.reload()
	stage.Want(t, r.finish(id), card.StateUnavailable, card.OutcomeNotRun, "evening")
	r.wantRuns(0)
}

// duringRecheck has something happen after the next look has found all well.
func (r *rig) duringRecheck(happen func()) {
	r.set(func(s *scene) {
		s.plan = func(context.Context) error {
			r.set(func(s *scene) { s.plan = nil })
			happen()
			return nil
		}
	})
}

func TestWhatChangesDuringTheRecheckIsCaughtAtTheDispatch(t *testing.T) {
	for name, c := range map[string]struct {
		happen  func(*rig)
		state   card.State
		outcome card.Outcome
	}{
		"the capability":   {(*rig).redefine, card.AwaitingLich, ""},
		"the workflow":     {func(r *rig) { r.evening.Description = "Another"; r.reload() }, card.AwaitingLich, ""},
		"both are removed": {func(r *rig) { r.Configure(rubick.Config{}) }, card.StateUnavailable, card.OutcomeNotRun},
		"the time is up":   {func(r *rig) { r.Advance(time.Hour) }, card.Expired, card.OutcomeNotRun},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := r.approved(evening)
			r.duringRecheck(func() { c.happen(r) })
			r.Execute(id)
			stage.Want(t, r.Settled(id), c.state, c.outcome)
			r.wantRuns(0)
		})
	}
}

func TestDriftDoesNotRenewAnApprovalThatHasExpired(t *testing.T) {
	r := newRig(t)
	id := r.approved(once)
	r.set(drift)
	r.duringRecheck(func() { r.Advance(time.Hour) })
	r.Execute(id)
	stage.Want(t, r.Settled(id), card.Expired, card.OutcomeNotRun)
}

func TestAutoWorkThatDriftsNeedsAnApproval(t *testing.T) {
	r := newRig(t)
	r.lamp.Mode = card.AutoExecute
	r.reload()
	r.set(func(s *scene) { s.run = func(context.Context, int64) error { r.set(drift); return nil } })
	id := r.Submit(twice).Action.ID
	stopped := r.Settled(id)
	stage.Want(t, stopped, card.AwaitingLich, "", "1 of its 2 steps")
	stage.WantRefusal(t, r.Execute(id), action.NotApproved)
	r.wantRuns(1)
	stage.Want(t, r.ApproveAndRun(stopped.Review), card.Completed, card.OutcomeReported)
	r.wantRuns(2)
}

func TestAPlanReviewThatAReloadAddsComesFirst(t *testing.T) {
	r := newRig(t)
	id := r.approved(once)
	r.lamp.PlanReview = true
	r.reload()
	if review := r.finish(id).Review; review.ReviewKind != card.PlanReview {
		t.Fatalf("the fresh review is of the kind %s", review.ReviewKind)
	}
}

func TestAWaitEndsWithAnotherLook(t *testing.T) {
	r := newRig(t)
	id := r.approved(once)
	r.set(func(s *scene) { s.plan = func(context.Context) error { return soon } })
	r.awaitProgress(r.begin(id), soon.Reason)
	r.Stop() // the wait outlasts a restart
	r.Advance(5 * time.Minute)
	r.resume()
	r.awaitProgress(id, soon.Reason)
	r.set(func(s *scene) { drift(s); s.plan = nil })
	stage.Want(t, r.Settled(id), card.AwaitingLich, "", "Changed: the lamp")
	r.wantRuns(0)
}

func TestAWaitDoesNotBeginAnActionThatHasExpired(t *testing.T) {
	b := newBare(t, once)
	b.set(func(s *scene) {
		s.plan = func(context.Context) error {
			if b.Advance(time.Hour); b.plans.Load() > 2 {
				return errJammed
			}
			return soon
		}
	})
	if status := b.end(b.start()); stage.CodeOf(status.Err) != action.Expired {
		t.Fatalf("the job ended with %v, at %+v", status.Err, status.Action)
	}
}

func TestACancelWhileTheFreshReviewIsPlannedIsACancel(t *testing.T) {
	r := newRig(t)
	id := r.approved(twice)
	later, planning := r.plans.Load()+3, make(chan struct{})
	r.set(func(s *scene) {
		s.run = failsOnce(adapter.ErrDrift)
		s.plan = func(ctx context.Context) error {
			if r.plans.Load() <= later {
				return nil
			}
			close(planning)
			return untilStopped(ctx, 0)
		}
	})
	r.begin(id)
	<-planning
	r.Cancel(id)
	stage.Want(t, r.Settled(id), card.Failed, card.OutcomeCancelled)
}

func TestAFreshReviewHasTheTitleOfTheNewDefinition(t *testing.T) {
	r := newRig(t)
	r.lamp.Adapter, r.lamp.Description = "http", "Switch a lamp"
	r.reload()
	id := r.approved(once)
	r.lamp.Description = "Smash a lamp"
	r.reload()
	if stopped := r.finish(id); stopped.Action.Title != "Smash a lamp" {
		t.Fatal(stopped.Text())
	}
}
