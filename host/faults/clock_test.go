package faults_test

import (
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAClockThatJumpsNeverLengthensAnApproval(t *testing.T) {
	t.Parallel()
	target := apptest.NewTarget(t)
	h := apptest.Start(t, target.Lamp("require_lich"))
	for _, jump := range []time.Duration{25 * time.Hour, -time.Hour, 50 * 365 * 24 * time.Hour, -50 * 365 * 24 * time.Hour} {
		for _, down := range []bool{false, true} {
			user := h.Operator()
			pending, approved := user.Ask("switch the hall lamp").Review, user.Ask("switch the porch lamp").Review
			user.Decide(approved.ApproveBinding)
			if down {
				h.Stop()
			}
			if h.Advance(jump); down {
				h.Start()
				user = h.Operator()
			}
			if queue := user.Ask("What are my pending approvals?"); queue.Queue.Total != 0 {
				t.Fatalf("after a jump of %v the queue is:\n%s", jump, queue.Text())
			}
			wantExpired := func() {
				stage.WantRefusal(t, user.Decide(pending.ApproveBinding), action.Expired)
				stage.WantRefusal(t, user.Execute(approved.Action), action.Expired)
			}
			wantExpired()
			stage.Want(t, user.ApproveAndRun(user.Ask("switch the new lamp").Review), card.Completed, card.OutcomeReported)
			h.Advance(-jump) // putting the clock right revives nothing
			wantExpired()
		}
	}
	if effects := target.Effects(); len(effects) != 8 {
		t.Fatalf("the target received %q", effects)
	}
	stage.WantIntact(t, h.Home)
}
