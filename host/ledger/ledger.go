// Package ledger keeps actions. An action's state is the payload of its latest
// record in the evidence log, so no change can be made without its evidence.
package ledger

import (
	"cmp"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/internal/keyed"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// announceEvery is how often clients hear of a long plan while it runs.
const announceEvery = 250 * time.Millisecond

// ErrNotFound means that the store, which could be read, has no such entry.
var ErrNotFound = errors.New("not found")

// Ledger is safe for concurrent use.
type Ledger struct {
	*Board
	// OnChange and OnProgress are set before the first Update. OnChange is called
	// with each durable state, in log order, except that the steps of a long plan
	// are told as progress, a few times a second. Neither may block.
	OnChange   func(*action.Action)
	OnProgress func(*action.Action, action.Progress)

	db    *store.DB
	log   *zeus.Log
	now   func() time.Time
	locks keyed.Mutex
	cache cache
	// unannounced holds the ids of the actions whose progress is about to be told.
	unannounced sync.Map
}

// Open reads the open actions' rows. Its cost does not grow with history.
func Open(db *store.DB, log *zeus.Log, now func() time.Time) (l *Ledger, err error) {
	l = &Ledger{db: db, log: log, now: now, cache: newCache()}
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
	if a, ok := l.cache.get(id); ok {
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
	if a, ok := l.cache.get(id); ok {
		return a, nil
	}
	a, err := Read(l.db, id)
	if l.log.NoteBreak(err); err == nil {
		l.cache.put(a)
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
	if errors.Is(err, sql.ErrNoRows) || err == nil && !row.SealedBy(record.Seal) {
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

// Edit changes a copy of an action's state, and says what it did.
type Edit = func(a *action.Action) (Change, error)

// Update is the only way in which an action changes. It applies the edits in
// turn to the action's current state, or to seen if that is not stored yet, while
// no other change to it can happen. They are made durable in one commit, all or
// none. With an error it returns the current state, which is unchanged.
func (l *Ledger) Update(seen *action.Action, edits ...Edit) (*action.Action, error) {
	defer l.locks.Lock(seen.ID)()
	current, before, err := l.current(seen)
	if err != nil {
		return seen, err
	}
	versions, err := l.apply(current, edits)
	if err != nil {
		return current, err
	}
	if (before == nil) != (current.Revision == 0) {
		return current, disagrees(seen.ID)
	}
	if err := l.commit(current, before, versions); err != nil {
		return current, err
	}
	return versions[len(versions)-1].state, nil
}

// Try returns what Update would, and stores nothing.
func (l *Ledger) Try(seen *action.Action, edit Edit) (*action.Action, error) {
	defer l.locks.Lock(seen.ID)()
	current, _, err := l.current(seen)
	if err != nil {
		return seen, err
	}
	versions, err := l.apply(current, []Edit{edit})
	if err != nil {
		return current, err
	}
	return versions[0].state, nil
}

// current returns an action's state, and its row if it is open. It needs the action's lock.
func (l *Ledger) current(seen *action.Action) (*action.Action, *Row, error) {
	row := l.row(seen.ID)
	if seen.Revision == 0 || row != nil && row.Record == seen.Record {
		return seen, row, nil
	}
	a, err := l.load(seen.ID)
	return a, row, err
}

// version is a state that is to have a record.
type version struct {
	Change
	state *action.Action
}

func (l *Ledger) apply(a *action.Action, edits []Edit) (versions []version, err error) {
	for _, edit := range edits {
		var folded Change
		next := version{state: a.Clone()}
		if last := len(versions) - 1; last >= 0 && versions[last].Fold {
			folded, versions = versions[last].Change, versions[:last]
		} else {
			next.state.Revision++
		}
		next.state.Updated = l.Now()
		if next.Change, err = edit(next.state); err != nil {
			return nil, err
		}
		if err := action.CheckTransition(a, next.state); err != nil {
			return nil, err
		}
		next.By, next.Routing = cmp.Or(next.By, folded.By), cmp.Or(next.Routing, folded.Routing)
		a, versions = next.state, append(versions, next)
	}
	return versions, nil
}

// commit appends a record for each version. Only the last may have a new plan.
func (l *Ledger) commit(from *action.Action, before *Row, versions []version) error {
	entries := make([]*zeus.Entry, len(versions))
	for i, v := range versions {
		row := RowOf(v.state)
		entry, err := l.entry(from, v, before, row)
		if err != nil {
			return err
		}
		entries[i], from, before = entry, v.state, row
	}
	return l.log.Append(entries...)
}

func (l *Ledger) entry(from *action.Action, to version, before, row *Row) (entry *zeus.Entry, err error) {
	a := to.state
	entry = &zeus.Entry{Record: zeus.Record{Kind: to.Kind, Subject: a.ID, Prev: zeus.None, Seal: row.seal()}}
	if before != nil {
		entry.Prev = before.Record
	}
	if entry.Payload, err = encodePayload(to.Change, from, a); err != nil {
		return nil, err
	}
	a.Size, a.Encoded = len(entry.Payload)-len(a.Encoded)+a.PlanSize, nil
	entry.Write = func(tx *store.Tx, r *zeus.Record) error { return row.write(tx, r.Index, before) }
	entry.Committed = func(r *zeus.Record) {
		a.First, a.Record = row.First, r.Index
		if a.PlanRecord == 0 {
			a.PlanRecord = r.Index
		}
		l.cache.put(a)
		l.place(before, row)
		if a.Plan.Long() && from.State == card.Executing && a.State == card.Executing {
			l.announceSoon(a.ID)
		} else {
			l.OnChange(a)
		}
	}
	return entry, nil
}

// announceSoon tells of an executing action's state in a moment, as it is by then.
func (l *Ledger) announceSoon(id string) {
	if _, due := l.unannounced.LoadOrStore(id, true); due {
		return
	}
	time.AfterFunc(announceEvery, func() {
		defer l.locks.Lock(id)()
		l.unannounced.Delete(id)
		if row := l.row(id); row == nil || row.State != card.Executing {
			return
		}
		if a, err := l.load(id); err == nil {
			l.OnProgress(a, l.Progress(id))
		}
	})
}

// Report tells clients and reports how far an executing action has come.
func (l *Ledger) Report(a *action.Action, progress action.Progress) {
	switch changed := l.setProgress(a, progress); {
	case changed && a.Plan.Long():
		l.announceSoon(a.ID)
	case changed:
		l.OnProgress(a, progress)
	}
}
