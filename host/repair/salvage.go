package repair

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// salvage writes the actions of a store that is being rebuilt. It ends every
// open one, because an earlier approval may already have been used.
type salvage struct {
	Into *builder
	// Base is the store whose records were copied. Later is the one that is being
	// replaced, and LaterRecords its latest record of each action. Either may be nil.
	Base, Later  store.Reader
	LaterRecords map[string]int64
	// Cause completes "It was voided when ...".
	Cause string

	// Voided are the actions that waited, Halted those that were executing.
	Voided, Halted []string
	// Carried counts the actions whose end was taken from Later.
	Carried int

	taken map[string]bool // keys and review ids, which the store wants unique
}

// Run writes the row of each action, after a last record for those that need one.
func (s *salvage) Run(ctx context.Context) error {
	s.taken = map[string]bool{}
	pending := map[string]int64{} // by id, where it goes in the new log's order
	maps.Copy(pending, s.LaterRecords)
	if s.Later != nil { // a row whose records are gone still holds a key that must not run again
		_ = store.Each(s.Later, func(row *sql.Rows) error { // as many as can be read
			var id string
			var record int64
			err := row.Scan(&id, &record)
			pending[id] = cmp.Or(pending[id], record)
			return err
		}, "SELECT id, record FROM actions")
	}
	for id, thread := range s.Into.Threads {
		pending[id] = thread[0]
	}
	ids := slices.SortedFunc(maps.Keys(pending), func(a, b string) int { return cmp.Compare(pending[a], pending[b]) })
	ids = slices.DeleteFunc(ids, func(id string) bool { return !action.ValidID(action.Prefix, id) })
	var unfinished []string
	for _, id := range ids {
		row := s.endedRow(id)
		if row == nil {
			unfinished = append(unfinished, id)
		} else if err := cmp.Or(ctx.Err(), s.insert(row)); err != nil {
			return err
		}
	}
	for _, id := range unfinished {
		if err := cmp.Or(ctx.Err(), s.finish(id)); err != nil {
			return err
		}
	}
	return nil
}

// endedRow returns the row of an action whose copied records need no other.
func (s *salvage) endedRow(id string) *ledger.Row {
	thread, copied := s.Into.Threads[id]
	if !copied {
		return nil
	}
	var seal []byte
	if s.Base.QueryRow("SELECT seal FROM log WHERE n = ?", thread[1]).Scan(&seal) != nil {
		return nil
	}
	row := rowIn(s.Base, id)
	if row == nil || !row.SealedBy(seal) {
		a := stateAt(s.Base, thread[1])
		if a == nil {
			return nil
		}
		row = ledger.RowOf(a)
	}
	clashes := slices.ContainsFunc(uniqueNames(row), func(name string) bool { return s.taken[name] })
	if row.Outcome == "" || clashes || !row.SealedBy(seal) {
		return nil
	}
	row.First, row.Record = thread[0], thread[1]
	return row
}

func rowIn(from store.Reader, id string) *ledger.Row {
	if from == nil {
		return nil
	}
	row, _ := ledger.ReadRow(from, id) // nil if it cannot be read
	return row
}

// stateAt returns the action in record n, or nil if it is damaged or invalid.
func stateAt(from store.Reader, n int64) *action.Action {
	record, err := zeus.Read(from, n)
	if err != nil {
		return nil
	}
	a, err := ledger.Decode(from, &record)
	if err != nil || a.Plan == nil || a.Step < 0 || a.Plan.Done < 0 || a.Plan.Done > len(a.Plan.Steps) {
		return nil
	}
	return a
}

// lastKnown returns the latest state that either store has, and whether that is more than a row.
func (s *salvage) lastKnown(id string) (a *action.Action, recorded bool) {
	if n, ok := s.LaterRecords[id]; ok {
		if a = stateAt(s.Later, n); a != nil {
			return a, true
		}
		if a, err := ledger.Read(s.Later, id); err == nil && a.Pruned {
			return a, true
		}
	}
	if thread, ok := s.Into.Threads[id]; ok {
		if a = stateAt(s.Base, thread[1]); a != nil {
			return a, true
		}
	}
	return cmp.Or(rowIn(s.Later, id), rowIn(s.Base, id), &ledger.Row{ID: id}).Remains(), false
}

func (s *salvage) finish(id string) error {
	a, recorded := s.lastKnown(id)
	a.Revision++
	a.Updated = action.At(s.Into.Now)
	kind := ledger.Ended
	switch {
	case a.Waiting():
		a.End(card.Declined, card.OutcomeRevoked, "It was voided when "+s.Cause+". If records were lost it may have run: check before you request it again.")
		s.Voided = append(s.Voided, id)
	case a.State == card.Executing:
		a.End(card.Failed, card.OutcomeUnknown, "It was halted when "+s.Cause+", and may have taken effect. It will not be sent again.")
		s.Halted = append(s.Halted, id)
	case !recorded || a.Outcome == "" || a.State.Open():
		a.End(card.Failed, card.OutcomeUnknown, "Its records were found to be lost when "+s.Cause+". It will not be sent again.")
		kind = ledger.Salvaged
		s.Carried++
	default:
		a.Detail = strings.TrimSpace(a.Detail + " This was carried over, without proof, when " + s.Cause + ".")
		kind = ledger.Salvaged
		s.Carried++
	}
	return s.record(a, kind)
}

func (s *salvage) record(a *action.Action, kind zeus.Kind) error {
	if s.taken[keyName(a.Plan.Requester, a.Key)] {
		a.Key = ""
	}
	a.Reviews = slices.DeleteFunc(a.Reviews, func(r action.Review) bool {
		unusable := s.taken[r.ID] || !action.ValidID(action.ReviewPrefix, r.ID)
		s.taken[r.ID] = true
		return unusable
	})
	summary := a.Standing() + " (" + s.Cause + "): " + card.Clip(a.Summary(), 200)
	record, row, err := ledger.WholeRecord(a, ledger.Change{Kind: kind, Summary: summary})
	if err != nil {
		return err
	}
	if err := s.Into.Append(&zeus.Entry{Record: record}); err != nil {
		return err
	}
	row.First, row.Record = s.Into.Threads[a.ID][0], s.Into.Threads[a.ID][1]
	return s.insert(row)
}

func keyName(requester, key string) string { return requester + "\n" + key }

// uniqueNames are the review ids and the key of a row, which no other may have.
func uniqueNames(r *ledger.Row) []string {
	names := strings.Fields(r.Reviews)
	if r.Key != "" {
		names = append(names, keyName(r.Requester, r.Key))
	}
	return names
}

func (s *salvage) insert(row *ledger.Row) error {
	for _, name := range uniqueNames(row) {
		s.taken[name] = true
	}
	return row.Insert(s.Into.Tx)
}
