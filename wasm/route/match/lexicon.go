package match

import (
	_ "embed" // the word lists
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed grammar.txt
	grammarText string
	//go:embed verbs.txt
	verbsText string
	//go:embed nouns.txt
	nounsText string
)

// class is the set of grammatical parts that a word can play. Each is a section of grammar.txt.
type class uint32

const (
	courtesy class = 1 << iota
	asking
	suggesting
	wishing
	needing
	wh
	auxiliary
	subject
	determiner
	pronoun
	preposition
	particle
	filler
	joiner
	alternative
	because
	condition
	negation
	retraction
	speech
	hypothesis
	outcome
	dictation
	likewise
	again
	watching
	timing
	lightVerb
	assent
	vague

	// empty covers the words that a request may hold without a capability accounting for them.
	empty = courtesy | asking | suggesting | wishing | needing | determiner | pronoun | preposition | filler | joiner | likewise | again
)

var classNames = []string{
	"courtesy", "asking", "suggesting", "wishing", "needing", "wh", "auxiliary", "subject", "determiner", "pronoun",
	"preposition", "particle", "filler", "joiner", "alternative", "because", "condition", "negation", "retraction", "speech",
	"hypothesis", "outcome", "dictation", "likewise", "again", "watching", "timing", "light_verb", "assent", "vague",
}

// entry is what a word list says of a term.
type entry struct {
	meaning
	class class
	// prefix is set if a longer term starts with this one.
	prefix bool
}

type lexicon struct {
	grammar   table[entry] // by exact spelling
	terms     table[entry] // by stem
	common    table[entry] // commonWords
	forms     map[string]string
	irregular sieve // the keys of forms
	speller   speller
}

// loadLexicon reads the word lists when they are first needed.
var loadLexicon = sync.OnceValue(func() *lexicon {
	l := &lexicon{forms: map[string]string{}}
	for header, body := range sections(grammarText) {
		for term := range terms(body) {
			if form, base, ok := strings.Cut(term, "="); ok {
				l.forms[form] = base
				l.irregular.add(form)
			} else {
				l.addGrammar(term, 1<<slices.Index(classNames, header))
			}
		}
	}
	for _, text := range commonWords {
		entryOf(&l.common, hashOn(hashSeed, text))
	}
	l.addConcepts(verbsText, true)
	l.addConcepts(nounsText, false)
	return l
})

func (l *lexicon) addGrammar(term string, c class) {
	key, words := uint64(hashSeed), strings.Fields(term)
	for i, text := range words {
		key = hashOn(hashOn(key, " "), text)
		e := entryOf(&l.grammar, key)
		if i == len(words)-1 {
			e.class |= c
		} else {
			e.prefix = true
		}
	}
}

// addConcepts reads sections of the form "[name=alias* !opposite] synonyms ~ hints".
func (l *lexicon) addConcepts(text string, verbs bool) {
	for header, body := range sections(text) {
		names := strings.Split(header, " !")
		name, activity := strings.CutSuffix(names[0], "*")
		aliases := strings.Split(name, "=")
		name = aliases[0]
		c := &concept{name: name, key: hashOn(hashSeed, "#"+name), verb: verbs, noun: !verbs || activity, opposites: names[1:], tags: tagOf[name]}
		for _, alias := range aliases {
			c.stems = append(c.stems, hashOn(hashSeed, l.stem(alias)))
		}
		for i, is := range [...]bool{c.verb, c.noun, activity, len(c.opposites) > 0} {
			if is {
				c.tags |= anyVerb << i
			}
		}
		synonyms, hints, _ := strings.Cut(body, "~")
		for term := range terms(synonyms) {
			l.addTerm(term, sense{c, false})
		}
		for term := range terms(hints) {
			l.addTerm(term, sense{c, true})
		}
	}
}

// addTerm files a term under its stems run together, so that "back up" is "backup".
func (l *lexicon) addTerm(term string, s sense) {
	key := uint64(hashSeed)
	for rest, more := term, true; more; {
		var text string
		text, rest, more = strings.Cut(rest, " ")
		key = hashOn(key, l.stem(text))
		e := entryOf(&l.terms, key)
		if more {
			e.prefix = true
		} else if e.addSense(s); len(e.senses) == 1 && text == term {
			l.speller.add(text)
		}
	}
}

// sections yields the header and body of each "[header]" of a word list.
func sections(text string) func(yield func(header, body string) bool) {
	return func(yield func(header, body string) bool) {
		for _, section := range strings.Split(text, "\n[")[1:] {
			header, body, _ := strings.Cut(section, "]")
			body, _, _ = strings.Cut(body, "\n#")
			if !yield(header, body) {
				return
			}
		}
	}
}

func terms(list string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for term := range strings.SplitSeq(list, ",") {
			if term = strings.TrimSpace(term); term != "" && !yield(term) {
				return
			}
		}
	}
}

// baseOf looks up an irregular form.
func (l *lexicon) baseOf(text string) (base string, ok bool) {
	if l.irregular.mayHave(text) {
		base, ok = l.forms[text]
	}
	return base, ok
}

// stem is the part of a word that its inflections share.
func (l *lexicon) stem(text string) string {
	if base, ok := l.baseOf(text); ok {
		if base == text {
			return text
		}
		text = base
	}
	n := len(text)
	if n <= 3 {
		return text
	}
	if text[n-1] == 's' && text[n-2] != 's' && text[n-2] != 'u' {
		n--
	}
	switch w := text[:n]; {
	case n > 5 && w[n-3:] == "ing":
		n -= 3
	case n > 4 && w[n-2:] == "ed" && w[n-3] != 'e':
		n -= 2
	case n > 3 && w[n-1] == 'e':
		n--
	}
	if n > 3 && (text[n-1] == 'y' || text[n-1] == 'i' || text[n-1] == text[n-2] && !isDigit(text[n-1])) {
		n--
	}
	return text[:n]
}

const (
	hashSeed  = 0xcbf29ce484222325
	hashPrime = 0x100000001b3
	// grammarSeed is the hash of the space that starts each key of the grammar.
	grammarSeed = (hashSeed ^ ' ') * hashPrime % (1 << 64)
)

// hashOn continues an FNV-1a hash.
func hashOn(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * hashPrime
	}
	return hash
}

// term returns the meaning of the term with this key, which may be one that no list has.
func (l *lexicon) term(key uint64) meaning {
	if e := l.terms.get(key); e != nil {
		return e.meaning
	}
	return meaning{key: key}
}

func (l *lexicon) meaningOf(word string) meaning { return l.term(hashOn(hashSeed, l.stem(word))) }

// entryOf returns the entry of a list with this key, which it adds if there is none.
func entryOf(list *table[entry], key uint64) *entry {
	e := list.get(key)
	if e == nil {
		e = &entry{meaning: meaning{key: key}}
		list.add(key, e)
	}
	return e
}
