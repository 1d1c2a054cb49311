package store

import (
	"context"
	"database/sql"
	"errors"
)

// Tx is the writer's open transaction.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	version    int64 // SQLite's data_version, which only other connections change
}

// IfForeign calls check if another program has written to the store since it
// was opened, or since a check last passed.
func (tx *Tx) IfForeign(check func() error) error {
	version, err := tx.dataVersion()
	if err != nil || version == tx.version {
		return err
	}
	if err = check(); err == nil {
		tx.version = version
	}
	return err
}

// Exec runs a statement, which stays prepared for the next time.
func (tx *Tx) Exec(query string, args ...any) error {
	statement, err := tx.prepare(query)
	if err == nil {
		_, err = statement.Exec(args...)
	}
	return err
}

func (tx *Tx) dataVersion() (version int64, err error) {
	statement, err := tx.prepare("PRAGMA data_version")
	if err != nil {
		return 0, err
	}
	return version, statement.QueryRow().Scan(&version)
}

func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if statement := tx.statements[query]; statement != nil {
		return statement, nil
	}
	statement, err := tx.conn.PrepareContext(context.Background(), query)
	if err == nil {
		tx.statements[query] = statement
	}
	return statement, err
}

func (tx *Tx) close() (err error) {
	for _, statement := range tx.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, tx.conn.Close())
}
