package store

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
)

// watch notices when the store's files are deleted, replaced or overwritten.
type watch struct {
	path string
	wal  identity
	seen atomic.Pointer[fileState]
}

// fileState is the database file as the writer last left it.
type fileState struct {
	info os.FileInfo
	// writing is set while our own transaction may be changing the file.
	writing bool
	// lost is set for good once a commit may have gone to a vanished file.
	lost error
}

func newWatch(path string) (*watch, error) {
	// SQLite keeps the WAL beside the real file, not beside a link to it.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	w := &watch{path: path}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	w.seen.Store(&fileState{info: info})
	w.wal, err = identify(path + "-wal")
	return w, err
}

func (w *watch) check() error {
	seen := w.seen.Load()
	if seen.lost != nil {
		return seen.lost
	}
	info, err := sameFile(w.path, seen.info)
	if err != nil {
		return err
	}
	changed := info.Size() != seen.info.Size() || !info.ModTime().Equal(seen.info.ModTime())
	if changed && !seen.writing && w.seen.Load() == seen {
		return fmt.Errorf("%s was overwritten by another program", filepath.Base(w.path))
	}
	return nil
}

func (w *watch) pause() { w.seen.Store(&fileState{info: w.seen.Load().info, writing: true}) }

func (w *watch) resume() error {
	info, err := sameFile(w.path, w.seen.Load().info)
	if wal, walErr := identify(w.path + "-wal"); err == nil && (walErr != nil || !wal.is(w.wal)) {
		err = fmt.Errorf("%s-wal is gone or was replaced", filepath.Base(w.path))
	}
	w.seen.Store(&fileState{info: info, lost: err})
	return err
}

func sameFile(path string, opened os.FileInfo) (os.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s is gone or cannot be reached", filepath.Base(path))
	}
	if !os.SameFile(info, opened) {
		return nil, fmt.Errorf("%s was replaced by another file", filepath.Base(path))
	}
	return info, nil
}
