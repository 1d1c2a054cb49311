package english

import (
	_ "embed" // the word lists
	"iter"
	"slices"
	"strings"
	"sync"
)

// Manifest is the text of the policy manifest.
//
//go:embed policy.txt
var Manifest string

// ConceptList is the word list that defines the concepts.
//
//go:embed concepts.txt
var ConceptList string

//go:embed grammar.txt
var grammarList string

// Concept is a group of words with a like meaning, numbered from 1 in the order
// of concepts.txt. It lets the model understand words that it was not trained on.
type Concept uint8

// Everyday is the concept of words that have nothing to do with running a system.
const Everyday Concept = 1

// Terms yields the section and text of each term in a word list: "[section]"
// lines, each followed by terms that commas or line ends separate.
func Terms(list string) iter.Seq2[string, string] {
	return func(yield func(section, term string) bool) {
		var section string
		for line := range strings.Lines(list) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "#") {
				continue
			}
			if strings.HasPrefix(line, "[") {
				section = strings.Trim(line, "[]")
				continue
			}
			for term := range strings.SplitSeq(line, ",") {
				if term = strings.TrimSpace(term); term != "" && !yield(section, term) {
					return
				}
			}
		}
	}
}

// entry is what is known of one word, stem or sequence of words.
type entry struct {
	key      uint64
	role     Role
	concepts [2]Concept
	more     bool // a longer term starts with this one
}

// table is an open-addressed hash table: several times as fast as a map in WASM.
type table struct {
	slots []entry
	used  int
}

// find returns the entry of key, or an empty one.
func (t *table) find(key uint64) *entry {
	mask := uint64(len(t.slots) - 1)
	for i := key >> 40; ; i++ {
		if e := &t.slots[i&mask]; e.key == key || e.key == 0 {
			return e
		}
	}
}

func (t *table) insert(key uint64) *entry {
	if t.used*2 >= len(t.slots) {
		old := t.slots
		t.slots = make([]entry, max(16, len(old)*2))
		for _, e := range old {
			if e.key != 0 {
				*t.find(e.key) = e
			}
		}
	}
	e := t.find(key)
	if e.key == 0 {
		e.key = key
		t.used++
	}
	return e
}

// insertTerm returns the entry of a sequence of words, marking the way to it.
func (t *table) insertTerm(words []Word, hash func(*Word) uint64) *entry {
	key := hash(&words[0])
	for i := 1; i < len(words); i++ {
		t.insert(key).more = true
		key = Pair(key, hash(&words[i]))
	}
	return t.insert(key)
}

func exactly(w *Word) uint64 { return w.Hash }
func byStem(w *Word) uint64  { return w.Stem }

// lexicon is the built-in word lists. It is read-only once built.
type lexicon struct {
	terms table // roles, by exact words
	stems table // concepts and action roles, by stems
	speller
}

// insertStems returns the entry of a term's stems, and learns to spell a new word.
func (lex *lexicon) insertStems(m *Message, spell bool) *entry {
	e := lex.stems.insertTerm(m.Words, byStem)
	if spell && len(m.Words) == 1 && e.role == 0 && e.concepts[0] == 0 {
		lex.add(m.Letters(&m.Words[0]))
	}
	return e
}

var builtIn = sync.OnceValue(func() *lexicon {
	lex := &lexicon{terms: table{slots: make([]entry, 1<<12)}, stems: table{slots: make([]entry, 1<<13)}}
	var m Message
	for section, term := range Terms(Manifest + grammarList) {
		m.scan(term)
		role := Role(1) << slices.Index(roleNames[:], section)
		lex.terms.insertTerm(m.Words, exactly).role |= role
		if role&Action != 0 && len(m.Words) == 1 {
			lex.insertStems(&m, true).role |= role
		}
	}
	var concept Concept
	var last string
	for section, term := range Terms(ConceptList) {
		if section != last {
			concept, last = concept+1, section
		}
		m.scan(term)
		if e := lex.insertStems(&m, concept != Everyday); e.concepts[0] == 0 {
			e.concepts[0] = concept
		} else if e.concepts[0] != concept {
			e.concepts[1] = concept
		}
	}
	return lex
})

// Reader reads messages. It is not safe for concurrent use.
type Reader struct {
	lex     *lexicon
	added   table
	message Message
}

// NewReader returns a reader that knows the built-in word lists.
func NewReader() *Reader { return &Reader{lex: builtIn()} }

// Add gives a term one more role. It cannot take a role from any term.
func (r *Reader) Add(term string, role Role) {
	if r.message.scan(term); len(r.message.Words) > 0 {
		r.added.insertTerm(r.message.Words, exactly).role |= role
	}
}

// Read analyses text. The result is valid until the reader's next use.
func (r *Reader) Read(text string) *Message {
	m := &r.message
	m.scan(text)
	for i := range m.Words {
		r.tag(m.Words[i:])
	}
	m.parse()
	return m
}

// tag describes words[0] by the longest terms that start with it.
func (r *Reader) tag(words []Word) {
	w := &words[0]
	if w.Shape == Mention {
		w.Role = Courtesy
		return
	}
	w.Role, w.Span = r.lex.terms.longest(words)
	if r.added.used > 0 {
		if role, span := r.added.longest(words); role != 0 {
			w.Role |= role
			w.Span = max(w.Span, span)
		}
	}
	e := r.lex.stems.find(w.Stem)
	if e.key == 0 && w.Role == 0 && w.Shape == Plain && w.to-w.from >= minRepaired {
		if stem := r.lex.repair(r.message.Letters(w)); stem != 0 {
			w.Stem, w.Misspelt, e = stem, true, r.lex.stems.find(stem)
		}
	}
	w.Verb, w.Concepts = e.role, e.concepts
	key := w.Stem
	for i := 1; e.more && i < len(words); i++ {
		key = Pair(key, words[i].Stem)
		if e = r.lex.stems.find(key); e.concepts[0] != 0 {
			w.Concepts = e.concepts
		}
	}
}

// longest returns the role and length of the longest term that begins words.
func (t *table) longest(words []Word) (role Role, span int32) {
	key := words[0].Hash
	e := t.find(key)
	role, span = e.role, 1
	for i := 1; e.more && i < len(words) && words[i].Gap == NoGap; i++ {
		key = Pair(key, words[i].Hash)
		if e = t.find(key); e.role != 0 {
			role, span = e.role, int32(i+1)
		}
	}
	return role, span
}
