package english

import (
	"slices"
	"strings"
)

// settle decides whether a clause that starts with an action verb really is an
// order, now that its end and the clause before it are known.
func (m *Message) settle(c *Clause) {
	if c.Head < c.To && m.is(c.Head, Retraction) || c.From < c.To && m.is(c.From, Retraction) {
		m.retract(c)
		return
	}
	if c.Mood == Citation && !m.Words[c.To-1].Quoted {
		c.Mood = Statement
	}
	if c.Mood != Order {
		m.contrast(c)
		return
	}
	switch mood, shared := m.sharedMood(c); {
	case shared:
		c.Mood, c.Listed = mood, true
	case m.isImagined(c):
		c.Mood = Question
	case m.isReported(c):
		c.Mood = Citation
	case !c.Requested && m.isNounPhrase(c):
		c.Mood = Statement
	}
}

// isImagined recognises "hypothetically, could you stop it" and "would you stop it in theory".
func (m *Message) isImagined(c *Clause) bool {
	const reach = 12 // words
	return c.Requested && m.has(c.From, c.Head, Request) && m.has(max(0, c.From-reach), min(c.To+reach, len(m.Words)), Hypothesis)
}

// isReported recognises "the error said: delete it", but not "I said, delete it".
func (m *Message) isReported(c *Clause) bool {
	return m.Words[c.From].Gap == Comma && m.is(c.From-1, Speech) && c.From > 1 &&
		!slices.ContainsFunc(m.Words[max(0, c.From-3):c.From], func(w Word) bool {
			return w.Is(Subject) && (m.spells(&w, "i") || m.spells(&w, "you")) || m.spells(&w, "as") || m.spells(&w, "that")
		})
}

// retract turns the order just before "never mind" into a prohibition.
func (m *Message) retract(c *Clause) {
	if n := len(m.Clauses); n > 1 && m.Clauses[n-2].Mood == Order {
		m.Clauses[n-2].Mood, c.Mood = Prohibition, Prohibition
	} else if c.Mood == Order {
		c.Mood = Statement
	}
}

// contrast sets aside the first half of "I don't want a summary, show me the map".
func (m *Message) contrast(c *Clause) {
	if n := len(m.Clauses); n > 1 && (c.Asks() || c.Roles&Want != 0 && c.Roles&Negation == 0) {
		previous := &m.Clauses[n-2]
		if previous.Mood == Statement && previous.Roles&(Negation|Want) == Negation|Want && previous.Roles&Wh == 0 {
			previous.Mood = Prohibition
		}
	}
}

// sharedMood finds a verb that only continues a list in the clause before it:
// "who can stop and delete jobs", "don't edit, move or delete anything".
func (m *Message) sharedMood(c *Clause) (Mood, bool) {
	first := &m.Words[c.From]
	if len(m.Clauses) < 2 || first.Gap >= Stop || c.Requested {
		return 0, false
	}
	previous := &m.Clauses[len(m.Clauses)-2]
	if previous.Mood == Enquiry && c.Head == c.From && m.Text[first.Start-1] == '(' {
		return Statement, true // "list the files (drop the header)" qualifies the listing
	}
	joiner := string(m.Letters(first))
	told := previous.Roles&(Speech|Hypothesis) != 0 // "it plans to stop plex and then delete it"
	listed := (c.Head == c.From+1 || told && m.is(c.Head-1, Joiner)) && (joiner == "and" || joiner == "or")
	if previous.Mood == Question && listed && m.has(previous.From, previous.Head, Request) {
		return Question, true // the rest of an imagined request
	}
	if previous.Mood == Order || previous.Mood == Aside || !listed && c.Head != c.From {
		return 0, false
	}
	if previous.Mood == Statement && previous.Head == c.From-1 {
		return 0, false // a lone verb shares this clause's mood: "install or update it"
	}
	endsInVerb := m.is(c.From-1, Action) && (listed || c.To == c.Head+int(m.Words[c.Head].Span) || previous.Mood == Prohibition)
	if endsInVerb && previous.Mood != Enquiry || listed && joiner == "or" {
		return previous.Mood, true
	}
	if !listed || first.Gap != NoGap && previous.To-previous.Head > 2 {
		return 0, false
	}
	return previous.Mood, previous.Mood == Prohibition || m.hasOpenVerb(previous)
}

// hasOpenVerb reports whether a clause speaks of a possible action, to which
// "and" can add another: "what if I stop plex", "is it safe to stop plex".
func (m *Message) hasOpenVerb(c *Clause) bool {
	possible := false
	for i := c.Head; i < c.To; i++ {
		w := &m.Words[i]
		if possible && w.Is(Action) && !m.is(i-1, Determiner) {
			return c.Mood != Statement || c.Roles&(Wh|Condition|Show|Speech) != 0
		}
		possible = possible || w.Is(Modal|Subject|Speech|Hypothesis) && !w.Is(Pronoun) || w.Is(Auxiliary) && c.Mood == Question && i == c.Head
	}
	return false
}

// isNounPhrase reports whether the action word at the head of a clause is being
// used as a noun: "backup status", "deploy finished?", "wipe is gated, right?".
func (m *Message) isNounPhrase(c *Clause) bool {
	verb := &m.Words[c.Head]
	next := c.Head + int(verb.Span)
	if next < c.To && m.is(next, Auxiliary|Predicate) {
		return true
	}
	if !verb.Is(Noun) || m.takesObject(c.Head) {
		return false
	}
	if c.Marked || verb.Is(Assent) || m.has(next, min(next+3, c.To), Auxiliary) && !m.has(next, min(next+2, c.To), Subject) {
		return true
	}
	// "Backup history" asks for a report; "clear history" and "update state of x" do not.
	changes := verb.Is(Destructive) || verb.Is(Mutation) && c.To-next > 2 && !m.is(next, Filler) && m.is(next+1, Filler)
	if next < c.To && !changes && (m.is(next, Report) || c.To-next == 2 && m.is(next+1, Report)) {
		return true
	}
	// After a comma or "and" it is more likely one more item of a list, unless it has a program or a chore for its object.
	if c.From > 0 && m.Words[c.From].Gap < Stop && (next == c.To || m.Words[next].Concepts[0] != program && !m.is(next, Noun)) {
		return m.Clauses[len(m.Clauses)-2].Mood != Order && !m.has(c.From, c.Head, Courtesy|Adverb) && c.To-next < 2
	}
	return next == c.To
}

// indirectVerb returns the verb of "how about stopping it" or "tell chen to
// stop it" when that starts at word i, or 0.
func (m *Message) indirectVerb(i int) int {
	next := i + int(m.Words[i].Span)
	if !m.is(i, Suggest|Delegate) || m.gapBefore(next) != NoGap || next == len(m.Words) {
		return 0
	}
	if w := &m.Words[next]; m.is(i, Suggest) && w.Verb&Action != 0 && m.IsGerund(w) && m.gapBefore(next+1) == NoGap && next+1 < len(m.Words) && !m.is(next+1, Report) {
		return next
	}
	if !m.is(i, Delegate) || m.is(next, Pronoun|Wh) && !m.is(next, Subject) {
		return 0
	}
	for j := next + 1; j < min(next+4, len(m.Words)) && m.Words[j].Gap == NoGap; j++ {
		infinitive := string(m.Letters(&m.Words[j-1])) == "to"
		if m.is(j, Action) && !m.is(j-2, Wh|Negation) && (infinitive || !m.is(j, Noun) && m.takesObject(j) && !m.is(next, Subject)) {
			return j
		}
	}
	return 0
}

// takesObject reports whether what follows the verb at word i can only be its object.
func (m *Message) takesObject(i int) bool {
	next := i + int(m.Words[i].Span)
	if rest := m.Text[m.Words[next-1].End:]; len(rest) > 2 && rest[0] == ' ' && strings.IndexByte("\"'`*", rest[1]) >= 0 {
		return true
	}
	if next >= len(m.Words) || m.Words[next].Gap != NoGap {
		return false
	}
	w := &m.Words[next]
	return w.Quoted || w.Shape == Literal || w.Is(Determiner|Pronoun|Particle)
}

// Roles returns the roles of a word as a verb: an inflected one has those of its stem.
func (w *Word) Roles() Role {
	if w.Is(Action) {
		return w.Role
	}
	return w.Role | w.Verb
}
