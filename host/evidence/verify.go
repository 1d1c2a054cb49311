// Package evidence is what people do with a home's log: check it, back it up,
// hand parts of it to others, and replay those.
package evidence

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Report is the result of checking a home's log.
type Report struct {
	Intact  bool   `json:"intact"`
	Problem string `json:"problem,omitempty"`
	// The first Signed of the Records are covered by the home's checkpoint.
	Records int64  `json:"records"`
	Signed  int64  `json:"signed"`
	Pruned  int64  `json:"pruned"`
	Actions int64  `json:"actions"`
	Root    string `json:"root,omitempty"`
	// Kept is how many records the checkpoint that was kept elsewhere covers.
	Kept int64 `json:"kept,omitempty"`
	// Repairs are the accepted breaks and the restores in the log.
	Repairs []Line `json:"repairs,omitempty"`
}

// Line is a record as people read it.
type Line struct {
	Index   int64     `json:"index"`
	At      string    `json:"at"`
	Kind    zeus.Kind `json:"kind"`
	Subject string    `json:"subject,omitempty"`
	Summary string    `json:"summary"`
}

// LineOf returns the line of a record.
func LineOf(r *zeus.Record) Line {
	return Line{Index: r.Index, At: action.Time(r.At).String(), Kind: r.Kind, Subject: r.Subject, Summary: r.Summary()}
}

// Verify reads a home's whole store, beside a server or not, and changes nothing.
// kept, unless it is empty, is a checkpoint that the log must extend. An error
// means that no verdict was reached.
func Verify(ctx context.Context, h home.Home, kept string) (report Report, err error) {
	if err := Require(h); err != nil {
		return Report{Problem: err.Error()}, nil
	}
	var foreign tlog.Tree
	if kept != "" {
		if foreign, err = OpenKept(h, kept); err != nil {
			return report, err
		}
	}
	err = readSigned(h, func(from store.Reader, checkpoint zeus.Checkpoint) error {
		report.Signed, report.Kept = checkpoint.N, foreign.N
		audited, err := audit(ctx, from, checkpoint)
		if err != nil {
			return err
		}
		if err := checkIndexes(from); err != nil {
			return err
		}
		report.Records, report.Root = audited.N, audited.Hash.String()
		report.Pruned, report.Actions = audited.Pruned.Len(), audited.Subjects-audited.Settings
		for _, record := range audited.Repairs {
			report.Repairs = append(report.Repairs, LineOf(&record))
		}
		if kept == "" {
			return nil
		}
		return zeus.Extends(from, audited.N, foreign)
	})
	if found, ok := errors.AsType[*zeus.Break](err); ok {
		report.Problem, err = found.Problem, nil
	} else if errors.Is(err, store.ErrUnavailable) && ctx.Err() == nil {
		report.Problem, err = fmt.Sprintf("it cannot be read whole (%v)", err), nil
	} else {
		report.Intact = err == nil
	}
	return report, err
}

// Exists reports whether a home has ever had a log.
func Exists(h home.Home) bool {
	for _, path := range []string{h.Database(), h.Checkpoint(), h.PublicKey()} {
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			return true
		}
	}
	return false
}

// Require refuses a home that has never had a log.
func Require(h home.Home) error {
	if Exists(h) {
		return nil
	}
	return errors.New(h.Dir + " holds no evidence: `ancient serve` has never run there")
}

// OpenKept verifies a checkpoint that was kept elsewhere.
func OpenKept(h home.Home, text string) (tlog.Tree, error) {
	key, err := zeus.ReadVerifier(h.PublicKey())
	if err != nil {
		return tlog.Tree{}, err
	}
	checkpoint, err := zeus.OpenCheckpoint(text, key)
	if err != nil {
		return tlog.Tree{}, errors.New("the checkpoint that was given is not one that this home's key signed")
	}
	return checkpoint.Tree, nil
}

// readSigned runs read on one view of the store. The checkpoint is read first,
// so that beside a server the view is never the older of the two.
func readSigned(h home.Home, read func(store.Reader, zeus.Checkpoint) error) error {
	checkpoint, err := ReadCheckpoint(h)
	return Read(h, func(from store.Reader) error {
		if err != nil {
			return err
		}
		return read(from, checkpoint)
	})
}

// ReadCheckpoint returns the home's checkpoint, verified with its public key.
func ReadCheckpoint(h home.Home) (zeus.Checkpoint, error) {
	key, err := zeus.ReadVerifier(h.PublicKey())
	if err != nil {
		return zeus.Checkpoint{}, zeus.Breakf("%v", err)
	}
	return zeus.ReadCheckpoint(h, key)
}

// Read runs read on one view of a home's store, which it cannot change.
func Read(h home.Home, read func(store.Reader) error) error {
	if info, err := os.Stat(h.Database()); errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
		return zeus.Breakf("%s is missing or empty", h.Database())
	}
	db, err := store.OpenReadOnly(h.Database())
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }() // it wrote nothing
	return store.Snapshot(db, read)
}

func audit(ctx context.Context, from store.Reader, checkpoint zeus.Checkpoint) (*zeus.Audited, error) {
	audited, err := ledger.AuditSnapshot(ctx, from, checkpoint.Tree)
	if err != nil {
		return nil, err
	}
	if audited.N == 0 {
		return nil, zeus.Breakf("it has no records")
	}
	return audited, zeus.CheckTail(from, checkpoint.N, audited.N)
}

// checkIndexes finds damage that hides an action from a lookup, though not from the audit.
func checkIndexes(from store.Reader) error {
	var verdict string
	if err := from.QueryRow("PRAGMA integrity_check(actions)").Scan(&verdict); err != nil || verdict == "ok" {
		return store.Unavailable(err)
	}
	return zeus.Breakf("the store's indexes are damaged (%s)", verdict)
}
