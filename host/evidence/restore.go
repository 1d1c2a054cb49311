package evidence

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Restoration is a backup that has been unpacked beside a home's files, and found intact.
type Restoration struct {
	// Own says that the backup is of this very home. Otherwise InUse says that
	// the home has actions of its own.
	Own, InUse bool
	// Close removes what was unpacked.
	Close func()

	home, backup home.Home
	keys         *zeus.Keys
	files        []string // all but the log and its keys
	records      int64
}

// Restored is what a restore did.
type Restored struct {
	Repair
	// Left are the files of the backup that the home has otherwise, or no longer has.
	Left []string `json:"left,omitempty"`
	// Blind says that the home could not tell what was revoked after the backup.
	Blind bool `json:"blind,omitempty"`
}

// Unpack readies a backup for a home, and changes nothing of that home.
func Unpack(ctx context.Context, h home.Home, file string) (*Restoration, error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is not a backup, or is cut short", file)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }() // it wrote nothing
	if archive.Comment != backupMark {
		return nil, fmt.Errorf("%s is not a backup that this release of Ancient can read", file)
	}
	r := &Restoration{home: h}
	if r.backup.Dir, r.Close, err = scratch(h); err != nil {
		return nil, err
	}
	if err := r.unpack(ctx, &archive.Reader); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s cannot be restored: %w", file, err)
	}
	return r, nil
}

func (r *Restoration) unpack(ctx context.Context, archive *zip.Reader) error {
	log := []string{inHome.Database(), inHome.Checkpoint(), inHome.SigningKey(), inHome.PublicKey()}
	for _, entry := range archive.File {
		if top, _, _ := strings.Cut(entry.Name, "/"); !fs.ValidPath(entry.Name) || !filepath.IsLocal(entry.Name) || ofThisRun(top) {
			return fmt.Errorf("it holds %q, which no backup does", entry.Name)
		}
		if err := errors.Join(ctx.Err(), extract(entry, filepath.Join(r.backup.Dir, entry.Name))); err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
		if !slices.Contains(log, entry.Name) {
			r.files = append(r.files, entry.Name)
		}
	}
	db, err := store.Open(r.backup.Database()) // which brings an older format up to date
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	report, err := Verify(ctx, r.backup, "")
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

func extract(entry *zip.File, path string) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // Copy has checked the sum
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, entry.Mode()&0o100|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// recognize tells the backup's own home by its key or by its first record.
func (r *Restoration) recognize() {
	origin := func(h home.Home) (digest []byte, inUse bool) {
		_ = Read(h, func(from store.Reader) error { // a store that cannot be read tells nothing
			return from.QueryRow("SELECT digest, EXISTS (SELECT 1 FROM actions) FROM log WHERE n = 0").Scan(&digest, &inUse)
		})
		return digest, inUse
	}
	theirs, _ := origin(r.backup)
	ours, inUse := origin(r.home)
	r.Own = bytes.Equal(ours, theirs) || r.alike(inHome.PublicKey()) || r.alike(inHome.SigningKey())
	r.InUse = inUse && !r.Own
}

// alike reports whether the home has a file as the backup has it.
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
		Repair: Repair{Kept: r.records, Had: r.records, Proved: true, Folder: asideName(now), NewKey: !r.alike(inHome.SigningKey())},
		home:   r.home, kind: zeus.KindRestore, now: now, cause: "a backup was restored",
	}
	restored.Blind = true
	if r.Own {
		report, err := Verify(ctx, r.home, "")
		if err != nil {
			return restored, err
		}
		if signed, err := readCheckpoint(r.home); err == nil {
			b.Checkpoint, b.Had = signed.Note, max(b.Had, signed.N)
		}
		b.operator, b.Problem, restored.Blind = operatorSecret(r.home), report.Problem,
			!report.Intact || slices.ContainsFunc(report.Repairs, func(l Line) bool { return l.Kind == zeus.KindBreak })
	}
	path := filepath.Join(r.backup.Dir, ".new-store")
	var tree tlog.Tree
	err = Read(r.backup, func(base store.Reader) error {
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

func (r *Restoration) has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.home.Dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// placeFiles gives another home all of the backup's files. Its own home gets
// only those that it lacks, since an older configuration could bring back a
// power that was taken away; and no plugin or workspace file that was deleted.
func (r *Restoration) placeFiles(b *rebuild) (left []string, err error) {
	for _, name := range r.files {
		top, _, _ := strings.Cut(name, "/")
		if r.Own && (top == inHome.Workspace() || top == inHome.Plugins() || r.has(name)) {
			if (top == inHome.Plugins() || name == inHome.Config()) && !r.alike(name) {
				left = append(left, name)
			}
			continue
		}
		to := filepath.Join(r.home.Dir, name)
		if err := errors.Join(b.moveAside(name), os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
			return left, err
		}
		if err := os.Rename(filepath.Join(r.backup.Dir, name), to); err != nil {
			return left, err
		}
	}
	return left, nil
}
