package query

import (
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// The kinds of feature. Each salts the hash of its value.
const (
	kindBias = iota + 1
	kindLength
	kindWord
	kindStem
	kindClass
	kindJumble
	kindStart
	kindStems
	kindClasses
	kindThree
	kindFrame
	kindMood
	kindEnd
	kindAround // and the kinds after it, one for each neighbour
)

// The classes of word that are not a form, a concept or a single word.
const (
	classNamed = 1<<8 + iota
	classVerb
	classOpen
	classEdge
)

// closed covers the words that give a sentence its structure.
const closed = english.Function | english.Particle | english.Negation | english.Be | english.Do | english.Condition

// Name marks the terms whose words the installation has a meaning for.
func (s *Sentence) Name(named []bool) {
	for i := 0; i < len(s.Terms) && named != nil; i++ {
		t := &s.Terms[i]
		t.named = named[t.From] && named[t.To-1]
	}
}

// Describe computes the features of the sentence. The trainer calls it too, so
// any change to it needs `make model`.
func (s *Sentence) Describe() []model.Feature {
	f := append(s.features[:0], model.NewFeature(kindBias, 0, -1),
		model.NewFeature(kindLength, uint64(min(len(s.Terms), 4+len(s.Terms)/4, 8)), -1))
	for i := range s.m.Clauses {
		c := &s.m.Clauses[i]
		mood := uint64(c.Mood) << 1
		if c.Marked {
			mood++
		}
		f = append(f, model.NewFeature(kindMood, mood, -1))
	}
	var stem, class, earlier uint64
	for i := range s.Terms {
		t := &s.Terms[i]
		w, at := &s.m.Words[t.From], int32(t.From)
		if s.classify(t, w); t.opens {
			stem, class, earlier = 0, 0, 0
		}
		classes := english.Pair(class, t.class)
		f = append(f, model.NewFeature(kindStem, t.stem, at), model.NewFeature(kindStems, english.Pair(stem, t.stem), at),
			model.NewFeature(kindThree, english.Pair(earlier, classes), at), model.NewFeature(kindFrame, english.Pair(t.head, t.stem), at))
		if t.word != t.stem {
			f = append(f, model.NewFeature(kindWord, t.word, at))
		}
		if t.class != t.stem || class != stem {
			f = append(f, model.NewFeature(kindClasses, classes, at))
		}
		if t.class != t.stem {
			f = append(f, model.NewFeature(kindClass, t.class, at), model.NewFeature(kindFrame, english.Pair(t.head, t.class), at))
		}
		if t.form == ordinary && !w.Is(closed) {
			letters := s.m.Letters(w)
			f = append(f, model.NewFeature(kindJumble, english.Jumble(letters), at), model.NewFeature(kindStart, start(letters), at))
		}
		stem, class, earlier = t.stem, t.class, class
	}
	s.features = append(f, model.NewFeature(kindEnd, stem, -1), model.NewFeature(kindEnd, english.Pair(s.Terms[len(s.Terms)-1].head, stem), -1),
		model.NewFeature(kindEnd, english.Pair(earlier, class), -1))
	return s.features
}

// start returns the first four letters, which most misspellings and derived words keep.
func start(letters []byte) (packed uint64) {
	for _, c := range letters[:min(len(letters), 4)] {
		packed = packed<<8 | uint64(c)
	}
	return packed
}

// classify gives a term its hashes. A word's class is all that a model knows
// of it if it was not in the training sentences.
func (s *Sentence) classify(t *Term, w *english.Word) {
	t.word, t.stem = w.Hash, w.Stem
	switch {
	case t.form != ordinary:
		t.stem = uint64(t.form) << 16
		if t.word, t.class = t.stem, t.stem; t.named {
			t.class++
		}
	case w.Shape == english.Mention:
		t.word, t.stem, t.class = classEdge, classEdge, classEdge
	case w.Is(closed):
		t.class = t.stem
	case t.named:
		t.class = classNamed<<8 | s.inflection(w)
	case w.Concepts[0] != 0 && w.Verb == 0:
		t.class = uint64(w.Concepts[0])
	case w.Verb != 0:
		t.class = classVerb<<8 | s.inflection(w)
	default:
		t.class = classOpen<<8 | s.inflection(w)
	}
}

func (s *Sentence) inflection(w *english.Word) uint64 {
	switch {
	case s.m.IsPast(w):
		return 1
	case s.m.IsGerund(w):
		return 2
	}
	return 0
}

// edge stands beyond either end of a clause.
var edge = Term{stem: classEdge, class: classEdge}

// DescribeTerm computes the features of one term of a sentence that has been described.
func (s *Sentence) DescribeTerm(i int) []model.Feature {
	t, before, earlier, after, later := &s.Terms[i], &edge, &edge, &edge, &edge
	if !t.opens && i > 0 {
		if before = &s.Terms[i-1]; !before.opens && i > 1 {
			earlier = &s.Terms[i-2]
		}
	}
	if i+1 < len(s.Terms) && !s.Terms[i+1].opens {
		if after = &s.Terms[i+1]; i+2 < len(s.Terms) && !s.Terms[i+2].opens {
			later = &s.Terms[i+2]
		}
	}
	w := &s.m.Words[t.From]
	jumble, place := t.stem, uint64(w.Gap)<<2
	if t.form == ordinary {
		jumble = english.Jumble(s.m.Letters(w))
	}
	if i == 0 {
		place |= 1
	}
	if i == len(s.Terms)-1 {
		place |= 2
	}
	pair := english.Pair
	s.context = s.context[:0]
	for kind, value := range [...]uint64{
		t.word, t.stem, jumble, pair(t.class, place), pair(before.stem, t.stem), pair(t.stem, after.class),
		pair(before.stem, t.class), pair(t.class, after.stem), pair(t.head, t.stem), pair(earlier.stem, before.stem), pair(after.stem, later.stem),
		pair(pair(before.class, t.class), after.class), pair(pair(earlier.class, before.class), t.class), pair(pair(t.class, after.class), later.class),
	} {
		s.context = append(s.context, model.NewFeature(kindAround+uint64(kind), value, int32(t.From)))
	}
	return s.context
}
