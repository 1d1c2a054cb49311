// Package zeus keeps the evidence: an append-only Merkle log with signed
// checkpoints. Every change to an action, a token or a setting is a record of this log.
package zeus

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strconv"

	"github.com/ancientos/ancient/host/store"
)

// Kind says what a record is about. Those of actions are in package action.
type Kind string

// The kinds that are not about an action's state.
const (
	KindStart   Kind = "start"
	KindStop    Kind = "stop"
	KindConfig  Kind = "config"
	KindPolicy  Kind = "policy"
	KindToken   Kind = "token"
	KindRefusal Kind = "refusal"
	// KindNotice is also sent to every client.
	KindNotice Kind = "notice"
)

// None is the Prev of a subject's first record.
const None = -1

// Record is one entry of the log. The tree covers the payload through a salted
// digest, so the payload can be pruned, and not guessed afterwards.
type Record struct {
	Index int64 `json:"index"`
	// At is in Unix microseconds.
	At   int64 `json:"at"`
	Kind Kind  `json:"kind"`
	// Subject is an action's id or a setting's name; Prev, its previous record.
	Subject string `json:"subject,omitempty"`
	Prev    int64  `json:"prev"`
	// Seal is the digest of the index row that was written with the record.
	Seal   []byte `json:"seal,omitempty"`
	Digest []byte `json:"digest"`
	Salt   []byte `json:"salt,omitempty"`
	// Payload is a JSON object with at least a summary, or nil once pruned.
	Payload []byte `json:"payload,omitempty"`
}

// Columns are those of the log table that Scan reads.
const Columns = "log.n, log.at, log.kind, log.subject, log.prev, log.seal, log.digest, log.salt, log.payload"

// Scan fills r from a row that selects Columns, and then extra.
func (r *Record) Scan(row interface{ Scan(...any) error }, extra ...any) error {
	columns := []any{&r.Index, &r.At, (*string)(&r.Kind), &r.Subject, &r.Prev, &r.Seal, &r.Digest, &r.Salt, &r.Payload}
	return store.Unavailable(row.Scan(append(columns, extra...)...))
}

// Read returns record n, whose payload matches its digest.
func Read(from store.Reader, n int64) (r Record, err error) {
	if err = r.Scan(from.QueryRow("SELECT "+Columns+" FROM log WHERE n = ?", n)); err == nil {
		err = r.CheckPayload()
	}
	return r, err
}

// Leaf appends the one encoding of the record that the tree hashes.
func (r *Record) Leaf(b []byte) []byte {
	b = append(b, "ancient record 1\n"...)
	b = append(strconv.AppendInt(b, r.Index, 10), '\n')
	b = append(strconv.AppendInt(b, r.At, 10), '\n')
	b = append(strconv.AppendQuote(b, string(r.Kind)), '\n')
	b = append(strconv.AppendQuote(b, r.Subject), '\n')
	b = append(strconv.AppendInt(b, r.Prev, 10), '\n')
	b = append(hex.AppendEncode(b, r.Seal), '\n')
	return append(hex.AppendEncode(b, r.Digest), '\n')
}

// CheckPayload returns a *Break unless the payload is pruned or is the one recorded.
func (r *Record) CheckPayload() error {
	if r.Payload != nil && (len(r.Salt) != saltSize || !bytes.Equal(digest(r.Salt, r.Payload), r.Digest)) {
		return Breakf("the content of record %d was edited", r.Index)
	}
	return nil
}

// Summary returns the record's one-line account of itself.
func (r *Record) Summary() string {
	var payload struct{ Summary string }
	if json.Unmarshal(r.Payload, &payload) != nil {
		return "(pruned)"
	}
	return payload.Summary
}

const saltSize = 16

func digest(salt, payload []byte) []byte {
	h := sha256.New()
	h.Write(salt)
	h.Write(payload)
	return h.Sum(nil)
}
