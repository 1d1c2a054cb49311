package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
)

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

// choose selects the subjects of one clause, if they account for most of its
// words. It reports whether they account for all.
func (s *subjects) choose(m *english.Message, c *english.Clause, route *card.Route) (answered bool) {
	explained, unexplained := s.count(m, c)
	best := 0
	for _, subject := range s.touched {
		best = max(best, s.tallies[subject].strength)
	}
	// One word of a description is enough only if it is distinctive, no verb, and all that is asked.
	needed := named
	asked := c.Asks() || c.Roles&english.Measure != 0 && len(m.Clauses) == 1
	if asked && explained > 0 && unexplained == 0 && len(s.touched) == 1 && !m.IsPast(&m.Words[s.tallies[s.touched[0]].word]) {
		needed = described
	}
	for _, subject := range s.touched {
		t := s.tallies[subject]
		s.tallies[subject] = tally{}
		rivalled := t.strength < best && s.sharesCue(m, t.word, subject)
		if t.strength < needed || rivalled || unexplained > explained || unexplained == explained && !c.Asks() {
			continue
		}
		answered = unexplained == 0
		if name := s.names[subject]; !slices.Contains(route.Observations, name) && len(route.Observations) < maxObservations {
			route.Observations = append(route.Observations, name)
			s.matched = append(s.matched, m.Term(t.word, 1))
		}
	}
	return answered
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
	if !s.mayApply(m.Words[c.Head:c.To]) {
		return 0, 0
	}
	for i := c.Head; i < c.To; i++ {
		w := &m.Words[i]
		// "Driving" is not about a drive, unless a subject has that very word.
		key := w.Stem
		if m.IsGerund(w) || m.IsPast(w) && s.isCue(w.Hash) {
			key = w.Hash
		}
		hit := s.note(key, i, isVerb(m, c, i) || key != w.Hash && m.IsPast(w))
		if i > c.Head && s.note(english.Pair(m.Words[i-1].Stem, w.Stem), i, false) && !isNeutral(w) {
			hit = true
		}
		if hit {
			explained++
		} else {
			unexplained += distraction(m, c, i)
		}
	}
	return explained, unexplained
}

func (s *subjects) mayApply(words []english.Word) bool {
	for i := range words {
		if s.isCue(words[i].Stem) || i > 0 && s.isCue(english.Pair(words[i-1].Stem, words[i].Stem)) {
			return true
		}
	}
	return false
}

// distraction is how strongly a word that is no cue says that the clause is about something else.
func distraction(m *english.Message, c *english.Clause, i int) int {
	switch w := &m.Words[i]; {
	case i > c.Head && w.Concepts[0].IsOwn() && !w.Is(english.Function|english.Measure): // "the approval process"
		return 2
	case isNeutral(w), w.Shape != english.Plain, i == c.Head+1 && m.Term(c.Head, 1) == "how":
		return 0
	case w.Concepts[0] == english.Everyday && (i < 2 || m.Term(i-2, 2) != "in the"), w.Concepts[0] == 0 && i > 0 && m.IsTitled(w):
		return 2
	}
	return 1
}

// isVerb reports whether word i is used as one: "did it load", "what drives the routing".
func isVerb(m *english.Message, c *english.Clause, i int) bool {
	if i == c.Head || m.Words[i-1].Is(english.Determiner|english.Filler|english.Measure|english.Show) {
		return false
	}
	if i+1 == c.To {
		return m.Words[c.Head].Is(english.Do) && i > c.Head+1
	}
	return m.Words[i+1].Is(english.Determiner) && m.Words[i-1].Is(english.Wh|english.Subject)
}

// note tallies the cues of a key. A verb does not name a subject, though it may describe one.
func (s *subjects) note(key uint64, word int, verb bool) bool {
	cues := s.cues[key]
	for _, c := range cues {
		if verb && c.strength == named {
			continue
		}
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

// addMentions marks the words that are cues of an observation, and adds the listed values that they name.
func (s *subjects) addMentions(m *english.Message, skip []bool, found *match.Mentions) {
	if found.Used == nil {
		found.Used = make([]bool, len(m.Words))
	}
	var own match.Mentions
	if slices.ContainsFunc(m.Words, func(w english.Word) bool { return s.values[w.Stem] }) {
		own = s.index.Mentions(m, skip, match.Context{})
	}
	for i := range m.Words {
		found.Used[i] = found.Used[i] || !skip[i] && s.isCue(m.Words[i].Stem) || len(own.Values) > 0 && own.Used[i]
	}
	for _, value := range own.Values {
		if !slices.Contains(found.Values, value) {
			found.Values = append(found.Values, value)
		}
	}
}

// observe picks the observations for a question that is known to be about the
// present. Those of the focus serve a follow-up that names no other.
func (r *Router) observe(m *english.Message, route *card.Route, q *card.Query) {
	if len(route.Observations) == 0 && len(r.subjects.names) > 0 && q.Target == "" {
		route.Observations = r.subjects.closest(m, r.sentence.Placeholders(), q)
	}
	if q.FollowUp && len(route.Observations) == 0 && q.Target == r.context.Focus.Target && len(q.Values) == len(r.context.Focus.Values) {
		route.Observations = slices.Clone(r.context.Observations)
	}
	if q.Period = (card.Period{}); len(route.Observations) > 0 {
		q.Capabilities = nil
	}
}

// closest tries the subjects' own words, then their synonyms, then their listed values.
func (s *subjects) closest(m *english.Message, skip []bool, q *card.Query) (names []string) {
	s.touched = s.touched[:0]
	for i := range m.Words {
		w := &m.Words[i]
		if skip[i] = skip[i] || m.IsPast(w) || isVerb(m, &english.Clause{To: len(m.Words)}, i); !skip[i] && !isNeutral(w) {
			s.note(w.Stem, i, false)
		}
	}
	// A description's word is enough if the question names nothing else.
	needed := named
	if len(q.Values) == 0 && len(s.touched) == 1 {
		needed = described
	}
	for _, subject := range s.touched {
		needed = max(needed, s.tallies[subject].strength)
	}
	for _, subject := range s.touched {
		if s.tallies[subject].strength == needed {
			names = append(names, s.names[subject])
		}
		s.tallies[subject] = tally{}
	}
	if names == nil {
		found := s.index.Mentions(m, skip, match.Context{})
		if len(q.Values)+len(q.Capabilities) == 0 || len(found.Values) > 0 {
			names = found.Capabilities
		}
		for _, subject := range s.signatures {
			if names == nil && len(found.Values) > 0 && (len(q.Capabilities) == 0 || q.FollowUp) &&
				slices.ContainsFunc(subject.Parameters, func(p card.Parameter) bool { return slices.Contains(p.Values, found.Values[0].Value) }) {
				names = []string{subject.Name}
			}
		}
	}
	return names[:min(len(names), maxObservations)]
}
