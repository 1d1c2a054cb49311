package ledger

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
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

// Prune records which old payloads it will remove, removes them, and rewrites
// the file without their bytes. room is how many bytes the disk has free.
func (l *Ledger) Prune(before time.Time, dryRun bool, room int64) (pruned Pruned, err error) {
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
		if err := l.account(records.Spans(), summary); err != nil {
			return pruned, err
		}
		if err := l.remove(records, room); err != nil {
			return pruned, fmt.Errorf("only some of the content was removed: prune again (%w)", err)
		}
	}
	// Even with nothing to remove, since the last prune may have stopped here.
	if err := l.db.Compact(); err != nil {
		return pruned, fmt.Errorf("the content was removed, and new records reuse its room, but the file could not be rewritten, so its bytes may still be there: prune again when the disk has more room (%w)", err)
	}
	return pruned, nil
}

func (l *Ledger) account(spans []zeus.Span, summary string) error {
	value, err := json.Marshal(zeus.Removal{Removed: spans})
	if err != nil {
		return err
	}
	payload, err := json.Marshal(zeus.Note{Summary: summary, Value: value})
	if err != nil {
		return err
	}
	return l.log.Append(&zeus.Entry{Record: zeus.Record{Kind: zeus.KindPrune, Prev: zeus.None, Payload: payload}})
}

// remove works in batches whose WAL fits the disk. It goes oldest first, so an
// action loses its plan, and reads as pruned, before it loses anything else.
func (l *Ledger) remove(records zeus.Set, room int64) error {
	const roomPerRecord, fewest, most = 16 << 10, 32, 20_000
	defer l.cache.Purge()
	for batch := range slices.Chunk(slices.Collect(records.All), int(min(max(room/roomPerRecord, fewest), most))) {
		if room < most*roomPerRecord {
			_ = l.db.EmptyWAL() // the batch may fit even so
		}
		err := l.db.Transact(func(tx *store.Tx) error {
			for _, n := range batch {
				if err := tx.Exec("UPDATE log SET salt = NULL, payload = NULL WHERE n = ?", n); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// readPruned returns an ended action whose payloads are gone, from its sealed row.
func readPruned(from store.Reader, row *Row) (*action.Action, error) {
	if row.Outcome == "" {
		return nil, zeus.Breakf("the content of the open action %s was removed", row.ID)
	}
	a := row.Remains()
	err := from.QueryRow(`WITH RECURSIVE chain(at, prev) AS (SELECT at, prev FROM log WHERE n = ?
		UNION ALL SELECT log.at, log.prev FROM chain JOIN log ON log.n = chain.prev AND log.prev < log.n)
		SELECT count(*), min(at) FROM chain`, row.Record).Scan(&a.Revision, (*int64)(&a.Created))
	if err != nil {
		return nil, store.Unavailable(err)
	}
	return a, nil
}
