package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/card"
)

// Row is an action's entry in the index: what lists and reports need, without
// its plan. The record that wrote it seals it.
type Row struct {
	First, Record int64

	ID, Key, Capability       string
	Requester, Owner, Channel string
	State                     card.State
	Outcome                   card.Outcome
	// Reviews and Targets hold one a line.
	Reviews, Targets string
	// Opened and Expires are those of the latest review, if there is one.
	Opened, Updated, Expires action.Time
}

const rowColumns = `actions.first, actions.record, actions.id, key, capability, requester, owner, channel,
	state, outcome, reviews, targets, opened, updated, expires`

// RowOf returns the row that a state of an action has.
func RowOf(a *action.Action) *Row {
	p := a.Plan
	row := &Row{
		First: a.First, ID: a.ID, Key: a.Key, Capability: p.Capability,
		Requester: p.Requester, Owner: p.Owner, Channel: p.Channel,
		State: a.State, Outcome: a.Outcome, Opened: a.Created, Updated: a.Updated,
		Targets: strings.Join(p.Targets(), "\n"),
	}
	for _, review := range a.Reviews {
		row.Reviews = strings.TrimPrefix(row.Reviews+"\n"+review.ID, "\n")
		row.Opened, row.Expires = review.Created, review.Expires
	}
	return row
}

// Review returns the id of the latest review, or "".
func (r *Row) Review() string { return r.Reviews[strings.LastIndexByte(r.Reviews, '\n')+1:] }

// Waiting reports whether the action waits for a person.
func (r *Row) Waiting() bool { return r.State == card.AwaitingLich || r.State == card.Approved }

// Lapsed reports whether the action has expired, though that may not be recorded yet.
func (r *Row) Lapsed(now action.Time) bool {
	return r.Waiting() && action.Lapsed(r.Opened, r.Expires, now)
}

func (r *Row) scan(from interface{ Scan(...any) error }, extra ...any) error {
	return store.Unavailable(from.Scan(append([]any{
		&r.First, &r.Record, &r.ID, &r.Key, &r.Capability, &r.Requester, &r.Owner, &r.Channel,
		(*string)(&r.State), (*string)(&r.Outcome), &r.Reviews, &r.Targets,
		(*int64)(&r.Opened), (*int64)(&r.Updated), (*int64)(&r.Expires),
	}, extra...)...))
}

func (r *Row) seal() []byte {
	b := make([]byte, 0, 256)
	for _, field := range [...]string{
		r.ID, r.Key, r.Capability, r.Requester, r.Owner, r.Channel,
		string(r.State), string(r.Outcome), r.Reviews, r.Targets,
	} {
		b = append(binary.AppendUvarint(b, uint64(len(field))), field...)
	}
	for _, time := range [...]action.Time{r.Opened, r.Updated, r.Expires} {
		b = binary.AppendVarint(b, int64(time))
	}
	sum := sha256.Sum256(b)
	return sum[:16]
}

// write stores the row as record n left it; before is nil for a new action.
func (r *Row) write(tx *store.Tx, n int64, before *Row) (err error) {
	r.Record = n
	switch {
	case before == nil:
		r.First = n
		err = r.insert(tx)
	case r.Outcome == "" && r.Reviews == before.Reviews && r.Targets == before.Targets:
		// Leaving the outcome out spares the pages of its two indexes.
		return tx.Exec("UPDATE actions SET record = ?, state = ?, updated = ? WHERE first = ?",
			n, string(r.State), int64(r.Updated), r.First)
	default:
		err = tx.Exec(`UPDATE actions SET record = ?, state = ?, outcome = ?, reviews = ?, targets = ?,
			opened = ?, updated = ?, expires = ? WHERE first = ?`, n, string(r.State), string(r.Outcome),
			r.Reviews, r.Targets, int64(r.Opened), int64(r.Updated), int64(r.Expires), r.First)
	}
	if err == nil && r.Reviews != "" && (before == nil || r.Reviews != before.Reviews) {
		err = tx.Exec("INSERT INTO reviews VALUES (?, ?)", r.Review(), r.ID)
	}
	return err
}

func (r *Row) insert(tx *store.Tx) error {
	return tx.Exec("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		r.First, r.Record, r.ID, r.Key, r.Capability, r.Requester, r.Owner, r.Channel, string(r.State), string(r.Outcome),
		r.Reviews, r.Targets, int64(r.Opened), int64(r.Updated), int64(r.Expires))
}
