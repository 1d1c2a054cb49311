package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// ErrPruned means that a record's payload, or that of its plan, is gone.
var ErrPruned = errors.New("the record's content was pruned")

// Pruned is how much a prune removed.
type Pruned struct {
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
}

// An action goes whole, once it has ended; a setting, once it has been replaced.
// Policies stay, since any later action may have been routed by one.
const prunable = `SELECT log.n, length(log.payload) FROM log
	LEFT JOIN actions ON actions.id = log.subject LEFT JOIN log latest ON latest.n = actions.record
	WHERE log.payload IS NOT NULL AND log.kind NOT IN (?2, ?3, ?4, ?5) AND CASE
		WHEN log.seal <> x'' THEN actions.outcome <> '' AND latest.at < ?1
		ELSE log.at < ?1 AND log.n NOT IN (SELECT record FROM settings) END`

// Prune removes old payloads, in the transaction of the record that accounts
// for them, and then rewrites the file without their bytes.
func (l *Ledger) Prune(before time.Time, dryRun bool) (pruned Pruned, err error) {
	var records zeus.Set
	err = store.Each(l.db, func(row *sql.Rows) error {
		var n, size int64
		if err := row.Scan(&n, &size); err != nil {
			return store.Unavailable(err)
		}
		records.Add(n)
		pruned.Records, pruned.Bytes = pruned.Records+1, pruned.Bytes+size
		return nil
	}, prunable, before.UnixMicro(), zeus.KindPolicy, zeus.KindPrune, zeus.KindBreak, zeus.KindRestore)
	if err != nil || dryRun {
		return pruned, err
	}
	if pruned.Records > 0 {
		summary := fmt.Sprintf("The content of %d records from before %s was pruned", pruned.Records, before.UTC().Format(time.RFC3339))
		if err := l.remove(records.Spans(), summary); err != nil {
			return pruned, err
		}
	}
	// Even with nothing to remove, since the last prune may have stopped here.
	if err := l.db.Compact(); err != nil {
		return pruned, fmt.Errorf("the content was removed, but its bytes may still be in the file: prune again (%w)", err)
	}
	return pruned, nil
}

func (l *Ledger) remove(spans []zeus.Span, summary string) error {
	value, err := json.Marshal(zeus.Removal{Removed: spans})
	if err != nil {
		return err
	}
	payload, err := json.Marshal(zeus.Note{Summary: summary, Value: value})
	if err != nil {
		return err
	}
	defer l.cache.Purge()
	return l.log.Append(&zeus.Entry{
		Record: zeus.Record{Kind: zeus.KindPrune, Prev: zeus.None, Payload: payload},
		Write: func(tx *store.Tx, _ *zeus.Record) error {
			for _, span := range spans {
				if err := tx.Exec("UPDATE log SET salt = NULL, payload = NULL WHERE n BETWEEN ? AND ?", span[0], span[1]); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

// readPruned returns an ended action whose payloads are gone, from its sealed row.
func readPruned(from store.Reader, row *Row) (*action.Action, error) {
	if row.Outcome == "" {
		return nil, zeus.Breakf("the content of the open action %s was removed", row.ID)
	}
	chain, err := zeus.Chain(from, row.Record)
	if err != nil {
		return nil, err
	}
	a := row.remains()
	a.Revision, a.Created = int64(len(chain)), action.Time(chain[0].At)
	return a, nil
}

// remains is all that the row tells of its action.
func (r *Row) remains() *action.Action {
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
