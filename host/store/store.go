// Package store is the SQLite file: its schema, its one writer, and the checks
// that it is still the file that was opened.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrUnavailable wraps every failure to read or write the store.
var ErrUnavailable = errors.New("storage is unavailable")

// Unavailable marks err, if there is one, as a failure of the store.
func Unavailable(err error) error {
	if err == nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	// SQLite reports this one only as an I/O error.
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code() == sqlite3.SQLITE_IOERR_SHMSIZE {
		return fmt.Errorf("%w: the disk seems to be full: %w", ErrUnavailable, err)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// Reader runs queries: the pool of a DB, or one snapshot of it.
type Reader interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// DB is the open store. Its embedded pool can only read.
type DB struct {
	*sql.DB
	watch    *watch
	prepared sync.Map // of the pool's statements, by their text

	writing sync.Mutex
	pool    *sql.DB // of the one writing connection
	tx      Tx
	commits atomic.Int64
}

// readers is how many queries can run at once.
const readers = 4

// Create makes an empty store at path unless there is one.
func Create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return Unavailable(err)
	}
	return file.Close()
}

// OpenReadOnly opens an existing store for reading, beside a server or not, and
// also on a disk that is full or read-only.
func OpenReadOnly(path string) (*sql.DB, error) {
	db, err := openReaders(path, "mode=ro")
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && slices.Contains(cannotShare, failure.Code()&0xff) {
		// SQLite cannot make the files that readers share with a writer, so there is no writer.
		return openReaders(path, unshared(path))
	}
	return db, err
}

var cannotShare = []int{sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL}

// unshared returns the options for reading a store without creating any file.
func unshared(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	if wal, err := os.Stat(path + "-wal"); err != nil || wal.Size() == 0 {
		return "mode=ro&immutable=1"
	}
	return "mode=ro&vfs=unix-none&_pragma=locking_mode(EXCLUSIVE)" // which keeps the WAL's index in memory
}

func openReaders(path, options string) (*sql.DB, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, Unavailable(err)
	}
	if err := CheckFormat(path); err != nil {
		return nil, err
	}
	db, err := open(path, options)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(readers)
	db.SetMaxIdleConns(readers)
	if _, err := schemaVersion(db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Open opens an existing store and brings its schema up to date. One written
// by a newer release is refused untouched.
func Open(path string) (_ *DB, err error) {
	if err := rollBack(path); err != nil {
		return nil, err
	}
	db := new(DB)
	if db.DB, err = openReaders(path, "mode=ro"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(Unavailable(err), db.Close())
		}
	}()
	// FULL, because a commit lost to a power cut could revive a spent approval.
	db.pool, err = open(path, "mode=rw&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=wal_autocheckpoint(4000)&_pragma=cache_size(-8000)&_pragma=secure_delete(FAST)")
	if err != nil {
		return nil, err
	}
	if err = migrate(db.pool); err != nil {
		return nil, err
	}
	if db.tx.conn, err = db.pool.Conn(context.Background()); err != nil {
		return nil, err
	}
	db.tx.statements = map[string]*sql.Stmt{}
	if db.tx.version, err = db.tx.dataVersion(); err != nil {
		return nil, err
	}
	db.watch, err = newWatch(path)
	return db, err
}

// rollBack undoes a write that a crash interrupted before the store had a WAL,
// as at the first start. A reader cannot, and would fail for good.
func rollBack(path string) error {
	if _, err := os.Stat(path + "-journal"); err != nil {
		return nil
	}
	db, err := open(path, "mode=rw")
	if err != nil {
		return err
	}
	_, err = schemaVersion(db)
	return errors.Join(err, db.Close())
}

func open(path, options string) (*sql.DB, error) {
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	db, err := sql.Open("sqlite", name.String()+"?_pragma=busy_timeout(5000)&"+options)
	return db, Unavailable(err)
}

// Query runs a query, which stays prepared for the next time.
func (db *DB) Query(query string, args ...any) (*sql.Rows, error) {
	statement, err := db.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.Query(args...)
}

// QueryRow is Query for one row.
func (db *DB) QueryRow(query string, args ...any) *sql.Row {
	statement, err := db.prepare(query)
	if err != nil {
		return db.DB.QueryRow(query, args...) // only it can put the error in a Row
	}
	return statement.QueryRow(args...)
}

func (db *DB) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := db.prepared.Load(query); ok {
		return statement.(*sql.Stmt), nil
	}
	statement, err := db.Prepare(query)
	if err == nil {
		db.prepared.Store(query, statement)
	}
	return statement, err
}

// Check says why the store cannot be trusted to be the one that was opened.
// SQLite itself goes on committing to a file that has been deleted.
func (db *DB) Check() error { return Unavailable(db.watch.check()) }

// Commits counts the synced transactions since Open.
func (db *DB) Commits() int64 { return db.commits.Load() }

// Transact runs write in one transaction, which is durable on a nil return.
// Calls run one at a time.
func (db *DB) Transact(write func(*Tx) error) error {
	return db.change(func() error { return db.transact(write) })
}

// change runs work as the only writer, and checks before and after that the
// files are still those that were opened.
func (db *DB) change(work func() error) (err error) {
	db.writing.Lock()
	defer db.writing.Unlock()
	if err := db.Check(); err != nil {
		return err
	}
	db.watch.pause()
	defer func() { err = Unavailable(errors.Join(err, db.watch.resume())) }()
	return work()
}

func (db *DB) transact(write func(*Tx) error) error {
	if err := db.tx.Exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() { // also after a panic
		if !committed {
			_ = db.tx.Exec("ROLLBACK") // SQLite may have rolled back already
		}
	}()
	if err := write(&db.tx); err != nil {
		return err
	}
	if err := db.tx.Exec("COMMIT"); err != nil {
		return err
	}
	committed = true
	db.commits.Add(1)
	return nil
}

// Close closes the readers first, so that the writer can fold the WAL into the file.
func (db *DB) Close() error {
	db.writing.Lock()
	defer db.writing.Unlock()
	err := db.DB.Close()
	if db.tx.conn != nil {
		err = errors.Join(err, db.tx.close())
	}
	if db.pool != nil {
		err = errors.Join(err, db.pool.Close())
	}
	return err
}

// Snapshot runs read on one unchanging view of the store.
func Snapshot(db *sql.DB, read func(Reader) error) error {
	tx, err := db.Begin()
	if err != nil {
		return Unavailable(err)
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	return read(tx)
}

// Each calls visit for every row of a query.
func Each(r Reader, visit func(*sql.Rows) error, query string, args ...any) error {
	rows, err := r.Query(query, args...)
	if err != nil {
		return Unavailable(err)
	}
	defer func() { _ = rows.Close() }() // Err reports what matters
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return Unavailable(rows.Err())
}
