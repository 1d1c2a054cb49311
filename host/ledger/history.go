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

// Since calls visit, in order, for up to a page of the records in [from, to)
// that are notices, with a nil action, or are about an owner's actions in a
// channel. It returns where the next page starts.
func (l *Ledger) Since(from, to int64, owner, channel string, visit func(*zeus.Record, *action.Action)) (int64, error) {
	const limit = 128
	records, full, err := l.records(limit, `SELECT `+zeus.Columns+` FROM log LEFT JOIN actions ON actions.id = log.subject
		WHERE n >= ? AND n < ? AND payload IS NOT NULL AND (kind = 'notice' OR owner = ? AND channel = ?)
		ORDER BY n LIMIT ?`, from, to, owner, channel, limit)
	if err != nil {
		return from, err
	}
	for i := range records {
		var a *action.Action
		if records[i].Kind != zeus.KindNotice {
			if a, err = Decode(l.db, &records[i]); errors.Is(err, ErrPruned) {
				continue
			} else if err != nil {
				l.log.NoteBreak(err)
				return from, err
			}
		}
		visit(&records[i], a)
	}
	if full {
		return records[len(records)-1].Index + 1, nil
	}
	return to, nil
}

// Before returns up to limit records before index n, newest first, leaving out
// those about an action that sees refuses. next is zero at the start of the log.
func (l *Ledger) Before(n int64, limit int, sees func(*Row) bool) (visible []zeus.Record, next int64, err error) {
	records, _, err := l.records(limit, "SELECT "+zeus.Columns+" FROM log WHERE n < ? ORDER BY n DESC LIMIT ?", n, limit)
	if err != nil {
		return nil, 0, err
	}
	for _, record := range records {
		next = record.Index
		if len(record.Seal) > 0 {
			var row Row
			if err := row.scan(l.db.QueryRow("SELECT "+rowColumns+" FROM actions WHERE id = ?", record.Subject)); err != nil {
				return nil, 0, err
			}
			if !sees(&row) {
				continue
			}
		}
		visible = append(visible, record)
	}
	return visible, next, nil
}

// records reports as full a page that there may be more after.
func (l *Ledger) records(limit int, query string, args ...any) (records []zeus.Record, full bool, err error) {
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
	}, query, args...)
	return records, size > historyBytes || len(records) == limit, err
}
