package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckFormat returns ErrNewer for a store that a newer release wrote, and
// leaves no file beside it. Any other fault is for Open to find.
func CheckFormat(path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	options := "mode=ro"
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		options += "&immutable=1" // even a reader would create the WAL
	}
	db, err := open(path, options)
	if err != nil {
		return nil
	}
	defer func() { _ = db.Close() }() // it wrote nothing
	if _, err := schemaVersion(db); errors.Is(err, ErrNewer) {
		return err
	}
	return nil
}

// Compact rewrites the file and empties the WAL, so that nothing which was
// removed stays in either. Writers wait for it.
func (db *DB) Compact() error { return db.change(db.compact) }

func (db *DB) compact() error {
	_, err := db.tx.conn.ExecContext(context.Background(), "VACUUM")
	return cmp.Or(err, db.emptyWAL()) // also after a failure, which may have filled the disk with it
}

// EmptyWAL folds the WAL into the file, and gives its room back to the disk.
func (db *DB) EmptyWAL() error { return db.change(db.emptyWAL) }

func (db *DB) emptyWAL() error {
	var busy bool
	var frames, moved int64
	err := db.tx.conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
	if err == nil && busy {
		err = errors.New("a reader still holds the old pages")
	}
	return err
}
