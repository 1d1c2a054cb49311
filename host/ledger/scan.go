package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Outline is an action's row and plan, checked against the log.
type Outline struct {
	Row
	// Plan is the one that was requested. It is nil once pruned.
	Plan *action.Plan
	// Latest is the action's state. It is left out for a completed action, as
	// most are, because the row says enough.
	Latest *action.Action
}

// Size returns the number of records in the log.
func (l *Ledger) Size() int64 { return l.log.Size() }

const outlines = `SELECT ` + rowColumns + `, latest.seal,
		origin.digest, origin.salt, origin.payload, latest.digest, latest.salt,
		CASE WHEN state <> 'completed' OR origin.payload IS NULL THEN latest.payload END
	FROM log latest LEFT JOIN actions ON actions.id = latest.subject LEFT JOIN log origin ON origin.n = actions.first `

// Outlines visits the actions whose latest record is from or a later one, in the
// order of those records. An action that wanted refuses is not decoded.
func (l *Ledger) Outlines(ctx context.Context, from int64, wanted func(*Row) bool, visit func(*Outline)) error {
	// Starting from the log shows a row that was deleted. For the whole log that
	// takes four times the lookups, and the audit has shown it already.
	where := "WHERE latest.n >= ?1 AND latest.seal <> x'' AND coalesce(actions.record, 0) <= latest.n"
	if from == 0 {
		where = "WHERE latest.n IN (SELECT record FROM actions WHERE record >= ?1)"
	}
	err := store.Each(l.db, func(found *sql.Rows) error {
		var o Outline
		var origin, latest zeus.Record
		err := o.scan(found, (*sql.RawBytes)(&latest.Seal),
			(*sql.RawBytes)(&origin.Digest), (*sql.RawBytes)(&origin.Salt), (*sql.RawBytes)(&origin.Payload),
			(*sql.RawBytes)(&latest.Digest), (*sql.RawBytes)(&latest.Salt), (*sql.RawBytes)(&latest.Payload))
		if err != nil || !bytes.Equal(latest.Seal, o.seal()) {
			return zeus.Breakf("a stored action disagrees with the log")
		}
		if !wanted(&o.Row) {
			return nil
		}
		origin.Index, latest.Index = o.First, o.Record
		if err := o.decode(&origin, &latest); err != nil {
			return err
		}
		visit(&o)
		return ctx.Err()
	}, outlines+where+" ORDER BY latest.n", from)
	l.log.NoteBreak(err)
	return err
}

func (o *Outline) decode(origin, latest *zeus.Record) error {
	if err := errors.Join(origin.CheckPayload(), latest.CheckPayload()); err != nil {
		return err
	}
	var first struct{ Plan *action.Plan }
	var last struct {
		Plan   *action.Plan
		Action *action.Action
	}
	if origin.Payload != nil && json.Unmarshal(origin.Payload, &first) != nil ||
		latest.Payload != nil && json.Unmarshal(latest.Payload, &last) != nil {
		return disagrees(o.ID)
	}
	if o.Plan, o.Latest = first.Plan, last.Action; last.Plan != nil {
		o.Plan = last.Plan
	}
	if o.Latest != nil && o.Latest.Pruned {
		o.Plan = nil
	}
	return nil
}

// DecidedAt returns when the action's latest decision was recorded, or zero.
func (l *Ledger) DecidedAt(a *action.Action) (at action.Time, err error) {
	err = l.db.QueryRow(`WITH RECURSIVE chain(at, kind, prev) AS (
			SELECT at, kind, prev FROM log WHERE n = ?1
			UNION ALL SELECT log.at, log.kind, log.prev FROM chain JOIN log ON log.n = chain.prev AND log.prev < log.n WHERE chain.kind <> ?2)
		SELECT coalesce(max(at), 0) FROM chain WHERE kind = ?2`, a.Record, string(Decided)).Scan((*int64)(&at))
	return at, store.Unavailable(err)
}
