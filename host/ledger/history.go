package ledger

import (
	"database/sql"
	"errors"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// A page of history stops at this many bytes, so that large plans cannot fill memory.
const historyBytes = 4 << 20

// Catching up does not read an ended action whose last record, or whose first
// with its plan, is larger than this. It tells only how the action ended.
const bulkyResult, bulkyPlan = 16 << 10, 256 << 10

// missed selects the records to catch up on. SQLite finds a blob's length without reading it.
const missed = `SELECT n, bulky FROM (
		SELECT log.n, log.kind, actions.record, actions.outcome <> '' AND (length(latest.payload) > ?5 OR length(origin.payload) > ?6) IS 1 AS bulky
		FROM log LEFT JOIN actions ON actions.id = log.subject
		LEFT JOIN log latest ON latest.n = actions.record LEFT JOIN log origin ON origin.n = actions.first
		WHERE log.n >= ?1 AND log.n < ?2 AND length(log.payload) IS NOT NULL AND (log.kind = 'notice' OR owner = ?3 AND channel = ?4))
	WHERE n IS record OR kind <> 'advanced' AND bulky IS NOT 1 ORDER BY n LIMIT 128`

// Since calls visit, in order, for up to a page of the records in [from, to)
// that are notices, with a nil action, or are about an owner's actions in a
// channel. It returns where the next page starts. No action has what a read returned.
func (l *Ledger) Since(from, to int64, owner, channel string, visit func(*zeus.Record, *action.Action)) (int64, error) {
	type found struct {
		n     int64
		bulky sql.NullBool
	}
	var page []found
	err := store.Each(l.db, func(row *sql.Rows) error {
		var f found
		err := row.Scan(&f.n, &f.bulky)
		page = append(page, f)
		return store.Unavailable(err)
	}, missed, from, to, owner, channel, bulkyResult, bulkyPlan)
	if err != nil || len(page) == 0 {
		return to, err
	}
	size := 0
	for _, f := range page {
		read := l.missedRecord
		if f.bulky.Bool {
			read = l.missedEnd
		}
		record, a, err := read(f.n)
		if from = f.n + 1; errors.Is(err, ErrPruned) {
			continue
		} else if l.log.NoteBreak(err); err != nil {
			return f.n, err
		}
		if visit(&record, a); a != nil {
			size += a.Size
		}
		if size > historyBytes {
			break
		}
	}
	return from, nil
}

func (l *Ledger) missedRecord(n int64) (record zeus.Record, a *action.Action, err error) {
	if record, err = zeus.Read(l.db, n); err != nil || record.Kind == zeus.KindNotice {
		return record, nil, err
	}
	if a, err = Decode(l.db, &record); err != nil {
		return record, nil, err
	}
	for i := range min(len(a.Steps), len(a.Plan.Steps)) { // format 1 recorded what reads returned
		if a.Plan.Steps[i].ReadOnly {
			if a.Steps[i].Reported = ""; i == len(a.Steps)-1 {
				a.Result = ""
			}
		}
	}
	return record, a, nil
}

// missedEnd returns the last record of an action without its payload, and the action as its row has it.
func (l *Ledger) missedEnd(n int64) (record zeus.Record, a *action.Action, err error) {
	var row Row
	found := l.db.QueryRow("SELECT "+rowColumns+", seal FROM log JOIN actions ON actions.id = log.subject WHERE n = ?", n)
	if err := row.scan(found, &record.Seal); err != nil {
		return record, nil, err
	}
	if !row.SealedBy(record.Seal) {
		return record, nil, disagrees(row.ID)
	}
	record.Index, record.Kind, record.Subject = n, Ended, row.ID
	if a, err = readPruned(l.db, &row); err == nil {
		a.Detail = "Ask for its status to see the details."
	}
	return record, a, err
}

// Before returns up to limit records before index n, newest first, leaving out
// those about an action that sees refuses. next is zero at the start of the log.
func (l *Ledger) Before(n int64, limit int, sees func(*Row) bool) (visible []zeus.Record, next int64, err error) {
	records, err := l.recordsBefore(n, limit)
	if err != nil {
		return nil, 0, err
	}
	for _, record := range records {
		next = record.Index
		if len(record.Seal) > 0 {
			row, err := ReadRow(l.db, record.Subject)
			if err != nil {
				return nil, 0, err
			}
			if !sees(row) {
				continue
			}
		}
		visible = append(visible, record)
	}
	return visible, next, nil
}

func (l *Ledger) recordsBefore(n int64, limit int) (records []zeus.Record, err error) {
	size := 0
	err = store.Each(l.db, func(row *sql.Rows) error {
		var record zeus.Record
		if err := record.Scan(row); err != nil {
			return err
		}
		records = append(records, record)
		if size += len(record.Payload); size > historyBytes {
			return row.Close()
		}
		return nil
	}, "SELECT "+zeus.Columns+" FROM log WHERE n < ? ORDER BY n DESC LIMIT ?", n, limit)
	return records, err
}
