package zeus

import (
	"encoding/json"
	"slices"

	"github.com/ancientos/ancient/host/store"
)

// The kinds of record that are about the log itself. They are never pruned.
const (
	KindPrune   Kind = "prune"
	KindBreak   Kind = "break"
	KindRestore Kind = "restore"
)

// Upkeep reports whether records of this kind are about the log itself.
func (k Kind) Upkeep() bool { return k == KindPrune || k == KindBreak || k == KindRestore }

// Removal is the part of an upkeep record's value that accounts for earlier
// records having no payload.
type Removal struct {
	Removed []Span `json:"removed,omitempty"`
}

// Removed returns the earlier records whose lack of a payload r accounts for.
func (r *Record) Removed() []Span {
	var note struct{ Value Removal }
	if !r.Kind.Upkeep() || json.Unmarshal(r.Payload, &note) != nil {
		return nil
	}
	return slices.DeleteFunc(note.Value.Removed, func(s Span) bool { return s[0] < 0 || s[1] >= r.Index })
}

// AddSpans puts the records of spans in the set.
func (s *Set) AddSpans(spans []Span) {
	for _, span := range spans {
		for n := span[0]; n <= span[1]; n++ {
			s.Add(n)
		}
	}
}

// CheckTail checks the records that follow the first signed ones, of size in
// all. A crash can leave some, but after a shutdown only a new run or a command
// that administers the home writes any.
func CheckTail(from store.Reader, signed, size int64) error {
	if signed == 0 || size <= signed {
		return nil
	}
	var last, next Kind
	var sealed bool
	err := from.QueryRow("SELECT a.kind, b.kind, b.seal <> x'' FROM log a, log b WHERE a.n = ? AND b.n = a.n + 1", signed-1).
		Scan(&last, &next, &sealed)
	if err != nil {
		return Breakf("record %d cannot be read (%v)", signed, err)
	}
	if last == KindStop && (sealed || slices.Contains([]Kind{KindStop, KindConfig, KindPolicy, KindRefusal}, next)) {
		return Breakf("record %d was added after the shutdown, and not by Ancient", signed)
	}
	return nil
}
