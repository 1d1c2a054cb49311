package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Version is the number of the last migration: the format of the home.
const Version = 2

// ErrNewer means that a newer release wrote the store.
var ErrNewer = errors.New("this home was written by a newer Ancient")

func schemaVersion(db *sql.DB) (version int64, err error) {
	var tables int
	err = db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = 'goose_db_version'`).Scan(&tables)
	if err == nil && tables > 0 {
		err = db.QueryRow(`SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version)
	}
	if version > Version {
		return 0, fmt.Errorf("%w (format %d; this release reads up to %d): upgrade Ancient", ErrNewer, version, Version)
	}
	return version, Unavailable(err)
}

func migrate(db *sql.DB) error {
	if version, err := schemaVersion(db); err != nil || version == Version {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err == nil {
		_, err = provider.Up(context.Background())
	}
	return err
}
