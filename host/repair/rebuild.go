// Package repair replaces a home's store, after a break or from a backup. It
// copies the records that can be trusted into a new store, ends every open
// action, keeps revoked tokens revoked, and records what it did.
package repair

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// repairSubject is the setting that holds the latest Repair.
const repairSubject = "repair"

// rebuild makes the store that will replace a home's: the first Kept records of
// base, then what must not be forgotten of the home's own, then the Repair.
type rebuild struct {
	evidence.Repair
	home           home.Home
	base, later    store.Reader // nil if unreadable
	kind           zeus.Kind
	summary, cause string
	now            time.Time

	// revokeAll is set when the record of a revocation may have been lost.
	revokeAll bool
	// operator is the first operator's secret, if that is known to be live.
	operator string
}

// write makes the store at path, and returns its tree once that has passed an audit.
func (r *rebuild) write(ctx context.Context, path string) (tree tlog.Tree, err error) {
	if err := store.Create(path); err != nil {
		return tree, err
	}
	db, err := store.Open(path)
	if err != nil {
		return tree, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	err = db.Transact(func(tx *store.Tx) error { return r.fill(ctx, &builder{Tx: tx, Now: r.now}) })
	if err != nil {
		return tree, err
	}
	return ledger.Audit(ctx, db.DB)
}

func (r *rebuild) fill(ctx context.Context, b *builder) error {
	if err := b.Copy(ctx, r.base, r.Kept); err != nil {
		return err
	}
	actions, settings := r.readLater(ctx)
	if err := r.reconcileSettings(b, settings); err != nil {
		return err
	}
	salvage := salvage{Into: b, Base: r.base, Later: r.later, LaterRecords: actions, Cause: r.cause}
	if err := salvage.Run(ctx); err != nil {
		return err
	}
	r.Removed, r.Voided, r.Halted, r.Carried = b.Lost.Spans(), salvage.Voided, salvage.Halted, salvage.Carried
	value, err := json.Marshal(r.Repair)
	if err != nil {
		return err
	}
	return b.Put(repairSubject, r.kind, r.summary, value)
}

// readLater returns the home's latest record of each action, and of each
// setting unless that very record is among those kept.
func (r *rebuild) readLater(ctx context.Context) (actions map[string]int64, settings map[string]zeus.Record) {
	actions, settings = map[string]int64{}, map[string]zeus.Record{}
	if r.later == nil {
		return actions, settings
	}
	_ = zeus.Walk(ctx, r.later, func(record *zeus.Record, _ []byte) error { // as far as it can be read
		if len(record.Seal) > 0 {
			actions[record.Subject] = record.Index
		} else if record.Subject != "" {
			settings[record.Subject] = record.Clone()
		}
		return nil
	})
	for subject, record := range settings {
		if record.Index >= 0 && record.Index < r.Kept {
			if kept, _ := zeus.Read(r.base, record.Index); bytes.Equal(kept.Digest, record.Digest) { // whatever its payload
				delete(settings, subject)
			}
		}
	}
	return actions, settings
}

// readCurrent runs read on the home's store, or on nil if that cannot be opened.
func readCurrent(h home.Home, read func(store.Reader) error) error {
	opened := false
	err := evidence.Read(h, func(from store.Reader) error {
		opened = true
		return read(from)
	})
	if opened || errors.Is(err, store.ErrNewer) {
		return err
	}
	// A store that this user may not read is not a damaged one.
	file, err := os.Open(h.Database())
	if errors.Is(err, fs.ErrPermission) {
		return err
	} else if err == nil {
		_ = file.Close() // it wrote nothing
	}
	return read(nil)
}

// asideName names the folder for what a repair replaces.
func asideName(now time.Time) string {
	return home.ReplacedPrefix + now.UTC().Format("20060102-150405.000")
}

// moveAside moves a file of the home, if there is one, into the repair's folder.
func (r *rebuild) moveAside(name string) error {
	from, to := filepath.Join(r.home.Dir, name), filepath.Join(r.home.Dir, r.Folder, name)
	if _, err := os.Lstat(from); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// install puts the store at path in place. The checkpoint goes first, so that a
// crash at any point leaves a home that is either repaired or plainly broken.
func (r *rebuild) install(path string, tree tlog.Tree, keys *zeus.Keys) error {
	h, aside := r.home, home.Home{Dir: filepath.Join(r.home.Dir, r.Folder)}
	checkpoint, err := keys.Sign(tree)
	if err != nil {
		return err
	}
	for _, file := range []string{h.Checkpoint(), h.PublicKey(), h.SigningKey()} {
		data, err := os.ReadFile(file)
		if err != nil || file == h.SigningKey() && !r.NewKey {
			continue
		}
		if err := os.MkdirAll(aside.Dir, 0o700); err != nil {
			return err
		}
		if err := home.WriteFile(filepath.Join(aside.Dir, filepath.Base(file)), data); err != nil {
			return err
		}
	}
	if err := home.WriteFile(h.Checkpoint(), []byte(checkpoint.Note)); err != nil {
		return err
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := r.moveAside(filepath.Base(h.Database()) + suffix); err != nil {
			return err
		}
	}
	if err := keys.Save(h); err != nil { // which also makes the moves durable
		return err
	}
	if err := os.Rename(path, h.Database()); err != nil {
		return err
	}
	return home.SyncDir(h.Dir)
}
