package route

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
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
	cues    map[uint64][]cue // by stem, or by the pair of stems of a longer term
	tallies []tally
	touched []int
	matched []string
}

// tally is the evidence for one subject in one clause.
type tally struct {
	strength int
	word     int // the strongest cue
}

func newSubjects(list []card.Subject, reader *english.Reader) subjects {
	s := subjects{cues: map[uint64][]cue{}}
	for _, subject := range list {
		if subject.Name == "" {
			continue
		}
		s.names = append(s.names, subject.Name)
		provider, own := "", subject.Name
		if dot := strings.LastIndexByte(own, '.'); dot >= 0 {
			provider, own = own[:dot], own[dot+1:]
		}
		// A name such as weather.current says nothing but its provider.
		strength := described
		if s.addWords(reader.Read(spaced(own)).Words, named) == 0 {
			strength = named
		}
		s.addWords(reader.Read(spaced(provider)).Words, strength)
		s.addWords(reader.Read(subject.Description).Words, described)
		for _, term := range subject.Terms {
			s.addTerm(reader.Read(term).Words)
		}
	}
	s.tallies = make([]tally, len(s.names))
	return s
}

func spaced(name string) string { return strings.NewReplacer("_", " ", ".", " ").Replace(name) }

// isNeutral reports whether a word could be part of a question about anything.
func isNeutral(w *english.Word) bool {
	return w.Is(english.Function|english.Show|english.Measure|english.Particle|english.Idiom) || w.Shape == english.Emoji
}

func (s *subjects) addWords(words []english.Word, strength int) (added int) {
	for i := range words {
		if !isNeutral(&words[i]) {
			s.add(words[i].Stem, strength)
			added++
		}
	}
	return added
}

// addTerm makes a term of several words a cue only where they stand together.
func (s *subjects) addTerm(words []english.Word) {
	if len(words) == 1 {
		s.add(words[0].Stem, named)
		return
	}
	s.addWords(words, described)
	if n := len(words); n > 1 {
		s.add(english.Pair(words[n-2].Stem, words[n-1].Stem), named)
	}
}

func (s *subjects) add(key uint64, strength int) {
	subject, cues := len(s.names)-1, s.cues[key]
	if n := len(cues); n > 0 && cues[n-1].subject == subject {
		cues[n-1].strength = max(cues[n-1].strength, strength)
		return
	}
	s.cues[key] = append(cues, cue{subject, strength})
}

// observe fills Observations and r.parts, and reports whether it selected any.
func (r *Router) observe(m *english.Message, route *card.Route) bool {
	r.parts, r.subjects.matched = r.parts[:0], r.subjects.matched[:0]
	for i := range m.Clauses {
		var p part
		if c := &m.Clauses[i]; len(r.subjects.names) > 0 && isAboutNow(m, c) && reportOf(m, c) < 0 {
			p = r.subjects.choose(m, c, route)
		}
		r.parts = append(r.parts, p)
	}
	return len(route.Observations) > 0
}

// isAboutNow reports whether a clause could ask for a reading: a question that
// is not "how do I", or a bare subject such as "disk space".
func isAboutNow(m *english.Message, c *english.Clause) bool {
	if !c.Asks() {
		return c.Mood == english.Statement && !m.Words[c.Head].Is(english.Subject) && c.To-c.Head <= 4
	}
	next := min(c.Head+1, c.To-1)
	switch string(m.Letters(&m.Words[next])) {
	case "do", "can", "to", "should", "would":
		return string(m.Letters(&m.Words[c.Head])) != "how"
	}
	return true
}

// choose selects the subjects of one clause, if they account for most of its words.
func (s *subjects) choose(m *english.Message, c *english.Clause, route *card.Route) part {
	explained, unexplained := s.count(m, c)
	best := 0
	for _, subject := range s.touched {
		best = max(best, s.tallies[subject].strength)
	}
	// One word of a description is enough only if it is distinctive and all that is asked.
	needed := named
	if unexplained == 0 && len(s.touched) == 1 && c.Asks() {
		needed = described
	}
	var p part
	for _, subject := range s.touched {
		t := s.tallies[subject]
		s.tallies[subject] = tally{}
		rivalled := t.strength < best && s.sharesCue(m, t.word, subject)
		if t.strength < needed || rivalled || unexplained > explained || unexplained == explained && !c.Asks() {
			continue
		}
		p = part{observed: true, answered: unexplained == 0}
		if name := s.names[subject]; !slices.Contains(route.Observations, name) && len(route.Observations) < maxObservations {
			route.Observations = append(route.Observations, name)
			s.matched = append(s.matched, m.Term(t.word, 1))
		}
	}
	return p
}

// sharesCue reports whether the word that points to a subject points as strongly to another.
func (s *subjects) sharesCue(m *english.Message, word, subject int) bool {
	cues := s.cues[m.Words[word].Stem]
	own := slices.IndexFunc(cues, func(c cue) bool { return c.subject == subject })
	return own >= 0 && slices.ContainsFunc(cues, func(c cue) bool { return c.subject != subject && c.strength >= cues[own].strength })
}

// count tallies the cues in a clause, and weighs the words that are cues against those that are not.
func (s *subjects) count(m *english.Message, c *english.Clause) (explained, unexplained int) {
	s.touched = s.touched[:0]
	for i := c.Head; i < c.To; i++ {
		w := &m.Words[i]
		hit := s.note(w.Stem, i)
		if i > c.Head && s.note(english.Pair(m.Words[i-1].Stem, w.Stem), i) {
			hit = true
		}
		switch {
		case hit:
			explained++
		case isNeutral(w), w.Shape != english.Plain:
		case w.Concepts[0] == english.Everyday:
			unexplained += 2
		default:
			unexplained++
		}
	}
	return explained, unexplained
}

func (s *subjects) note(key uint64, word int) bool {
	cues := s.cues[key]
	for _, c := range cues {
		t := &s.tallies[c.subject]
		if t.strength == 0 {
			s.touched = append(s.touched, c.subject)
		}
		if t.strength == 0 || c.strength == named {
			t.word = word
		}
		t.strength += c.strength
	}
	return len(cues) > 0
}
