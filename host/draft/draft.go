// Package draft keeps plans that are still being written, one for each token.
// A draft gives no authority and changes nothing, so it is stored but is not
// evidence: the plan that is submitted is.
package draft

import (
	"database/sql"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
)

const (
	// Life is how long a draft stays open.
	Life = 24 * time.Hour
	// remembered is how long an expired draft is kept, so that its token can be told.
	remembered = 7 * 24 * time.Hour
)

// Header is what a draft is opened with.
type Header struct {
	// ID is the id of the action that submitting the draft makes.
	ID        string      `json:"id"`
	Objective string      `json:"objective"`
	Opened    action.Time `json:"opened"`
}

// Expires is when the draft lapses.
func (h Header) Expires() action.Time { return h.Opened.Add(Life) }

// Entry is one request that has joined a draft.
type Entry struct {
	// Key and Request are those of an Action.
	Key     string        `json:"key,omitempty"`
	Request string        `json:"request,omitempty"`
	Steps   []action.Step `json:"steps"`
}

// Draft is one token's open draft. Only the holder of its Slot may use it.
type Draft struct {
	Header
	// Sequence holds the steps of all its entries.
	Sequence *action.Sequence
	entries  int
	keys     map[string]Entry
}

// ByKey returns the entry that joined under key.
func (d *Draft) ByKey(key string) (entry Entry, found bool) {
	entry, found = d.keys[key]
	return entry, found
}

func (d *Draft) note(entry Entry) {
	if d.entries++; entry.Key != "" {
		d.keys[entry.Key] = entry
	}
}

func newDraft(header Header) *Draft {
	return &Draft{Header: header, Sequence: action.NewSequence(nil), keys: map[string]Entry{}}
}

// Store is safe for concurrent use.
type Store struct {
	db   *store.DB
	live func(token string) bool
	now  func() action.Time

	mu    sync.Mutex
	slots map[string]*Slot // nil until the table has been read
}

// NewStore returns the drafts in db. Those of tokens that are not live are dropped.
func NewStore(db *store.DB, live func(token string) bool, now func() action.Time) *Store {
	return &Store{db: db, live: live, now: now}
}

// Slot is a token's place for a draft. Each change is durable on return.
type Slot struct {
	// Draft is nil if the token has none.
	Draft *Draft

	mu    sync.Mutex
	db    *store.DB
	token string
}

// Lock returns a token's slot, for one caller at a time.
func (s *Store) Lock(token string) (*Slot, error) {
	s.mu.Lock()
	if s.slots == nil {
		if err := s.load(); err != nil {
			s.mu.Unlock()
			return nil, err
		}
	}
	slot := s.slots[token]
	if slot == nil {
		slot = &Slot{db: s.db, token: token}
		s.slots[token] = slot
	}
	s.mu.Unlock()
	slot.mu.Lock()
	return slot, nil
}

// Unlock gives the slot up.
func (s *Slot) Unlock() { s.mu.Unlock() }

func (s *Store) load() error {
	slots := map[string]*Slot{}
	err := store.Each(s.db, func(row *sql.Rows) error {
		var token string
		var encoded []byte
		if err := row.Scan(&token, &encoded); err != nil {
			return store.Unavailable(err)
		}
		if slots[token] == nil {
			slots[token] = &Slot{db: s.db, token: token}
		}
		return store.Unavailable(slots[token].read(encoded))
	}, "SELECT token, entry FROM drafts ORDER BY token, seq")
	if err != nil {
		return err
	}
	for token, slot := range slots {
		if !s.live(token) || s.now().Sub(slot.Draft.Expires()) > remembered {
			_ = slot.Discard() // the next start tries again
		}
	}
	s.slots = slots
	return nil
}

// read takes the draft's next row: its header, and then its entries.
func (s *Slot) read(encoded []byte) error {
	if s.Draft == nil {
		s.Draft = newDraft(Header{})
		return json.Unmarshal(encoded, &s.Draft.Header)
	}
	var entry Entry
	err := json.Unmarshal(encoded, &entry)
	s.Draft.Sequence.Add(entry.Steps...)
	s.Draft.note(entry)
	return err
}

func (s *Slot) insert(seq int, row any) error {
	encoded, err := json.Marshal(row)
	if err != nil {
		return err
	}
	return s.db.Transact(func(tx *store.Tx) error {
		return tx.Exec("INSERT INTO drafts VALUES (?, ?, ?)", s.token, seq, encoded)
	})
}

// Open starts a draft in an empty slot.
func (s *Slot) Open(header Header) error {
	err := s.insert(0, header)
	if err == nil {
		s.Draft = newDraft(header)
	}
	return err
}

// Join has plan add steps to the draft's sequence, and stores them as entry's.
// After an error the draft is as it was.
func (s *Slot) Join(entry Entry, plan func(*action.Sequence) error) (Entry, error) {
	d := s.Draft
	before := len(d.Sequence.Steps)
	err := plan(d.Sequence)
	if entry.Steps = slices.Clone(d.Sequence.Steps[before:]); err == nil {
		err = s.insert(d.entries+1, entry)
	}
	if err == nil {
		d.note(entry)
	} else if len(entry.Steps) > 0 {
		d.Sequence = action.NewSequence(d.Sequence.Steps[:before])
	}
	return entry, err
}

// Discard forgets the draft.
func (s *Slot) Discard() error {
	err := s.db.Transact(func(tx *store.Tx) error { return tx.Exec("DELETE FROM drafts WHERE token = ?", s.token) })
	if err == nil {
		s.Draft = nil
	}
	return err
}
