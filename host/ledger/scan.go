package ledger

import (
	"context"
	"database/sql"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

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

const outlineColumns = rowColumns + `, latest.seal, origin.digest, origin.salt, origin.payload, latest.digest, latest.salt,
	CASE WHEN state <> 'completed' OR origin.payload IS NULL THEN latest.payload END`

// Starting from the log shows a row that was deleted. For the whole log that is
// several times slower, and the audit has shown it already.
const (
	laterOutlines = `SELECT ` + outlineColumns + ` FROM log latest
		LEFT JOIN actions ON actions.id = latest.subject LEFT JOIN log origin ON origin.n = actions.first
		WHERE latest.n >= ? AND latest.seal <> x'' AND coalesce(actions.record, 0) <= latest.n ORDER BY latest.n`
	allOutlines = `SELECT ` + outlineColumns + ` FROM (SELECT first, record FROM actions WHERE record >= ? ORDER BY record LIMIT -1) sorted
		CROSS JOIN actions ON actions.first = sorted.first
		LEFT JOIN log latest ON latest.n = actions.record LEFT JOIN log origin ON origin.n = actions.first ORDER BY sorted.record`
)

// decodeFast takes half the time of encoding/json. Building the history index is mostly decoding.
func decodeFast(payload []byte, into any) error {
	return json.Unmarshal(payload, into, jsonv1.FormatDurationAsNano(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// Outlines visits the actions whose latest record is from or a later one, in the
// order of those records. An action that wanted refuses is not decoded.
func (l *Ledger) Outlines(ctx context.Context, from int64, wanted func(*Row) bool, visit func(*Outline)) error {
	query := laterOutlines
	if from == 0 {
		query = allOutlines
	}
	err := store.Each(l.db, func(found *sql.Rows) error {
		var o Outline
		var origin, latest zeus.Record
		err := o.scan(found, (*sql.RawBytes)(&latest.Seal),
			(*sql.RawBytes)(&origin.Digest), (*sql.RawBytes)(&origin.Salt), (*sql.RawBytes)(&origin.Payload),
			(*sql.RawBytes)(&latest.Digest), (*sql.RawBytes)(&latest.Salt), (*sql.RawBytes)(&latest.Payload))
		if err != nil || !o.SealedBy(latest.Seal) {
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
	}, query, from)
	l.log.NoteBreak(err)
	return err
}

func (o *Outline) decode(origin, latest *zeus.Record) error {
	if err := errors.Join(origin.CheckPayload(), latest.CheckPayload()); err != nil {
		return err
	}
	var first struct {
		Plan *action.Plan `json:"plan"`
	}
	var last struct {
		Plan   *action.Plan   `json:"plan"`
		Action *action.Action `json:"action"`
	}
	if origin.Payload != nil && decodeFast(origin.Payload, &first) != nil ||
		latest.Payload != nil && decodeFast(latest.Payload, &last) != nil {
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
