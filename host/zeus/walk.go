package zeus

import (
	"bytes"
	"context"
	"database/sql"

	"github.com/ancientos/ancient/host/store"
)

// Walk calls visit for each stored record in order, with the hashes stored beside
// it. It checks nothing. The record and its bytes last only for the call.
func Walk(ctx context.Context, from store.Reader, visit func(r *Record, hashes []byte) error) error {
	var r Record
	var hashes sql.RawBytes
	// Raw bytes spare a copy of every payload.
	columns := []any{
		&r.Index, &r.At, (*string)(&r.Kind), &r.Subject, &r.Prev,
		(*sql.RawBytes)(&r.Seal), (*sql.RawBytes)(&r.Digest), (*sql.RawBytes)(&r.Salt), (*sql.RawBytes)(&r.Payload), &hashes,
	}
	return store.Each(from, func(row *sql.Rows) error {
		if err := row.Scan(columns...); err != nil {
			return store.Unavailable(err)
		}
		if err := visit(&r, hashes); err != nil {
			return err
		}
		return ctx.Err()
	}, "SELECT "+Columns+", hashes FROM log ORDER BY n")
}

// Clone returns a copy that shares no bytes with r.
func (r *Record) Clone() Record {
	c := *r
	c.Seal, c.Digest, c.Salt, c.Payload = bytes.Clone(r.Seal), bytes.Clone(r.Digest), bytes.Clone(r.Salt), bytes.Clone(r.Payload)
	return c
}
