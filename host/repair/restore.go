package repair

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// inHome gives the names that files have in a home.
var inHome home.Home

// Restoration is a backup that has been unpacked beside a home's files, and found intact.
type Restoration struct {
	// Own says that the backup is of this very home. Otherwise InUse says that
	// the home has actions of its own.
	Own, InUse bool
	// Close removes what was unpacked.
	Close func()

	home, backup home.Home
	keys         *zeus.Keys
	files        []evidence.Unpacked // all but the log and its keys
	records      int64
}

// Restored is what a restore did.
type Restored struct {
	evidence.Repair
	// Left are the files that were not restored, and differ from the home's or are missing there.
	Left []string `json:"left,omitempty"`
	// Blind says that the home could not tell what was revoked after the backup.
	Blind bool `json:"blind,omitempty"`
}

// Unpack readies a backup for a home, and changes nothing of that home.
func Unpack(ctx context.Context, h home.Home, file string) (*Restoration, error) {
	r := &Restoration{home: h}
	var err error
	if r.backup.Dir, r.Close, err = h.Scratch(); err != nil {
		return nil, err
	}
	if r.files, err = evidence.UnpackBackup(ctx, file, r.backup); err != nil {
		r.Close()
		return nil, err
	}
	if err := r.check(ctx); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s cannot be restored: %w", file, err)
	}
	return r, nil
}

func (r *Restoration) check(ctx context.Context) error {
	db, err := store.Open(r.backup.Database()) // which brings an older format up to date
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	report, err := evidence.Verify(ctx, r.backup, "")
	if err != nil {
		return err
	} else if !report.Intact {
		return errors.New("its evidence log is broken: " + report.Problem)
	}
	r.records = report.Records
	if r.keys, err = zeus.SoundKeys(r.backup); err != nil {
		return err
	}
	r.recognize()
	return nil
}

// recognize tells the backup's own home by its key or by its first record.
func (r *Restoration) recognize() {
	origin := func(h home.Home) (digest []byte, inUse bool) {
		_ = evidence.Read(h, func(from store.Reader) error { // a store that cannot be read tells nothing
			return from.QueryRow("SELECT digest, EXISTS (SELECT 1 FROM actions) FROM log WHERE n = 0").Scan(&digest, &inUse)
		})
		return digest, inUse
	}
	theirs, _ := origin(r.backup)
	ours, inUse := origin(r.home)
	r.Own = bytes.Equal(ours, theirs) || r.alike(inHome.PublicKey()) || r.alike(inHome.SigningKey())
	r.InUse = inUse && !r.Own
}

// alike reports whether a file is the same in the home and in the backup.
func (r *Restoration) alike(name string) bool {
	ours, err := os.ReadFile(filepath.Join(r.home.Dir, name))
	theirs, theirErr := os.ReadFile(filepath.Join(r.backup.Dir, name))
	return err == nil && theirErr == nil && bytes.Equal(ours, theirs)
}

// Restore puts the backup's log in place, with no action open, and without the
// tokens and grants that the home has since revoked. What it replaces stays in
// a folder of the home, which the caller has to itself.
func (r *Restoration) Restore(ctx context.Context, now time.Time) (restored Restored, err error) {
	b := &rebuild{
		Repair: evidence.Repair{Kept: r.records, Had: r.records, Proved: true, Folder: asideName(now), NewKey: !r.alike(inHome.SigningKey())},
		home:   r.home, kind: zeus.KindRestore, now: now, cause: "a backup was restored",
	}
	restored.Blind = true
	if r.Own {
		report, err := evidence.Verify(ctx, r.home, "")
		if err != nil {
			return restored, err
		}
		if signed, err := evidence.ReadCheckpoint(r.home); err == nil {
			b.Checkpoint, b.Had = signed.Note, max(b.Had, signed.N)
		}
		b.operator, b.Problem, restored.Blind = operatorSecret(r.home), report.Problem,
			!report.Intact || slices.ContainsFunc(report.Repairs, func(l evidence.Line) bool { return l.Kind == zeus.KindBreak })
	}
	path := filepath.Join(r.backup.Dir, ".new-store")
	var tree tlog.Tree
	err = evidence.Read(r.backup, func(base store.Reader) error {
		last, err := zeus.Read(base, r.records-1)
		if err != nil {
			return err
		}
		b.base, b.summary = base, fmt.Sprintf("A backup of %d records, the last from %s, was restored", r.records, action.Time(last.At))
		return readCurrent(r.home, func(current store.Reader) (err error) {
			if r.Own {
				b.later = current
			}
			tree, err = b.write(ctx, path)
			return err
		})
	})
	if err == nil {
		restored.Left, err = r.placeFiles(b)
	}
	if err == nil {
		err = b.install(path, tree, r.keys)
	}
	restored.Repair = b.Repair
	return restored, err
}
