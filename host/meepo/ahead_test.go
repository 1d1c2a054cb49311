package meepo_test

import (
	"testing"

	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

func TestDriftInALaterStepStopsThePlanBeforeItBegins(t *testing.T) {
	r := newRig(t)
	id := r.approved(twice)
	r.duringRecheck(func() { r.set(drift) }) // so only the second step is seen to differ
	stage.Want(t, r.finish(id), card.AwaitingLich, "", "the lamp")
	r.wantRuns(0)
}

func TestAReloadDuringTheLastLookStopsTheDispatch(t *testing.T) {
	for name, c := range map[string]struct {
		reload  func(*rig)
		state   card.State
		outcome card.Outcome
	}{
		"redefined": {(*rig).redefine, card.AwaitingLich, ""},
		"removed":   {func(r *rig) { r.Configure(rubick.Config{}) }, card.StateUnavailable, card.OutcomeNotRun},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			id := r.approved(once)
			r.duringRecheck(func() { c.reload(r) })
			stage.Want(t, r.finish(id), c.state, c.outcome)
			r.wantRuns(0)
		})
	}
}
