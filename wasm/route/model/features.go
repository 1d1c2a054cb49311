package model

import "github.com/ancientos/ancient/wasm/route/english"

// Feature is one observation about a message, and the word that gave rise to it.
type Feature struct {
	Key  uint32
	Word int32
	row  uint32
}

// The kinds of feature. Each salts the hash of its value.
const (
	kindBias = iota + 1
	kindLength
	kindStem
	kindWord
	kindPair
	kindLetters
	kindConcept
	kindConceptPair
	kindFrame
	kindHead
	kindMood
	kindShape
	kindVerb
	kindEnd
)

// NewFeature hashes a value of some kind. Word is -1 for a feature of the whole message.
func NewFeature(kind, value uint64, word int32) Feature {
	return Feature{Key: uint32(english.Pair(kind, value) >> 32), Word: word}
}

// MessageFeatures appends the features of a message as a whole.
func MessageFeatures(dst []Feature, m *english.Message) []Feature {
	words := 0
	for i := range m.Clauses {
		words += m.Clauses[i].GistTo - m.Clauses[i].GistFrom
	}
	length := min(words, 4+words/4, 8)
	return append(dst, NewFeature(kindBias, 0, -1), NewFeature(kindLength, uint64(length), -1))
}

// ClauseFeatures appends the features of one clause. The trainer and the router
// both call it, so any change to it needs `make model`.
func ClauseFeatures(dst []Feature, m *english.Message, c *english.Clause) []Feature {
	from, to := c.GistFrom, c.GistTo
	if from == to {
		return dst
	}
	mood := uint64(c.Mood) << 2
	if c.Requested {
		mood |= 2
	}
	dst = append(dst, NewFeature(kindMood, mood, -1))
	if c.Marked {
		dst = append(dst, NewFeature(kindMood, mood|1, -1))
	}
	var head, previous, previousConcept uint64
	if c.Head < c.To {
		head = m.Words[c.Head].Stem
		dst = append(dst, NewFeature(kindHead, m.Words[c.Head].Hash, int32(c.Head)))
	}
	for i := from; i < to; i++ {
		w, at := &m.Words[i], int32(i)
		// Only the shape of a name, a number or a cited verb matters.
		opaque := w.Shape != english.Plain && w.Shape != english.Emoji || w.Quoted && w.Verb != 0
		stem := w.Stem
		if opaque {
			stem = english.Pair(kindShape, uint64(w.Shape))
		}
		dst = append(dst, NewFeature(kindStem, stem, at), NewFeature(kindPair, english.Pair(previous, stem), at))
		if previous = stem; opaque {
			continue
		}
		if w.Hash != stem {
			dst = append(dst, NewFeature(kindWord, w.Hash, at))
		}
		if w.Verb != 0 {
			dst = append(dst, NewFeature(kindVerb, verbUse(m, c, i), at))
		}
		concept, content := uint64(w.Concepts[0]), !w.Is(english.Function) && w.Shape == english.Plain
		if concept != 0 || content && w.Role == 0 {
			dst = append(dst, NewFeature(kindConcept, concept, at),
				NewFeature(kindFrame, english.Pair(head, concept), at),
				NewFeature(kindConceptPair, previousConcept<<8|concept, at))
			previousConcept = concept
		}
		if second := w.Concepts[1]; second != 0 {
			dst = append(dst, NewFeature(kindConcept, uint64(second), at))
		}
		if content {
			dst = letterFeatures(dst, m.Letters(w), at)
		}
	}
	return append(dst, NewFeature(kindEnd, previous, int32(to-1)))
}

// verbUse describes how an action word is used, whichever word it is.
func verbUse(m *english.Message, c *english.Clause, i int) uint64 {
	w := &m.Words[i]
	use := uint64(w.Verb)<<8 | uint64(c.Mood)<<2
	if w.Is(english.Action) {
		use |= 2
	}
	if i == c.Head {
		use |= 1
	}
	return use
}

// letterFeatures appends a word's runs of four letters, counting its two ends
// as letters. They survive a typo and link related words.
func letterFeatures(dst []Feature, letters []byte, at int32) []Feature {
	const longest = 14
	if len(letters) < 4 {
		return dst
	}
	run := uint32('^')<<16 | uint32(letters[0])<<8 | uint32(letters[1])
	for _, c := range letters[2:min(len(letters), longest)] {
		run = run<<8 | uint32(c)
		dst = append(dst, NewFeature(kindLetters, uint64(run)<<8, at))
	}
	return append(dst, NewFeature(kindLetters, uint64(run<<8|'$')<<8, at))
}
