package match

import "github.com/ancientos/ancient/wasm/route/english"

// workspace holds the work on one message. Its memory serves the next, because allocation is dear in WASM.
type workspace struct {
	// plain is the message as words, if isRead. divided is the same with any dictation as one word, if isDivided.
	plain, divided    sentence
	isRead, isDivided bool
	clauses           []clause
	rankings          []ranking

	words     [maxWords]word
	pointers  [maxWords]*word
	fits      []*fit // the first fitted are in use
	fitted    int
	shortlist []*capability
	rarity    [maxWords]int
}

// ranking is what rank found for a clause.
type ranking struct {
	clause     clause
	background mask
	fits       []*fit
}

// Begin starts a message. The calls up to the next Begin must have one message
// and one context, and share their work. Without it, each call stands alone.
func (x *Index) Begin() {
	if x.work != nil {
		x.work.isRead = false
	}
	x.shared = true
}

// message returns a message as words.
func (x *Index) message(m *english.Message) *sentence {
	x.build()
	w := x.work
	if !x.shared || !w.isRead || w.plain.text != m.Text {
		w.isRead, w.isDivided, w.fitted, w.rankings = true, false, 0, w.rankings[:0]
		words := w.words[:min(len(m.Words), maxWords)]
		clear(words)
		w.plain = sentence{words: w.pointers[:0], work: w}
		x.read(&w.plain, words, m, true)
	}
	return &w.plain
}

// divide returns a message as words and clauses.
func (x *Index) divide(m *english.Message) (*sentence, []clause) {
	s, w := x.message(m), x.work
	if !w.isDivided {
		w.isDivided, w.divided = true, *s
		w.clauses = x.clauses(w.clauses[:0], &w.divided)
	}
	return &w.divided, w.clauses
}

// newFit returns an empty fit, which lasts until the next message is read.
func newFit(c *capability, s *sentence, cl clause) *fit {
	w := s.work
	if w == nil {
		return &fit{capability: c, s: s, clause: cl, arguments: make([][]argument, len(c.parameters))}
	}
	if w.fitted == len(w.fits) {
		w.fits = append(w.fits, new(fit))
	}
	f := w.fits[w.fitted]
	w.fitted++
	arguments := f.arguments[:0]
	for range c.parameters {
		arguments = append(arguments, nil)
	}
	*f = fit{}
	f.capability, f.s, f.clause, f.arguments = c, s, cl, arguments
	return f
}
