package ledger

import (
	"context"
	"database/sql"
	"hash/maphash"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Audit checks the whole store: that the log is intact and extends each of the
// known trees, and that every action and review row is as the log left it. It
// returns the log's tree, or a *zeus.Break.
func Audit(ctx context.Context, db *sql.DB, known ...tlog.Tree) (tree tlog.Tree, err error) {
	err = store.Snapshot(db, func(from store.Reader) error {
		audited, err := AuditSnapshot(ctx, from, known...)
		if err == nil {
			tree = audited.Tree
		}
		return err
	})
	return tree, err
}

// AuditSnapshot is Audit on one view of the store, and returns all that it learned.
func AuditSnapshot(ctx context.Context, from store.Reader, known ...tlog.Tree) (*zeus.Audited, error) {
	// A trigger or a view could change what is written or read from now on.
	var added string
	err := from.QueryRow("SELECT coalesce(min(name), '') FROM sqlite_schema WHERE type IN ('trigger', 'view')").Scan(&added)
	if err != nil {
		return nil, store.Unavailable(err)
	} else if added != "" {
		return nil, zeus.Breakf("%q was added to the store's schema", added)
	}
	audited, err := zeus.Audit(ctx, from, known...)
	if err != nil {
		return nil, err
	}
	return audited, auditRows(ctx, from, audited)
}

func auditRows(ctx context.Context, from store.Reader, audited *zeus.Audited) error {
	// The two lists of reviews are compared by a sum of keyed hashes, which
	// takes no memory however long they are.
	seed := maphash.MakeSeed()
	var reviews uint64
	var actions int64

	var row Row
	var seal []byte
	var linked bool
	err := store.Each(from, func(found *sql.Rows) error {
		if err := row.scan(found, &seal, &linked); err != nil {
			return err
		}
		if !linked || !row.SealedBy(seal) || !audited.Latest(row.Record) {
			return disagrees(row.ID)
		}
		actions++
		for review := range strings.FieldsSeq(row.Reviews) {
			reviews += maphash.Comparable(seed, [2]string{review, row.ID})
		}
		return ctx.Err()
	}, `SELECT `+rowColumns+`, latest.seal, origin.subject IS actions.id AND origin.prev < 0 FROM actions
	    LEFT JOIN log latest ON latest.n = actions.record LEFT JOIN log origin ON origin.n = actions.first`)
	if err != nil {
		return err
	}
	if actions+audited.Settings != audited.Subjects {
		return zeus.Breakf("the log is about %d actions and settings, but the store has %d",
			audited.Subjects, actions+audited.Settings)
	}
	err = store.Each(from, func(found *sql.Rows) error {
		var pair [2]string
		err := found.Scan(&pair[0], &pair[1])
		reviews -= maphash.Comparable(seed, pair)
		return store.Unavailable(err)
	}, "SELECT id, action FROM reviews")
	if err == nil && reviews != 0 {
		return zeus.Breakf("the stored reviews disagree with the log")
	}
	return err
}

func disagrees(id string) error {
	return zeus.Breakf("the stored action %s disagrees with the log", id)
}
