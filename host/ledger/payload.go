package ledger

import (
	"encoding/json"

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
	Drifted    zeus.Kind = "drifted"
	Halted     zeus.Kind = "halted"
	Ended      zeus.Kind = "ended"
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
}

// Routing is what it takes to route a request's words again.
type Routing struct {
	Text string `json:"text"`
	// Core is the module's hash; Policy, that of its manifest and the vocabulary,
	// which an earlier record of the kind policy holds.
	Core   string     `json:"core"`
	Policy string     `json:"policy"`
	Route  card.Route `json:"route"`
}

// Payload is the payload of every record about an action.
type Payload struct {
	Change
	Action *action.Action `json:"action"`
	// Plan is the canonical plan, in the first record that it applies to.
	Plan json.RawMessage `json:"plan,omitempty"`
}

// Decode returns the action as a record left it, with its plan.
func Decode(from store.Reader, record *zeus.Record) (*action.Action, error) {
	payload, err := decodePayload(record)
	if err != nil {
		return nil, err
	}
	a := payload.Action
	a.Record, a.Size = record.Index, len(record.Payload)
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
	return payload, nil
}
