package zeus

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
)

// checkpointDelay is how long a record may go unsigned.
const checkpointDelay = 500 * time.Millisecond

// Entry is a record to append, with what must happen in its transaction.
type Entry struct {
	Record
	// Write updates the index tables. Committed is called once the record is
	// durable, in log order, and must not block. Either may be nil.
	Write     func(tx *store.Tx, r *Record) error
	Committed func(r *Record)

	follows *Entry // the one before it in the same Append, if that has its subject
}

// Log appends to the evidence. Once broken it appends and signs nothing more,
// so that a break can never be signed over.
type Log struct {
	Keys *Keys
	// Reaudit, which is set before the first Append, checks the whole store
	// against tree. It is called when another program has written to the store.
	Reaudit func(tree tlog.Tree) error

	home  home.Home
	db    *store.DB
	now   func() time.Time
	group store.Group[[]*Entry]

	frontier   atomic.Pointer[Frontier]
	checkpoint atomic.Pointer[Checkpoint]
	broken     atomic.Pointer[Break]
	failure    atomic.Pointer[error] // of the last write

	signing              sync.Mutex
	signDue, signFailing atomic.Bool
	closed               bool
}

// Open checks the log against the home's checkpoint, which takes a few reads
// whatever its size. A log that fails the check opens broken.
func Open(h home.Home, db *store.DB, now func() time.Time) (*Log, error) {
	keys, err := LoadKeys(h)
	if err != nil {
		return nil, err
	}
	l := &Log{Keys: keys, home: h, db: db, now: now}
	l.group.Commit = l.commit
	l.checkpoint.Store(new(Checkpoint))
	frontier, err := readFrontier(db)
	l.frontier.Store(&frontier)
	if err == nil {
		err = l.resume(frontier.size)
	}
	if l.NoteBreak(err) {
		return l, nil
	}
	return l, err
}

func (l *Log) resume(size int64) error {
	if _, err := os.Stat(l.home.Checkpoint()); size == 0 && errors.Is(err, fs.ErrNotExist) {
		return l.Sign()
	}
	checkpoint, err := ReadCheckpoint(l.home, l.Keys)
	if err != nil {
		return err
	}
	l.checkpoint.Store(&checkpoint)
	if err := Extends(l.db, size, checkpoint.Tree); err != nil {
		return err
	}
	return CheckTail(l.db, checkpoint.N, size)
}

// Size returns the number of records.
func (l *Log) Size() int64 { return l.frontier.Load().size }

// Tree returns the log's current size and root.
func (l *Log) Tree() tlog.Tree { return l.frontier.Load().Tree() }

// Checkpoint returns the latest checkpoint.
func (l *Log) Checkpoint() *Checkpoint { return l.checkpoint.Load() }

// Broken returns the break that was found, or nil.
func (l *Log) Broken() *Break { return l.broken.Load() }

// NoteBreak stops the log if err is a *Break, and reports whether it was.
func (l *Log) NoteBreak(err error) bool {
	found, ok := errors.AsType[*Break](err)
	if ok && l.broken.CompareAndSwap(nil, found) {
		slog.Error("nothing will run until `ancient evidence accept`", "problem", found)
	}
	return ok
}

// Check says why what the store holds cannot be relied on now.
func (l *Log) Check() error {
	if broken := l.Broken(); broken != nil {
		return broken
	}
	return l.db.Check()
}

// Usable reports whether the log is intact and its last write succeeded.
func (l *Log) Usable() bool { return l.Check() == nil && l.WriteFailure() == nil }

// WriteFailure returns why the last write failed, if it did.
func (l *Log) WriteFailure() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// Append gives each entry its index, time and digest, and returns once all are
// durable. They share one transaction, and one that has the subject of the entry
// before it gets that entry's index as its Prev.
func (l *Log) Append(entries ...*Entry) error {
	for i, e := range entries {
		if e.AddSalt(); i > 0 && e.Subject != "" && e.Subject == entries[i-1].Subject {
			e.follows = entries[i-1]
		}
	}
	return l.group.Do(entries)
}

// AddSalt gives the entry its salt and digest.
func (e *Entry) AddSalt() {
	e.Salt = make([]byte, saltSize)
	_, _ = rand.Read(e.Salt) // it never fails
	e.Digest = digest(e.Salt, e.Payload)
}

func (l *Log) commit(appends [][]*Entry) error {
	if broken := l.Broken(); broken != nil {
		return broken
	}
	batch, frontier := slices.Concat(appends...), *l.frontier.Load()
	err := l.db.Transact(func(tx *store.Tx) error {
		if err := tx.IfForeign(func() error { return l.Reaudit(frontier.Tree()) }); err != nil {
			return err
		}
		at := l.now().UnixMicro()
		for _, e := range batch {
			if err := frontier.Insert(tx, e, at); err != nil {
				return err
			}
		}
		return nil
	})
	if l.NoteBreak(err) {
		return l.Broken()
	}
	l.failure.Store(&err)
	if err != nil {
		return err
	}
	l.frontier.Store(&frontier)
	l.signSoon()
	for _, e := range batch {
		e.announce()
	}
	return nil
}

// announce calls Committed. The record is durable whatever that does, so a panic
// must neither fail the append nor keep the rest of its batch from being announced.
func (e *Entry) announce() {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("announcing a record panicked", "record", e.Index, "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	if e.Committed != nil {
		e.Committed(&e.Record)
	}
}

// Insert stores a salted entry as the next record, and adds it to the frontier.
func (f *Frontier) Insert(tx *store.Tx, e *Entry, at int64) error {
	if e.Index, e.At = f.size, at; e.follows != nil {
		e.Prev = e.follows.Index
	}
	if e.Seal == nil {
		e.Seal = []byte{}
	}
	hashes := f.Add(e.Leaf(make([]byte, 0, 256)), nil)
	err := tx.Exec("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		e.Index, e.At, string(e.Kind), e.Subject, e.Prev, e.Seal, e.Digest, hashes, e.Salt, e.Payload)
	if err == nil && e.Write != nil {
		err = e.Write(tx, &e.Record)
	}
	return err
}

func (l *Log) signSoon() {
	if l.signDue.CompareAndSwap(false, true) {
		time.AfterFunc(checkpointDelay, l.signLater)
	}
}

// signLater tries until it succeeds, since a rollback of unsigned records goes unnoticed.
func (l *Log) signLater() {
	l.signDue.Store(false)
	err := l.Sign()
	if wasFailing := l.signFailing.Swap(err != nil); err != nil {
		if l.signSoon(); !wasFailing {
			slog.Error("the checkpoint could not be written", "error", err)
		}
	}
}

// Sign writes a checkpoint of everything appended so far.
func (l *Log) Sign() error {
	l.signing.Lock()
	defer l.signing.Unlock()
	tree := l.Tree()
	if l.closed || l.Broken() != nil || tree == l.Checkpoint().Tree {
		return nil
	}
	checkpoint, err := l.Keys.Sign(tree)
	if err == nil {
		err = home.WriteFile(l.home.Checkpoint(), []byte(checkpoint.Note))
	}
	if err == nil {
		l.checkpoint.Store(&checkpoint)
	}
	return err
}

// Close writes the last checkpoint.
func (l *Log) Close() error {
	err := l.Sign()
	l.signing.Lock()
	defer l.signing.Unlock()
	l.closed = true
	return err
}
