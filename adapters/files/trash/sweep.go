package trash

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Tend removes the temporary files of earlier processes and the items whose
// time is up, at once and then every hour, until ctx ends.
func Tend(ctx context.Context, dir string, report func(error)) {
	t := Open(dir, Settings{})
	for {
		if err := errors.Join(t.RemoveAbandoned(), t.Sweep(ctx, time.Now())); err != nil {
			report(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Hour):
		}
	}
}

// Sweep removes what was promised only until now.
func (t *Trash) Sweep(ctx context.Context, now time.Time) error {
	actions, err := t.actions()
	for _, action := range actions {
		if ctx.Err() != nil {
			break
		}
		err = errors.Join(err, t.sweepAction(action, now))
	}
	return err
}

func (t *Trash) sweepAction(action fs.DirEntry, now time.Time) error {
	info, err := action.Info()
	// No promise is shorter than a day, so a recent action's journal need not be read.
	if err != nil || now.Sub(info.ModTime()) < day {
		return err
	}
	entries, err := t.Journal(action.Name())
	if err != nil {
		return err
	}
	// A power cut can lose a journal and leave its items.
	live := len(entries) == 0 && now.Sub(info.ModTime()) < defaultDays*day
	var expired []Entry
	for _, e := range entries {
		switch {
		case now.Before(e.Until()):
			live = true
		case e.For == 0:
		case t.unmounted(e, now):
			live = true
		default:
			expired = append(expired, e)
		}
	}
	if err := t.Empty(expired); err != nil || live {
		return err
	}
	return RemoveTree(filepath.Join(t.dir, action.Name()))
}

// unmounted reports whether to wait for an item's disk to come back, which is done for a year.
func (t *Trash) unmounted(e Entry, now time.Time) bool {
	_, err := os.Lstat(t.Store(e.Store))
	return err != nil && now.Sub(e.Until()) < 365*day
}

// Empty removes these items for good. Their entries stay, so that an undo can
// still remove the folders that their action made.
func (t *Trash) Empty(items []Entry) (err error) {
	for _, e := range items {
		item := t.Location(e)
		// A folder is renamed first, so that an undo never finds a part of one.
		doomed := item + ".removed"
		if failure := os.Remove(item); failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, RemoveTree(doomed), os.Rename(item, doomed))
		}
		err = errors.Join(err, RemoveTree(doomed))
		if e.Store != "" {
			_ = os.Remove(filepath.Dir(item)) // fails while it holds other items
		}
	}
	return err
}

// RemoveTree is os.RemoveAll that also removes read-only folders.
func RemoveTree(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// RemoveAll reports whatever could not be made writable.
	_ = filepath.WalkDir(path, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
