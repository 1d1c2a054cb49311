package english

// findEnd ends the clause at punctuation, at a joiner, or where a request
// follows with neither.
func (m *Message) findEnd(c *Clause) {
	if c.To = c.Head; c.Mood == Aside {
		return
	}
	for c.To < len(m.Words) {
		i := c.To
		w := &m.Words[i]
		inQuote := i > 0 && w.Quoted && m.Words[i-1].Quoted
		if i > c.Head && !inQuote && (w.Gap != NoGap || !w.Quoted && m.startsClause(c, i)) {
			return
		}
		if c.To += int(w.Span); !w.Quoted {
			c.Roles |= w.Role
		}
		if w.Is(Negation) && !w.Quoted && c.Mood != Question && c.Mood != Enquiry && c.Mood != Order && m.forbids(c, i) {
			c.Mood = Prohibition
		}
	}
}

// forbids reports whether the negation at word i governs an action verb.
func (m *Message) forbids(c *Clause, i int) bool {
	const between = LeadIn | Subject | Modal | Pronoun | Want
	next := i + int(m.Words[i].Span)
	for j := next; j < min(next+5, len(m.Words)) && m.Words[j].Gap < Stop; j++ {
		w := &m.Words[j]
		if w.Is(Action) || w.Is(Assent) && i == c.Head && !w.Is(Courtesy) || w.Verb&Action != 0 && m.IsGerund(w) && i == c.Head {
			return true
		}
		if !w.Is(between) {
			break
		}
	}
	return false
}

// startsClause reports whether word i begins a new clause with no punctuation before it.
func (m *Message) startsClause(c *Clause, i int) bool {
	w := &m.Words[i]
	switch {
	case w.Is(Joiner | Retraction):
		return w.Is(Retraction) || i+1 < len(m.Words)
	case c.Mood == Prohibition:
		return w.Is(Show|Wh) && !w.Is(Pronoun|Determiner) && !m.is(i-1, Determiner) || w.Is(Courtesy|Adverb) && m.is(i+1, Show|Wh)
	case w.Is(Request):
		return c.Mood != Question && !m.is(i-1, Wh) && (c.Mood != Enquiry || c.Roles&Wh == 0)
	case w.Is(Courtesy) && w.Is(Closing):
		// In "did Luna write it" the name is the subject.
		return m.is(i+1, Action) && (!m.is(i+1, Noun) || m.takesObject(i+1)) && (c.Mood != Question || !m.is(i-1, Auxiliary|Do|Modal))
	case w.Is(Wish):
		return c.Mood == Statement && m.is(i+int(w.Span), Action) && c.Roles&(Wh|Condition|Show|Subject) == 0
	case w.Is(Action):
		return m.runsOn(c, i)
	}
	return false
}

// runsOn finds an order typed straight after a complete clause, whose own verb
// leaves no place for another: "plex is down restart it".
func (m *Message) runsOn(c *Clause, i int) bool {
	const governs = Modal | Do | Negation | Wish | Request
	// Nor does an opening phrase such as "with root privileges".
	phrase := c.Mood == Statement && m.is(c.Head, Filler) && c.Roles&(Subject|Wh|Auxiliary) == 0
	if c.Mood == Order || c.Roles&Be == 0 && !phrase || c.Roles&governs != 0 || c.Mood != Supposition && c.Roles&Condition != 0 {
		return false
	}
	elided := c.Mood == Supposition && m.is(i-1, Be) // "if there are delete them"
	if m.is(i-1, Subject|Determiner|Auxiliary|Be|Wh|Filler|Speech) && !elided || !m.takesObject(i) {
		return false
	}
	next := i + int(m.Words[i].Span)
	return !m.is(i, Noun) || m.is(next, Pronoun) && !m.is(next, Determiner) || c.Mood != Question && m.is(next, Determiner) && !m.is(next, Pronoun)
}
