package ledger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// Salvaged is the kind of a record that carries an action's last known state
// over from a store that was replaced. Its earlier records did not come along.
const Salvaged zeus.Kind = "salvaged"

// ReadRow returns an action's row, unchecked.
func ReadRow(from store.Reader, id string) (*Row, error) {
	row := new(Row)
	if err := row.scan(from.QueryRow("SELECT "+rowColumns+" FROM actions WHERE id = ?", id)); err != nil {
		return nil, err
	}
	return row, nil
}

// SealedBy reports whether the row is the one that a record with this seal wrote.
func (r *Row) SealedBy(seal []byte) bool { return bytes.Equal(r.seal(), seal) }

// Remains is all that the row tells of its action.
func (r *Row) Remains() *action.Action {
	a := &action.Action{
		ID: r.ID, Key: r.Key, State: r.State, Outcome: r.Outcome, Created: r.Opened, Updated: r.Updated,
		First: r.First, Record: r.Record, Pruned: true, Detail: "Its details are no longer in the evidence.",
		Plan: &action.Plan{Requester: r.Requester, Owner: r.Owner, Channel: r.Channel, Capability: r.Capability, Mode: card.AutoExecute},
	}
	for id := range strings.FieldsSeq(r.Reviews) {
		a.Plan.Mode = card.RequireLich
		a.Reviews = append(a.Reviews, action.Review{ID: id, State: card.ReviewVoid, Created: r.Opened, Expires: r.Expires})
	}
	return a
}

// WholeRecord returns a record that holds an action with its plan, and so needs
// no earlier one, and the row that it seals.
func WholeRecord(a *action.Action, change Change) (zeus.Record, *Row, error) {
	plan, err := a.Plan.Encode()
	if err != nil {
		return zeus.Record{}, nil, err
	}
	a.PlanHash, a.PlanRecord = action.Hash(plan), 0
	payload, err := json.Marshal(Payload{Change: change, Action: a, Plan: plan})
	row := RowOf(a)
	return zeus.Record{Kind: change.Kind, Subject: a.ID, Seal: row.seal(), Payload: payload}, row, err
}

// Insert stores the row and its reviews in a store that is being rebuilt.
func (r *Row) Insert(tx *store.Tx) error {
	err := r.insert(tx)
	for review := range strings.FieldsSeq(r.Reviews) {
		err = cmp.Or(err, tx.Exec("INSERT INTO reviews VALUES (?, ?)", review, r.ID))
	}
	return err
}
