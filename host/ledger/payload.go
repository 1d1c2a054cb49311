package ledger

import (
	"encoding/json"
	"slices"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// The kinds of record that change an action.
const (
	Requested  zeus.Kind = "requested"
	Decided    zeus.Kind = "decided"
	Waiting    zeus.Kind = "waiting"
	Dispatched zeus.Kind = "dispatched"
	StepDone   zeus.Kind = "step_done"
	// Advanced is the end of one step and the dispatch of the next, in one record.
	Advanced zeus.Kind = "advanced"
	Drifted  zeus.Kind = "drifted"
	Halted   zeus.Kind = "halted"
	Ended    zeus.Kind = "ended"
)

// Change is what a record says beside the action's new state.
type Change struct {
	Kind    zeus.Kind `json:"-"`
	Summary string    `json:"summary"`
	// By is the id of the token whose request caused the change.
	By string `json:"by,omitempty"`
	// Routing is set on the first record of an action that was asked for in words.
	Routing *Routing `json:"routing,omitempty"`
	// Trace lets a plugin's call be replayed.
	Trace json.RawMessage `json:"trace,omitempty"`
	// Fold lets the next change of the same Update take this one into its record.
	Fold bool `json:"-"`
}

// Routing is what it takes to route a request's words again.
type Routing struct {
	Text string `json:"text"`
	// Core is the module's hash; Policy, that of its manifest and the vocabulary,
	// which an earlier record of the kind policy holds.
	Core   string     `json:"core"`
	Policy string     `json:"policy"`
	Route  card.Route `json:"route"`
	// Context is the focus and the limits that the text was read with.
	Context *card.Context `json:"context,omitempty"`
}

// Payload is the payload of every record about an action.
type Payload struct {
	Change
	Action *action.Action `json:"action"`
	// StepsFrom counts the ended steps that Action leaves out. While an action is
	// executing, each record lists only those that its earlier records do not.
	StepsFrom int `json:"steps_from,omitempty"`
	// Plan is the canonical plan, in the first record that it applies to.
	Plan json.RawMessage `json:"plan,omitempty"`
}

// encodePayload returns the payload of the record that takes an action from one state to the next.
func encodePayload(change Change, from, to *action.Action) ([]byte, error) {
	state := *to
	payload := Payload{Change: change, Action: &state}
	if to.State == card.Executing {
		payload.StepsFrom = len(from.Steps)
		state.Steps = state.Steps[payload.StepsFrom:]
	}
	encoded, err := json.Marshal(payload)
	if err != nil || to.Encoded == nil {
		return encoded, err
	}
	// The plan is JSON already, and the encoder would scan it all again.
	return slices.Concat(encoded[:len(encoded)-1], []byte(`,"plan":`), to.Encoded, []byte("}")), nil
}

// Decode returns the action as a record left it, with its plan and all its ended steps.
func Decode(from store.Reader, record *zeus.Record) (*action.Action, error) {
	payload, err := decodePayload(record)
	if err != nil {
		return nil, err
	}
	a := payload.Action
	a.Record, a.Size = record.Index, len(record.Payload)
	if a.Steps, err = endedSteps(from, record, payload); err != nil {
		return nil, err
	}
	if payload.Plan != nil {
		a.PlanRecord = record.Index
	} else {
		planned, err := zeus.Read(from, a.PlanRecord)
		if err != nil {
			return nil, err
		}
		if payload, err = decodePayload(&planned); err != nil {
			return nil, err
		}
		a.Size += len(payload.Plan)
	}
	a.PlanSize = len(payload.Plan)
	if action.Hash(payload.Plan) != a.PlanHash || json.Unmarshal(payload.Plan, &a.Plan) != nil {
		return nil, zeus.Breakf("the plan of %s does not have its recorded hash", a.ID)
	}
	return a, nil
}

// endedSteps follows an action's records back until one lists its steps from the first.
func endedSteps(from store.Reader, record *zeus.Record, payload Payload) ([]action.StepStatus, error) {
	parts := [][]action.StepStatus{payload.Action.Steps}
	for payload.StepsFrom != 0 {
		missing := payload.StepsFrom
		earlier, err := zeus.Read(from, record.Prev)
		if err != nil {
			return nil, err
		}
		if payload, err = decodePayload(&earlier); err != nil {
			return nil, err
		}
		if earlier.Index >= record.Index || payload.StepsFrom+len(payload.Action.Steps) != missing {
			return nil, zeus.Breakf("record %d does not continue the steps of %s", record.Index, record.Subject)
		}
		record, parts = &earlier, append(parts, payload.Action.Steps)
	}
	slices.Reverse(parts)
	return slices.Concat(parts...), nil
}

func decodePayload(record *zeus.Record) (payload Payload, err error) {
	if err := record.CheckPayload(); err != nil {
		return payload, err
	}
	if record.Payload == nil {
		return payload, ErrPruned
	}
	if json.Unmarshal(record.Payload, &payload) != nil || payload.Action == nil || payload.Action.ID != record.Subject {
		return payload, zeus.Breakf("record %d does not hold the state of %s", record.Index, record.Subject)
	}
	// Format 1 lists the step in flight among the others.
	if a, last := payload.Action, len(payload.Action.Steps)-1; last >= 0 && a.Steps[last].State == card.StepRunning {
		a.Steps, a.InFlight = a.Steps[:last], true
	}
	return payload, nil
}
