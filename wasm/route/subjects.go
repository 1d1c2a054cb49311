package route

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
)

// How strongly a word points to a subject. It takes named to select one.
const (
	described = 1 // it is in the description, or names the provider
	named     = 2 // it is in the name or a term
)

// maxObservations is the most observations that one question selects.
const maxObservations = 16

type cue struct {
	subject  int
	strength int
}

// subjects finds the observations that a clause asks about.
type subjects struct {
	names   []string
	cues    map[uint64][]cue // by word, by stem, or by the pair of stems of a longer term
	filter  [64]uint64       // a bit for each key of cues; it spares most look-ups
	tallies []tally
	touched []int
	matched []string
	// index knows the subjects' listed values, and synonyms of their words.
	index      *match.Index
	signatures []card.Signature
	values     map[uint64]bool // the stems in their listed values
}

// tally is the evidence for one subject in one clause.
type tally struct {
	strength int
	word     int // the strongest cue
}

func newSubjects(list []card.Subject, reader *english.Reader) subjects {
	s := subjects{cues: map[uint64][]cue{}, values: map[uint64]bool{}}
	for _, subject := range list {
		if subject.Name == "" {
			continue
		}
		s.names = append(s.names, subject.Name)
		s.signatures = append(s.signatures, card.Signature{
			Name: subject.Name, Description: subject.Description, ReadOnly: true, Parameters: subject.Params,
		})
		for _, param := range subject.Params {
			for _, w := range reader.Read(spaced(strings.Join(param.Values, " "))).Words {
				s.values[w.Stem] = true
			}
		}
		provider, own := "", subject.Name
		if dot := strings.LastIndexByte(own, '.'); dot >= 0 {
			provider, own = own[:dot], own[dot+1:]
		}
		// A name such as weather.current says nothing but its provider.
		strength, words := described, reader.Read(spaced(own)).Words
		if s.addWords(words, named) == 0 {
			strength = named
			if len(words) == 1 && words[0].Is(english.Measure) {
				s.add(words[0].Stem, described)
			}
		}
		s.addWords(reader.Read(spaced(provider)).Words, strength)
		s.addDescription(reader.Read(subject.Description).Words)
		for _, term := range subject.Terms {
			s.addTerm(reader.Read(term).Words)
		}
	}
	for key := range s.cues {
		reader.Know(key)
		s.filter[key>>58] |= 1 << (key >> 52 & 63)
	}
	s.index = match.New(s.signatures)
	s.tallies = make([]tally, len(s.names))
	return s
}

func (s *subjects) isCue(key uint64) bool {
	return s.filter[key>>58]&(1<<(key>>52&63)) != 0 && s.cues[key] != nil
}

func spaced(name string) string { return strings.NewReplacer("_", " ", ".", " ").Replace(name) }

// isNeutral reports whether a word could be part of a question about anything.
func isNeutral(w *english.Word) bool {
	return w.Is(english.Function|english.Show|english.Measure|english.Particle|english.Idiom) || w.Shape == english.Emoji
}

func (s *subjects) addWords(words []english.Word, strength int) (added int) {
	for i := range words {
		if !isNeutral(&words[i]) {
			s.addWord(&words[i], strength)
			added++
		}
	}
	return added
}

// addDescription also keeps pairs of neutral words, which may be all that a
// description has: "how long the machine has been up".
func (s *subjects) addDescription(words []english.Word) {
	s.addWords(words, described)
	for i := 1; i < len(words); i++ {
		a, b := &words[i-1], &words[i]
		empty := a.Is(english.Determiner) || a.Is(english.Function) && b.Is(english.Function)
		if isNeutral(a) && isNeutral(b) && !empty {
			s.add(english.Pair(a.Stem, b.Stem), described)
		}
	}
}

// addTerm makes a term of several words a cue only where they stand together.
func (s *subjects) addTerm(words []english.Word) {
	if len(words) == 1 {
		s.addWord(&words[0], named)
		return
	}
	s.addWords(words, described)
	if n := len(words); n > 1 {
		s.add(english.Pair(words[n-2].Stem, words[n-1].Stem), named)
	}
}

func (s *subjects) addWord(w *english.Word, strength int) {
	s.add(w.Stem, strength)
	s.add(w.Hash, strength)
}

func (s *subjects) add(key uint64, strength int) {
	subject, cues := len(s.names)-1, s.cues[key]
	if n := len(cues); n > 0 && cues[n-1].subject == subject {
		cues[n-1].strength = max(cues[n-1].strength, strength)
		return
	}
	s.cues[key] = append(cues, cue{subject, strength})
}
