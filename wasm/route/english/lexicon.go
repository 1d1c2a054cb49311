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

const (
	// Everyday is the concept of words that have nothing to do with running a system.
	Everyday Concept = iota + 1
	program
)

// IsOwn reports whether a concept is about the runtime itself: approvals, plugins, jobs.
func (c Concept) IsOwn() bool { return builtIn().own[c] }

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
	own   [256]bool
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
			lex.own[concept] = strings.HasSuffix(section, "*")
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
