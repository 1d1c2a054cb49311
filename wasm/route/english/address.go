package english

// longestAddress is the most unknown words that are taken for a name.
const longestAddress = 2

// Know keeps the words with this stem from being taken for a name.
func (r *Reader) Know(stem uint64) { r.known.insert(stem) }

func (r *Reader) isUnknown(w *Word) bool {
	return w.Role == 0 && w.Verb == 0 && w.Concepts[0] == 0 && w.Shape == Plain && !w.Quoted &&
		(r.known.used == 0 || r.known.find(w.Stem).key == 0)
}

// markAddresses finds the names at either end of a message, which say nothing
// of what it asks: "oi Gandalf, what is stuck", "show the map please Marjorie".
func (r *Reader) markAddresses(m *Message) {
	from := 0
	for from < len(m.Words) && m.is(from, Courtesy|Address) {
		from += int(m.Words[from].Span)
	}
	to := from
	for to < min(from+longestAddress, len(m.Words)) && r.isUnknown(&m.Words[to]) {
		to++
	}
	if to > from && to < len(m.Words) && m.opensSentence(to) {
		m.markAddress(from, to)
	}

	end := len(m.Words)
	for end > 0 && (m.is(end-1, Closing|Address) || m.Words[end-1].Shape == Emoji) {
		end--
	}
	start := end
	for start > max(0, end-longestAddress) && r.isUnknown(&m.Words[start-1]) && (start == end || m.Words[start].Gap == NoGap) {
		start--
	}
	if start < end && start > 0 && (m.Words[start].Gap != NoGap || m.is(start-1, Closing) && m.is(start-1, Courtesy)) {
		m.markAddress(start, end)
	}
	// A final name belongs to the clause before it, and so does its question mark.
	for i := start; i < len(m.Words); i++ {
		if w := &m.Words[i]; w.Is(Address) && w.Gap == Comma {
			w.Gap = NoGap
		}
	}
}

func (m *Message) findGist(c *Clause) {
	c.GistFrom, c.GistTo = c.From, c.To
	if c.Head == c.From && c.Roles&(Address|Courtesy) == 0 {
		return
	}
	c.GistTo = c.From
	for i, next := c.From, 0; i < c.To; i = next {
		next = min(i+int(m.Words[i].Span), c.To)
		if !m.isPleasantry(i) {
			c.GistTo = next
		} else if c.GistFrom == i {
			c.GistFrom, c.GistTo = next, next
		}
	}
}

// isPleasantry reports whether the term at word i could go round any message.
func (m *Message) isPleasantry(i int) bool {
	w := &m.Words[i]
	if w.Is(Address) {
		return !m.is(i-1, Determiner) || w.Gap != NoGap // not "my boss"
	}
	return w.Is(Courtesy) && !w.Is(Assent) && (w.Span > 1 || w.Is(Closing) || w.Shape == Mention)
}

// opensSentence reports whether word i cannot be a continuation of the words before it.
func (m *Message) opensSentence(i int) bool {
	return m.Words[i].Gap != NoGap && (m.Words[i].Role != 0 || i+1 < len(m.Words)) || m.is(i, Wh|Request) && !m.is(i, Subject|Determiner|Pronoun) ||
		m.is(i, Show) && i+1 < len(m.Words) && (m.is(i+1, Determiner|Pronoun) || m.Words[i+1].Concepts[0].IsOwn())
}

func (m *Message) markAddress(from, to int) {
	for i := from; i < to; i++ {
		m.Words[i].Role = Address
	}
}
