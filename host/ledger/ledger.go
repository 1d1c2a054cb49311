// Package ledger keeps actions. An action's state is the payload of its latest
// record in the evidence log, so no change can be made without its evidence.
package ledger

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/internal/keyed"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// The cache holds this many actions, of up to this many bytes each.
const (
	cachedActions = 1024
	cachedSize    = 16 << 10
)

// ErrNotFound means that the store, which could be read, has no such entry.
var ErrNotFound = errors.New("not found")

// Ledger is safe for concurrent use.
type Ledger struct {
	*Board
	// OnChange and OnProgress are set before the first Update. OnChange is called
	// with each durable state, in log order. Neither may block.
	OnChange   func(*action.Action)
	OnProgress func(*action.Action, action.Progress)

	db    *store.DB
	log   *zeus.Log
	now   func() time.Time
	locks keyed.Mutex
	cache *lru.Cache[string, *action.Action]
}

// Open reads the open actions' rows. Its cost does not grow with history.
func Open(db *store.DB, log *zeus.Log, now func() time.Time) (l *Ledger, err error) {
	l = &Ledger{db: db, log: log, now: now}
	l.cache, _ = lru.New[string, *action.Action](cachedActions) // the size is positive
	l.Board, err = readBoard(db, l.Now())
	return l, err
}

// Now is the time by the host's clock.
func (l *Ledger) Now() action.Time { return action.At(l.now()) }

// Check says why the ledger cannot be relied on now. What it holds in memory
// must not be shown as the state of things unless this returns nil.
func (l *Ledger) Check() error { return l.log.Check() }

// Get returns an action's current state.
func (l *Ledger) Get(id string) (*action.Action, error) {
	if a, ok := l.cache.Get(id); ok {
		return a, nil
	}
	defer l.locks.Lock(id)()
	return l.load(id)
}

// ByReview returns the action that a review, open or not, belongs to.
func (l *Ledger) ByReview(id string) (*action.Action, error) {
	if row := l.byReview(id); row != nil {
		return l.Get(row.ID)
	}
	return l.find("SELECT action FROM reviews WHERE id = ?", id)
}

// ByKey returns the action that a principal requested under key.
func (l *Ledger) ByKey(principal, key string) (*action.Action, error) {
	return l.find("SELECT id FROM actions WHERE requester = ? AND key = ? AND key <> ''", principal, key)
}

func (l *Ledger) find(query string, args ...any) (*action.Action, error) {
	var id string
	if err := l.db.QueryRow(query, args...).Scan(&id); errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, store.Unavailable(err)
	}
	return l.Get(id)
}

// load needs the action's lock, or it could cache a state that is being replaced.
func (l *Ledger) load(id string) (*action.Action, error) {
	if a, ok := l.cache.Get(id); ok {
		return a, nil
	}
	a, err := Read(l.db, id)
	if l.log.NoteBreak(err); err == nil {
		l.remember(a)
	}
	return a, err
}

// Read returns an action's current state from the store alone.
func Read(from store.Reader, id string) (*action.Action, error) {
	var row Row
	if err := row.scan(from.QueryRow("SELECT "+rowColumns+" FROM actions WHERE id = ?", id)); errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	record, err := zeus.Read(from, row.Record)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !bytes.Equal(record.Seal, row.seal()) {
		return nil, disagrees(id)
	} else if err != nil {
		return nil, err
	}
	a, err := Decode(from, &record)
	if errors.Is(err, ErrPruned) {
		return readPruned(from, &row)
	} else if err == nil {
		a.First = row.First
	}
	return a, err
}

func (l *Ledger) remember(a *action.Action) {
	if a.Size <= cachedSize {
		l.cache.Add(a.ID, a)
	} else {
		l.cache.Remove(a.ID)
	}
}

// Update is the only way in which an action changes. It gives change a copy of
// the action's current state, or of seen if that is a draft, while no other
// change to it can happen, and returns the new state once that is durable. With
// an error it returns the current state, which is unchanged.
func (l *Ledger) Update(seen *action.Action, change func(a *action.Action) (Change, error)) (*action.Action, error) {
	defer l.locks.Lock(seen.ID)()
	current, before := seen, l.row(seen.ID)
	// An action that is open, and still at the record that was seen, needs no read.
	if seen.Revision > 0 && (before == nil || before.Record != seen.Record) {
		var err error
		if current, err = l.load(seen.ID); err != nil {
			return seen, err
		}
	}
	next := current.Clone()
	next.Revision++
	next.Updated = l.Now()
	payload := Payload{Action: next}
	var err error
	if payload.Change, err = change(next); err != nil {
		return current, err
	}
	if err := action.CheckTransition(current, next); err != nil {
		return current, err
	}
	if (before == nil) != (current.Revision == 0) {
		return current, disagrees(seen.ID)
	}
	if err := l.commit(payload, before); err != nil {
		return current, err
	}
	return next, nil
}

func (l *Ledger) commit(payload Payload, before *Row) (err error) {
	a := payload.Action
	if a.PlanRecord == 0 {
		if payload.Plan, err = a.Plan.Encode(); err != nil {
			return err
		}
	}
	row := newRow(a)
	entry := &zeus.Entry{Record: zeus.Record{Kind: payload.Kind, Subject: a.ID, Prev: zeus.None, Seal: row.seal()}}
	if before != nil {
		entry.Prev = before.Record
	}
	if entry.Payload, err = json.Marshal(payload); err != nil {
		return err
	}
	a.Size = len(entry.Payload) - len(payload.Plan) + a.PlanSize
	entry.Write = func(tx *store.Tx, r *zeus.Record) error { return row.write(tx, r.Index, before) }
	entry.Committed = func(r *zeus.Record) {
		a.First, a.Record = row.First, r.Index
		if a.PlanRecord == 0 {
			a.PlanRecord = r.Index
		}
		l.remember(a)
		l.place(before, row)
		l.OnChange(a)
	}
	return l.log.Append(entry)
}

// Report tells clients and reports how far an executing action has come.
func (l *Ledger) Report(a *action.Action, progress action.Progress) {
	if l.setProgress(a, progress) {
		l.OnProgress(a, progress)
	}
}
