package faults_test

import (
	"slices"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// The capabilities of the simulation, one for each kind of gate.
const (
	recorded = "recorded"
	released = "released"
	reviewed = "reviewed" // with a plan review first
	auto     = "auto"
)

const reviewLife = time.Hour

// pin is what a step's approval covers: its capability's version, which is zero
// while that is not registered, and the fact about its target.
type pin struct{ version, fact int }

// effect is one call of an adapter.
type effect struct {
	step int
	pin
}

// model is the rules for one action, written apart from the code that it checks.
type model struct {
	capabilities []string // of the steps
	look         func(step int) pin
	now          func() time.Time

	state   card.State // empty until it is stored
	outcome card.Outcome
	step    int
	pinned  []pin
	effects []effect

	reviews, drifts     int
	planReview          bool // the latest review is one
	opened              time.Time
	requester, approver *actor
}

func (m *model) waiting() bool { return m.state == card.AwaitingLich || m.state == card.Approved }

func (m *model) open() bool { return m.waiting() || m.state == card.Executing }

func (m *model) end(state card.State, outcome card.Outcome) { m.state, m.outcome = state, outcome }

// pinRest pins the steps that remain, if all their capabilities are registered.
func (m *model) pinRest() bool {
	m.pinned = m.pinned[:m.step]
	for step := m.step; step < len(m.capabilities); step++ {
		m.pinned = append(m.pinned, m.look(step))
	}
	return !slices.ContainsFunc(m.pinned[m.step:], func(p pin) bool { return p.version == 0 })
}

func (m *model) openReview(planReview bool) {
	m.state, m.planReview, m.opened, m.approver = card.AwaitingLich, planReview, m.now(), nil
	m.reviews++
}

func (m *model) request(by *actor) (accepted bool) {
	if !m.pinRest() {
		return false
	}
	m.requester = by
	if slices.ContainsFunc(m.capabilities, func(name string) bool { return name != auto }) {
		m.openReview(slices.Contains(m.capabilities, reviewed))
	} else {
		m.attempt()
	}
	return true
}

// decide takes the number of the review, from 1.
func (m *model) decide(by *actor, review int, approve bool) (accepted bool) {
	if !by.decides || m.state != card.AwaitingLich || review != m.reviews {
		return false
	}
	switch rest := m.capabilities[m.step:]; {
	case !approve:
		m.end(card.Declined, card.OutcomeNotRun)
	case m.planReview:
		m.openReview(false)
	case slices.Contains(rest, released) && !slices.Contains(rest, recorded) && !slices.Contains(rest, reviewed):
		m.state, m.approver = card.Approved, by
		m.attempt()
	default:
		m.state, m.approver = card.Approved, by
	}
	return true
}

func (m *model) controls(by *actor) bool { return by.decides || by == m.requester }

func (m *model) execute(by *actor) (accepted bool) {
	if m.controls(by) && m.state == card.Approved {
		m.attempt()
		return true
	}
	return m.controls(by) && m.state == card.Executing
}

// attempt is the only rule that gives an effect.
func (m *model) attempt() {
	unchanged := m.look(m.step) == m.pinned[m.step]
	for later := m.step + 1; later < len(m.pinned) && m.state == card.Approved; later++ {
		unchanged = unchanged && m.look(later) == m.pinned[later] // a plan begins only if all of it still holds
	}
	switch {
	case unchanged:
		m.state, m.effects = card.Executing, append(m.effects, effect{m.step, m.pinned[m.step]})
	case m.pinRest():
		m.drifts++
		m.openReview(false)
	default:
		m.end(card.StateUnavailable, card.OutcomeNotRun)
	}
}

func (m *model) finishStep(outcome card.Outcome) {
	if m.step++; m.step == len(m.capabilities) {
		m.end(card.Completed, outcome)
	} else {
		m.attempt()
	}
}

func (m *model) cancel(by *actor) (accepted bool) {
	return m.controls(by) && m.stop(card.OutcomeCancelled)
}

func (m *model) stop(outcome card.Outcome) bool {
	switch {
	case m.waiting():
		m.end(card.Declined, outcome)
	case m.open():
		m.end(card.Failed, outcome)
	default:
		return false
	}
	return true
}

func (m *model) revoke(token *actor) {
	if token == m.requester || token == m.approver {
		m.stop(card.OutcomeRevoked)
	}
}

func (m *model) clockMoved() {
	if age := m.now().Sub(m.opened); m.waiting() && (age >= reviewLife || age < -5*time.Minute) {
		m.end(card.Expired, card.OutcomeNotRun)
	}
}

// crashed never repeats the step in flight: that is seen to be done, or is unknown.
func (m *model) crashed(observable bool) {
	switch {
	case m.state != card.Executing:
	case observable && m.look(m.step).version == m.pinned[m.step].version:
		m.finishStep(card.OutcomeObserved)
	default:
		m.end(card.Failed, card.OutcomeUnknown)
	}
}
