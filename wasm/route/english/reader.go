package english

// Reader reads messages. It is not safe for concurrent use.
type Reader struct {
	lex     *lexicon
	added   table
	known   table // stems that the installation gives a meaning
	message Message
}

// NewReader returns a reader that knows the built-in word lists.
func NewReader() *Reader { return &Reader{lex: builtIn()} }

// Add gives a term one more role. It cannot take a role from any term.
func (r *Reader) Add(term string, role Role) {
	if r.message.scan(term); len(r.message.Words) > 0 {
		r.added.insertTerm(r.message.Words, exactly).role |= role
	}
}

// Read analyses text. The result is valid until the reader's next use.
func (r *Reader) Read(text string) *Message {
	m := &r.message
	m.scan(text)
	for i := range m.Words {
		r.tag(m.Words[i:])
	}
	for i := range m.Words {
		if m.Words[i].Role == 0 && (i == 0 || m.Words[i].Gap != NoGap || m.Words[i-1].Role != 0) {
			r.joinParticle(m, i)
		}
	}
	r.markAddresses(m)
	m.parse()
	return m
}

// joinParticle gives the verb of "shut the server down" the roles of "shut down".
func (r *Reader) joinParticle(m *Message, verb int) {
	const longestObject = 4
	w := &m.Words[verb]
	if !r.lex.terms.find(w.Hash).more {
		return
	}
	for i := verb + 1; i < min(verb+longestObject+2, len(m.Words)) && m.Words[i].Gap == NoGap && !m.is(i, Wh|Auxiliary|Be); i++ {
		last := i+1 == len(m.Words) || m.gapBefore(i+1) != NoGap || m.is(i+1, Closing|Joiner|Adverb|Condition)
		if role := r.lex.terms.find(Pair(w.Hash, m.Words[i].Hash)).role; last && role&Action != 0 {
			w.Role, w.Verb = role, role
			return
		}
	}
}

// tag describes words[0] by the longest terms that start with it.
func (r *Reader) tag(words []Word) {
	w := &words[0]
	if w.Shape == Mention {
		w.Role = Courtesy
		return
	}
	w.Role, w.Span = r.lex.terms.longest(words)
	if r.added.used > 0 {
		if role, span := r.added.longest(words); role != 0 {
			w.Role |= role
			w.Span = max(w.Span, span)
		}
	}
	e := r.lex.stems.find(w.Stem)
	if e.key == 0 && w.Role == 0 && w.Shape == Plain && w.to-w.from >= minRepaired {
		if stem := r.lex.repair(r.message.Letters(w)); stem != 0 {
			w.Stem, w.Misspelt, e = stem, true, r.lex.stems.find(stem)
		}
	}
	w.Verb, w.Concepts = e.role, e.concepts
	key := w.Stem
	for i := 1; e.more && i < len(words); i++ {
		key = Pair(key, words[i].Stem)
		if e = r.lex.stems.find(key); e.concepts[0] != 0 {
			w.Concepts = e.concepts
		}
	}
}

// longest returns the role and length of the longest term that begins words.
func (t *table) longest(words []Word) (role Role, span int32) {
	key := words[0].Hash
	e := t.find(key)
	role, span = e.role, 1
	for i := 1; e.more && i < len(words) && words[i].Gap == NoGap; i++ {
		key = Pair(key, words[i].Hash)
		if e = t.find(key); e.role != 0 {
			role, span = e.role, int32(i+1)
		}
	}
	return role, span
}
