package zeus

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/ancientos/ancient/host/store"
)

// Note is the payload of a record that is not about an action's state.
type Note struct {
	Summary string          `json:"summary"`
	Value   json.RawMessage `json:"value,omitempty"`
}

// Value returns the value that a record gives its setting, or nil if it is cleared or cannot be read.
func (r *Record) Value() []byte {
	var note Note
	if r.CheckPayload() != nil || json.Unmarshal(r.Payload, &note) != nil || string(note.Value) == "null" {
		return nil
	}
	return note.Value
}

// Change is a recent note, for the reports.
type Change struct {
	At      int64
	Summary string
}

const recentChanges = 5

// Settings are small named values, such as tokens and grants, whose every
// change is evidence: the value of one is the payload of its latest record.
type Settings struct {
	// OnNotice, which is set before the first Notify, is called in log order
	// with each notice, and must not block.
	OnNotice func(r *Record)

	log     *Log
	writing sync.Mutex

	mu      sync.RWMutex
	current map[string]setting
	recent  []Change
}

type setting struct {
	record int64
	value  []byte
}

// Settings reads the current settings.
func (l *Log) Settings() (*Settings, error) {
	s := &Settings{log: l, current: map[string]setting{}}
	err := store.Each(l.db, func(row *sql.Rows) error {
		var r Record
		if err := r.Scan(row); err != nil {
			return err
		}
		var note Note
		if !l.NoteBreak(r.CheckPayload()) && json.Unmarshal(r.Payload, &note) == nil {
			s.remember(&r, note)
		}
		return nil
	}, "SELECT "+Columns+" FROM settings JOIN log ON log.n = settings.record ORDER BY settings.record")
	return s, err
}

// Get returns the value of a setting, or nil.
func (s *Settings) Get(subject string) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.current[subject].value
}

// All returns the values of the settings whose names begin with prefix.
func (s *Settings) All(prefix string) (values [][]byte) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for subject, setting := range s.current {
		if strings.HasPrefix(subject, prefix) {
			values = append(values, setting.value)
		}
	}
	return values
}

// Recent returns the latest changes, newest first. The caller must not alter them.
func (s *Settings) Recent() []Change {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.recent
}

// Put sets a setting to a JSON value, durably.
func (s *Settings) Put(subject, kind, summary string, value []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	prev := int64(None)
	if current, ok := s.current[subject]; ok {
		prev = current.record
	}
	return s.append(Record{Kind: Kind(kind), Subject: subject, Prev: prev}, Note{summary, value})
}

// Notify records something that every client should hear of.
func (s *Settings) Notify(summary string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.append(Record{Kind: KindNotice, Prev: None}, Note{Summary: summary})
}

func (s *Settings) append(record Record, note Note) (err error) {
	if record.Payload, err = json.Marshal(note); err != nil {
		return err
	}
	entry := &Entry{Record: record, Committed: func(r *Record) {
		s.remember(r, note)
		if r.Kind == KindNotice && s.OnNotice != nil {
			s.OnNotice(r)
		}
	}}
	if record.Subject != "" {
		entry.Write = PointSetting
	}
	return s.log.Append(entry)
}

// PointSetting makes r the latest record of the setting that is its subject.
func PointSetting(tx *store.Tx, r *Record) error {
	return tx.Exec("INSERT OR REPLACE INTO settings VALUES (?, ?)", r.Subject, r.Index)
}

func (s *Settings) remember(r *Record, note Note) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Subject != "" {
		s.current[r.Subject] = setting{r.Index, note.Value}
	}
	repeated := len(s.recent) > 0 && s.recent[0].Summary == note.Summary
	if r.Kind != KindPolicy && !repeated {
		s.recent = slices.Concat([]Change{{r.At, note.Summary}}, s.recent[:min(len(s.recent), recentChanges-1)])
	}
}
