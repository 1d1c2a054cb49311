package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/route/english"
)

var commonWords = []string{"the", "and", "for", "off", "you", "can", "turn", "this", "that", "with", "down", "please", "could"}

// mend respells a word that nothing knows, by the registry's words first.
func (x *Index) mend(w *word) {
	if len(w.text) < 3 || x.lexicon.grammar.get(hashOn(grammarSeed, w.text)) != nil {
		return
	}
	if key := hashOn(hashSeed, w.stem); x.lexicon.terms.get(key) != nil || x.postings.get(key) != nil {
		return
	}
	meant := x.speller.repair(w.text)
	if meant == "" && len(w.text) >= minRepaired {
		meant = x.lexicon.speller.repair(w.text)
	}
	if meant == "" {
		meant = x.unswap(w.text)
	}
	if meant != "" {
		w.text, w.stem = meant, x.lexicon.stem(meant)
	}
}

// unswap mends a short word, in which only a swap of two letters is surely a slip.
func (x *Index) unswap(typed string) string {
	var buffer [6]byte
	if len(typed) > len(buffer) {
		return ""
	}
	letters := buffer[:copy(buffer[:], typed)]
	for i := 1; i < len(letters); i++ {
		letters[i-1], letters[i] = letters[i], letters[i-1]
		key := uint64(hashSeed)
		for _, c := range letters {
			key = (key ^ uint64(c)) * hashPrime
		}
		if x.lexicon.common.get(key) != nil || len(letters) > 3 && x.postings.get(key) != nil {
			return string(letters)
		}
		letters[i-1], letters[i] = letters[i], letters[i-1]
	}
	return ""
}

// joinCompound reads "door bell" as one term where the registry has "doorbell".
func (x *Index) joinCompound(s *sentence, i int) {
	w, next := s.words[i], s.at(i+1)
	if w.class != 0 || !w.isPlain() || w.parts.count() > 1 || next.gap != english.NoGap || len(next.text) < 3 || !isLetters(next.text) {
		return
	}
	if key := hashOn(hashOn(hashSeed, w.text), next.stem); x.postings.get(key) != nil {
		w.meaning, w.parts = x.lexicon.term(key), span(i, i+2)
	}
}

// joinBin reads "put it in the bin" as "delete it".
func (l *lexicon) joinBin(s *sentence) {
	verb := slices.IndexFunc(s.words, func(w *word) bool { return w.means(toMove | toAdd | toSend) })
	for i := verb + 3; verb >= 0 && i < len(s.words); i++ {
		if w := s.words[i]; w.means(aBin) && s.words[i-1].text == "the" && s.words[i-2].is(preposition) && s.words[i-2].text != "from" &&
			s.words[i-2].parts.count() == 1 && (i+1 == len(s.words) || s.words[i+1].is(courtesy)) {
			v := s.words[verb]
			v.meaning, v.class, v.parts = l.meaningOf("delete"), 0, v.parts|w.parts
			w.meaning, w.parts = meaning{}, 0
		}
	}
}

var levels = []string{"up", "down", "on", "off"}

// tag gives word i the longest term that starts with it.
func (l *lexicon) tag(s *sentence, i int) {
	w := s.words[i]
	w.key, w.parts = hashOn(hashSeed, w.stem), span(i, i+1)
	if w.path && strings.Contains(w.text, "@") {
		address := l.meaningOf("mailto")
		w.senses, w.filter = address.senses, address.filter
	}
	if !w.isPlain() {
		return
	}
	// "Turn it back on" and "bring it back up" back nothing up.
	if next := s.at(i + 1).text; w.text == "back" && i >= 2 && !s.at(i-1).is(determiner|preposition|asking|joiner|courtesy) &&
		w.gap == english.NoGap &&
		(next == "on" || next == "off" || next == "down" ||
			next == "up" && (i+2 == len(s.words) || s.words[i+2].text == "again" || s.words[i+2].text == "please")) {
		w.key, w.class = 0, filler
		return
	}
	grammar, grammarEnd := longest(&l.grammar, s, i, hashOn(grammarSeed, w.text), func(key uint64, w *word) uint64 { return hashOn(hashOn(key, " "), w.text) })
	term, termEnd := longest(&l.terms, s, i, w.key, func(key uint64, w *word) uint64 { return hashOn(key, w.stem) })
	// In "turn the heating up" nothing is heated up.
	before := s.at(i - 1).text
	if termEnd == i+2 && (isGerund(w) || before == "the" || before == "my") && w.stem != "back" && slices.Contains(levels, s.words[i+1].text) {
		if alone := l.terms.get(w.key); alone.isNoun() {
			term, termEnd = alone, i+1
		}
	}
	switch {
	case termEnd > grammarEnd:
		w.meaning, w.class, w.parts = term.meaning, grammar.class&(negation|wh|subject), span(i, termEnd)
		if w.means(toCarryOut) {
			w.class |= lightVerb
		}
	case grammarEnd > i:
		w.class, w.parts = grammar.class, span(i, grammarEnd)
		if termEnd == grammarEnd && (termEnd > i+1 || w.is(particle|lightVerb|timing|again|watching|outcome|speech)) {
			w.meaning = term.meaning
		} else if !w.is(particle | lightVerb | timing) {
			w.key = 0 // so that "not" is not "note"
		}
	}
}

// longest returns the longest term of a list that starts at word i, whose key is given, and where it ends.
func longest(list *table[entry], s *sentence, i int, key uint64, extend func(uint64, *word) uint64) (found *entry, end int) {
	found = &noEntry
	for j := i; j < len(s.words) && (j == i || s.words[j].gap == english.NoGap && !s.words[j].quoted); j++ {
		if j > i {
			key = extend(key, s.words[j])
		}
		e := list.get(key)
		if e != nil && (e.class != 0 || e.senses != nil) {
			found, end = e, j+1
		}
		if e == nil || !e.prefix {
			break
		}
	}
	return found, max(end, i)
}

// joinParticles gives the verb of "shut the server down" the meaning of "shut down",
// and tells the "on" of "lights on" from that of "on the list".
func (l *lexicon) joinParticles(s *sentence) {
	verb, switched := -1, false
	for i := range s.words {
		w, next := s.words[i], s.at(i+1)
		if w.gap != english.NoGap || w.is(joiner|because) {
			verb = -1
		}
		if w.text == "back" && verb < 0 && w.parts.count() == 1 && (i == 0 || s.words[i-1].is(courtesy|asking) || s.words[i-1].parts == 0) {
			verb = i // "back the photos up"
			continue
		}
		if !w.is(particle) {
			if verb < 0 && w.isPlain() && w.parts.count() == 1 && (w.isVerb() || w.is(lightVerb)) && !s.at(i-1).is(determiner) {
				verb = i
			}
			continue
		}
		final := next == &noWord || next.gap != english.NoGap ||
			next.is(empty&^(determiner|pronoun)|because|condition|timing|alternative|particle|subject)
		if v := s.at(verb); verb >= 0 && (final && next.text != "to" || w.text == "off" || w.text == "back" && final) {
			if phrasal := l.term(hashOn(v.key, w.stem)); phrasal.senses != nil {
				v.meaning, v.class, v.parts = phrasal, 0, v.parts|w.parts
				w.meaning, w.class, w.parts, verb = meaning{}, 0, 0, -1
				continue
			}
		}
		switching := s.at(verb).means(toSwitch)
		if w.is(preposition) && (!final || next.is(timing)) && (!switching || switched) && (verb >= 0 || !final) {
			w.meaning, w.class = meaning{}, preposition
		} else {
			w.class, switched = particle, true
		}
	}
}
