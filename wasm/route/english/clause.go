package english

// Mood is what a clause does.
type Mood uint8

// The moods.
const (
	Statement   Mood = iota // also a fragment: "disk space"
	Question                // "what is blocked"
	Enquiry                 // "show what is blocked"
	Order                   // "delete the logs"
	Prohibition             // "don't delete the logs"
	Supposition             // "if I delete the logs"
	Citation                // "delete the logs" in quotes
	Aside                   // nothing but courtesy: "hey luna"
)

var moodNames = [...]string{"statement", "question", "enquiry", "order", "prohibition", "supposition", "citation", "aside"}

func (m Mood) String() string { return moodNames[m] }

// Clause is the words From up to To of a message.
type Clause struct {
	From, To int
	// GistFrom and GistTo leave out the pleasantries at its ends.
	GistFrom, GistTo int
	// Head is the first word after the lead-in. In an Order it is the verb.
	Head int
	Mood Mood
	// Requested is set by a lead-in such as "can you" or "I want to".
	Requested bool
	// Marked is set if the clause ends in a question mark.
	Marked bool
	// Listed is set if it only adds a verb to the clause before: "... or delete it".
	Listed bool
	// Roles are those of its unquoted terms from Head on.
	Roles Role
}

// Asks reports whether the clause is put as a question or asks to be told something.
func (c *Clause) Asks() bool {
	return c.Mood == Question || c.Mood == Enquiry || c.Mood == Statement && c.Marked
}

// SetAside reports whether the clause says what is not being asked for.
func (c *Clause) SetAside() bool { return c.Mood == Prohibition || c.Mood == Citation }

// HasMood reports whether any clause has a mood.
func (m *Message) HasMood(mood Mood) bool {
	for i := range m.Clauses {
		if m.Clauses[i].Mood == mood {
			return true
		}
	}
	return false
}

// Asks reports whether any clause does.
func (m *Message) Asks() bool {
	for i := range m.Clauses {
		if m.Clauses[i].Asks() {
			return true
		}
	}
	return false
}

// parse divides the words into clauses.
func (m *Message) parse() {
	m.Clauses = m.Clauses[:0]
	for from := 0; from < len(m.Words); {
		m.Clauses = append(m.Clauses, Clause{From: from})
		c := &m.Clauses[len(m.Clauses)-1]
		m.findHead(c)
		m.findEnd(c)
		c.Marked = m.gapBefore(c.To) == QuestionMark
		m.findGist(c)
		m.settle(c)
		from = c.To
	}
}

// findHead skips the lead-in and takes a first view of the mood.
func (m *Message) findHead(c *Clause) {
	i := c.From
	for i < len(m.Words) && m.leadsIn(i) {
		c.Requested = c.Requested || m.Words[i].Is(Request|Wish)
		i += int(m.Words[i].Span)
		if m.gapBefore(i) >= Stop {
			c.Head, c.Mood = i, Aside
			return
		}
	}
	if c.Head = i; i == len(m.Words) {
		c.Mood = Aside
		return
	}
	if verb := m.indirectVerb(i); verb > 0 {
		c.Head, c.Mood, c.Requested = verb, Order, true
		return
	}
	switch w := &m.Words[i]; {
	case w.Quoted:
		if w.Is(Action | Assent) {
			c.Mood = Citation
		}
	case w.Is(Compose) && m.has(i+1, min(i+4, len(m.Words)), Prose):
		c.Mood = Enquiry
	case w.Is(Action):
		c.Mood = Order
	case w.Is(Condition) && (!w.Is(Wh) || w.Span == 1 && m.is(i+1, Subject|Determiner)): // "when it ends", not "when did it end"
		c.Mood = Supposition
	case w.Is(Wh | Auxiliary), w.Is(Modal) && (!w.Is(Negation) || m.is(i+1, Subject|Determiner)):
		c.Mood = Question
	case w.Is(Show):
		c.Mood = Enquiry
	case w.Verb&Action != 0 && m.isInflectedOrder(c):
		c.Mood = Order
	}
}

func (m *Message) leadsIn(i int) bool {
	w := &m.Words[i]
	if w.Quoted {
		return false
	}
	if w.Role == 0 || w.Role == Sweeping {
		return w.Shape == Emoji || w.Shape == Number && m.gapBefore(i+1) != NoGap || m.endsIn(w, "ly") && m.is(i+1, Action)
	}
	return w.Is(LeadIn)
}

// isInflectedOrder recognises "mind restarting plex", "Deletes the logs" and "delte the logs".
func (m *Message) isInflectedOrder(c *Clause) bool {
	w := &m.Words[c.Head]
	if m.IsGerund(w) {
		return c.Requested
	}
	if w.Misspelt && !m.IsPast(w) {
		return c.Requested || m.takesObject(c.Head)
	}
	// Only a message that starts in the third person goes on in it.
	first := &m.Words[m.Clauses[0].Head]
	return m.endsIn(w, "s") && m.endsIn(first, "s") && first.Roles()&(Action|Show) != 0 && m.takesObject(c.Head)
}

// is reports whether word i exists, is not quoted, and has any of the roles.
func (m *Message) is(i int, roles Role) bool {
	return i >= 0 && i < len(m.Words) && m.Words[i].Is(roles) && !m.Words[i].Quoted
}

// has reports whether an unquoted term in the words from up to to has any of the roles.
func (m *Message) has(from, to int, roles Role) bool {
	for i := from; i < to; i += int(m.Words[i].Span) {
		if m.is(i, roles) {
			return true
		}
	}
	return false
}

func (m *Message) endsIn(w *Word, suffix string) bool {
	letters := m.Letters(w)
	return len(letters) > len(suffix)+2 && string(letters[len(letters)-len(suffix):]) == suffix
}

func (m *Message) spells(w *Word, letters string) bool { return string(m.Letters(w)) == letters }

// IsPast reports whether a word ends in -ed.
func (m *Message) IsPast(w *Word) bool { return m.endsIn(w, "ed") }

// IsGerund reports whether a word ends in -ing.
func (m *Message) IsGerund(w *Word) bool { return m.endsIn(w, "ing") }
