package meepo

import (
	"slices"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
)

// pastStep is a step of an earlier action.
type pastStep struct {
	of    *action.Action
	index int
}

func (p pastStep) ref() action.StepRef { return action.StepRef{Action: p.of.ID, Index: p.index} }
func (p pastStep) step() *action.Step  { return &p.of.Plan.Steps[p.index] }

func (p pastStep) succeeded() bool {
	return p.index < len(p.of.Steps) && p.of.Steps[p.index].State == card.StepDone
}

// reversals knows which steps earlier undos have taken back, or are about to.
type reversals struct {
	// done has the steps that took a step back.
	done map[action.StepRef][]pastStep
	// open has the id of an undo that has not ended.
	open map[action.StepRef]string
}

func reversalsIn(undos []*action.Action) reversals {
	r := reversals{done: map[action.StepRef][]pastStep{}, open: map[action.StepRef]string{}}
	for _, undo := range undos {
		byTarget := map[action.StepRef][]pastStep{}
		for i := range undo.Plan.Steps {
			target := undo.Plan.Steps[i].TakesBack
			byTarget[target] = append(byTarget[target], pastStep{undo, i})
		}
		for target, steps := range byTarget {
			if steps[len(steps)-1].succeeded() {
				r.done[target] = steps
			} else if undo.State.Open() {
				r.open[target] = undo.ID
			}
		}
	}
	return r
}

// inEffect returns the steps that p's effect stands by now, in the order in which
// they ran: p itself, none if it was undone, or those that did it again.
func (r reversals) inEffect(p pastStep) (steps []pastStep) {
	undoing, undone := r.done[p.ref()]
	if !undone {
		return []pastStep{p}
	}
	for _, undo := range slices.Backward(undoing) {
		for _, redo := range r.done[undo.ref()] {
			steps = append(steps, r.inEffect(redo)...)
		}
	}
	return steps
}

// undoneBy returns the id of an undo that took back one of these steps of a, or "".
func (r reversals) undoneBy(a *action.Action, indexes []int) string {
	for _, i := range indexes {
		if steps := r.done[pastStep{a, i}.ref()]; steps != nil {
			return steps[0].of.ID
		}
	}
	return ""
}
