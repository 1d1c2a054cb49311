package zeus

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/store"
)

// Break is a way in which the store disagrees with what was recorded.
type Break struct{ Problem string }

// Breakf returns a *Break.
func Breakf(format string, args ...any) error { return &Break{fmt.Sprintf(format, args...)} }

func (b *Break) Error() string { return "the evidence log is broken: " + b.Problem }

// Audited is a log that has been read whole and found intact.
type Audited struct {
	tlog.Tree
	// Subjects is how many different subjects the log has, Settings how many of
	// them the settings table points to.
	Subjects, Settings int64
	// Pruned are the records without a payload.
	Pruned Set
	// Repairs are the records of accepted breaks and of restores.
	Repairs []Record

	superseded, accounted Set
}

// Latest reports whether record n is the last about its subject.
func (a *Audited) Latest(n int64) bool { return n >= 0 && !a.superseded.Has(n) }

// Audit reads every record, recomputes the tree, and checks that it extends each
// of the known trees and that the settings table agrees with it.
func Audit(ctx context.Context, from store.Reader, known ...tlog.Tree) (*Audited, error) {
	var (
		audited      Audited
		frontier     Frontier
		leaf, hashes []byte
	)
	err := Walk(ctx, from, func(record *Record, stored []byte) error {
		if record.Index != frontier.size {
			return Breakf("record %d was removed", frontier.size)
		}
		leaf = record.Leaf(leaf[:0])
		if hashes = frontier.Add(leaf, hashes[:0]); !bytes.Equal(hashes, stored) || record.Prev >= record.Index {
			return Breakf("record %d was edited or moved", record.Index)
		}
		audited.note(record)
		return record.CheckPayload()
	})
	if err != nil {
		return nil, err
	}
	audited.Tree = frontier.Tree()
	for _, tree := range known {
		if err := Extends(from, frontier.size, tree); err != nil {
			return nil, err
		}
	}
	for n := range audited.Pruned.All {
		if !audited.accounted.Has(n) {
			return nil, Breakf("the content of record %d was removed", n)
		}
	}
	return &audited, audited.checkSettings(from)
}

func (a *Audited) note(r *Record) {
	if r.Prev >= 0 {
		a.superseded.Add(r.Prev)
	} else if r.Subject != "" {
		a.Subjects++
	}
	if r.Payload == nil {
		a.Pruned.Add(r.Index)
	}
	if r.Kind.Upkeep() {
		a.accounted.AddSpans(r.Removed())
		if r.Kind != KindPrune {
			a.Repairs = append(a.Repairs, r.Clone())
		}
	}
}

// Extends checks that the stored tree, of the given size, begins with tree.
func Extends(from store.Reader, size int64, tree tlog.Tree) error {
	if size < tree.N {
		return Breakf("it has %d records, but a checkpoint covers %d: it was truncated or rolled back", size, tree.N)
	}
	root, err := tlog.TreeHash(tree.N, Hashes(from))
	if err == nil && root != tree.Hash {
		return Breakf("its first %d records are not those that a checkpoint covers", tree.N)
	}
	return err
}

func (a *Audited) checkSettings(from store.Reader) error {
	return store.Each(from, func(row *sql.Rows) error {
		var subject string
		var record int64
		var agrees bool
		if err := row.Scan(&subject, &record, &agrees); err != nil {
			return store.Unavailable(err)
		}
		if !agrees || !a.Latest(record) {
			return Breakf("the stored setting %q disagrees with the log", subject)
		}
		a.Settings++
		return nil
	}, `SELECT s.subject, s.record, s.subject IS log.subject AND s.subject <> '' AND log.seal = x''
	    FROM settings s LEFT JOIN log ON log.n = s.record`)
}
