package phrase

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// Set holds the registered phrases. It is not safe for concurrent use.
type Set struct {
	// byWord files each pattern under the rarest of its whole words, so that a
	// message is tried only against the few that it could match.
	byWord   map[uint64]*shelf
	seen     [16]uint64 // a bit for each key of byWord; it spares most look-ups
	wordless []*pattern
	round    uint64
	attempt  attempt
	best     Match
}

type shelf struct {
	patterns []*pattern
	round    uint64 // the last message that was tried against them
}

// Match is the phrase that matched with the most literal text.
type Match struct {
	Capability string
	ReadOnly   bool
	Values     []Value
	// Rival is another capability whose phrase matched equally well.
	Rival string
	// Start and End bound the text that matched.
	Start, End int
	weight     int
}

// NewSet compiles the valid phrases.
func NewSet(phrases []card.Phrase, reader *english.Reader) *Set {
	s := &Set{byWord: map[uint64]*shelf{}}
	var patterns []*pattern
	var words [][]uint64
	uses := map[uint64]int{}
	for _, phrase := range phrases {
		literals, names, err := split(phrase.Pattern)
		if err != nil || phrase.Capability == "" {
			continue
		}
		own := wholeWords(literals, reader)
		for _, word := range own {
			uses[word]++
		}
		patterns, words = append(patterns, compile(phrase, literals, names)), append(words, own)
	}
	for i, p := range patterns {
		if len(words[i]) == 0 {
			s.wordless = append(s.wordless, p)
			continue
		}
		rarest := slices.MinFunc(words[i], func(a, b uint64) int { return uses[a] - uses[b] })
		if s.byWord[rarest] == nil {
			s.byWord[rarest] = &shelf{}
			s.seen[rarest>>60] |= 1 << (rarest >> 54 & 63)
		}
		s.byWord[rarest].patterns = append(s.byWord[rarest].patterns, p)
	}
	return s
}

// wholeWords returns the hashes of the words that touch no placeholder.
func wholeWords(literals []string, reader *english.Reader) []uint64 {
	var hashes []uint64
	for field := range strings.FieldsSeq(strings.Join(literals, "{}")) {
		if !strings.Contains(field, "{}") {
			for _, w := range reader.Read(field).Words {
				hashes = append(hashes, w.Hash)
			}
		}
	}
	return hashes
}

// Find returns the best match of the whole message, valid until the next call, or nil.
func (s *Set) Find(m *english.Message) *Match {
	s.round++
	s.best.weight = 0
	var f frame
	s.try(s.wordless, m, &f)
	for i := range m.Words {
		hash := m.Words[i].Hash
		if s.seen[hash>>60]&(1<<(hash>>54&63)) == 0 {
			continue
		}
		if shelf := s.byWord[hash]; shelf != nil && shelf.round != s.round {
			shelf.round = s.round
			s.try(shelf.patterns, m, &f)
		}
	}
	if s.best.weight == 0 {
		return nil
	}
	return &s.best
}

func (s *Set) try(patterns []*pattern, m *english.Message, f *frame) {
	for _, p := range patterns {
		if !f.ready {
			f.measure(m)
		}
		if p.weight < s.best.weight || f.question && !p.readOnly {
			continue
		}
		start, ok := s.place(p, m, f)
		if !ok {
			continue
		}
		if p.weight > s.best.weight {
			values := append(s.best.Values[:0], s.attempt.values...)
			s.best = Match{p.capability, p.readOnly, values, "", start, len(s.attempt.text), p.weight}
		} else if p.capability != s.best.Capability {
			s.best.Rival = p.capability
		}
	}
}

// place tries a pattern with as little as possible of the courtesy around the
// request. Only a pattern's own words, or free text, may claim the rest.
func (s *Set) place(p *pattern, m *english.Message, f *frame) (start int, ok bool) {
	starts, ends := f.starts.all(), f.ends.all()
	if len(p.segments[0]) == 0 {
		starts = starts[len(starts)-1:]
	}
	open := len(p.segments[len(p.segments)-1]) == 0
	freeText := open && p.slots[len(p.slots)-1].Verbatim
	if open && !freeText {
		ends = ends[len(ends)-1:]
	}
	for _, start := range slices.Backward(starts) {
		for i, end := range slices.Backward(ends) {
			s.attempt.text = m.Text[:end]
			if start >= end || !s.attempt.match(p, start) {
				continue
			}
			values := s.attempt.values
			if freeText && i > 0 && !values[len(values)-1].quoted {
				continue
			}
			if isOneRequest(m, p, values, start, end) && (p.readOnly || freeText || !f.marked) {
				return start, true
			}
		}
	}
	return 0, false
}
