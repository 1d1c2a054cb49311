// Package query reads what a question is about. Names, times, files and ids
// become placeholders, and small learned models then tell what kind of message
// it is, what it wants, and which words are its subject. They know no household:
// build/train fits them to sentences made from templates.
package query

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/fold"
	"github.com/ancientos/ancient/wasm/route/model"
)

// maxWords is the length of the longest message that is read as a query.
const maxWords = 64

// form is what a term stands for. Only an ordinary word is weighed by its spelling.
type form uint8

const (
	ordinary form = iota
	period
	principal
	literal // a file name, an address, or anything in quotes
	number
	actionID
)

// Term is a word, or several that stand for one thing: the words From up to To.
type Term struct {
	From, To int
	form     form
	named    bool // the installation has a meaning for it
	opens    bool // it is the first of its clause
	value    int  // a number's, or the index of a principal
	// The hashes that features are made of, from the most particular to the most general.
	word, stem, class uint64
	head              uint64 // the stem of its clause's first word after the lead-in
}

// Sentence is a message as the models see it. Its buffers are reused.
type Sentence struct {
	Terms []Term

	terms      [maxWords]Term
	m          *english.Message
	principals []string
	period     card.Period
	parser     periodParser
	features   []model.Feature
	context    []model.Feature // of one term
	skip       []bool
	tags       []Tag
}

// Scan divides a message into terms. It reports false if the message is empty or too long to be a query.
func (s *Sentence) Scan(m *english.Message, principals []string) bool {
	s.m, s.principals, s.period, s.Terms = m, principals, card.Period{}, s.Terms[:0]
	if len(m.Words) > maxWords {
		return false
	}
	timed, next := s.parser.reset(m), 0
	for i := range m.Clauses {
		c := &m.Clauses[i]
		// "The scan didn't run" says what happened, unlike "don't run it" and "I don't want it run".
		if c.Mood == english.Citation || c.Mood == english.Prohibition && m.Words[min(c.Head, c.To-1)].Is(english.Negation|english.Subject|english.Action) {
			continue
		}
		head := m.Words[min(c.Head, c.To-1)].Stem
		for next = max(next, c.From); next < c.To; {
			s.Terms = s.terms[:len(s.Terms)+1]
			t := &s.Terms[len(s.Terms)-1]
			t.From, t.To, t.form, t.named, t.opens, t.head = next, next+1, ordinary, false, next == c.From, head
			s.identify(t, timed)
			next = t.To
		}
	}
	return len(s.Terms) > 0
}

// identify finds the form and the end of a term.
func (s *Sentence) identify(t *Term, timed bool) {
	m, w := s.m, &s.m.Words[t.From]
	end, shape := s.unspaced(t.From)
	if shape == english.Plain && !w.Quoted && !timed && len(s.principals) == 0 && s.parser.words[t.From].kind != countWord {
		return
	}
	if w.Quoted {
		for end < len(m.Words) && m.Words[end].Quoted && !strings.ContainsAny(m.Text[m.Words[end-1].End:m.Words[end].Start], "\"“”`") {
			end++
		}
	}
	if timed && (end == t.To || shape == english.Plain) {
		if to := s.parser.parse(t.From); to > t.From {
			if t.form, t.To = period, to; s.period == (card.Period{}) {
				s.period = s.parser.period
			}
			return
		}
	}
	for i, name := range s.principals {
		if to := s.spells(t.From, name); to >= end && to > t.From && (t.form != principal || to > t.To) {
			t.form, t.To, t.value = principal, to, i
		}
	}
	switch {
	case t.form == principal:
	case shape == english.Literal && isActionID(m.Letters(w)):
		t.form = actionID
	case w.Quoted || shape == english.Literal || shape == english.Foreign:
		t.form, t.To = literal, end
	case shape == english.Number:
		value, rest := digits(m.Term(t.From, 1))
		if t.form, t.value = number, value; rest != "" || end > t.To {
			t.form, t.To = literal, end
		}
	case s.parser.words[t.From].kind == countWord && s.parser.words[t.From].value > 1:
		t.form, t.value = number, s.parser.words[t.From].value
	}
}

// unspaced returns the end of the words that are typed as one, such as
// report-2024.pdf, and their shape.
func (s *Sentence) unspaced(from int) (to int, shape english.Shape) {
	m := s.m
	shape = m.Words[from].Shape
	for to = from + 1; to < len(m.Words) && m.Words[to].Start == m.Words[to-1].End+1 && m.Text[m.Words[to-1].End] == '-'; to++ {
		if m.Words[to].Shape != english.Plain {
			shape = english.Literal
		}
	}
	return to, shape
}

// spells returns the end of the words at from that spell a name or its
// possessive, whatever separates its parts, or from if they do not.
func (s *Sentence) spells(from int, name string) int {
	at := 0
	for i := from; i < len(s.m.Words) && name != ""; i++ {
		letters := s.m.Letters(&s.m.Words[i])
		for j, c := range letters {
			if isSeparator(c) {
				continue
			}
			for at < len(name) && isSeparator(name[at]) {
				at++
			}
			if at == len(name) && c == 's' && j == len(letters)-1 {
				break
			}
			if at == len(name) {
				return from
			}
			wanted, size := fold.Next(name, at)
			if at += size; wanted != c {
				return from
			}
		}
		if at == len(name) {
			return i + 1
		}
	}
	return from
}

func isSeparator(c byte) bool { return c == '-' || c == '_' || c == '.' || c == '@' || c == ' ' }

func isActionID(letters []byte) bool {
	id, ok := bytes.CutPrefix(letters, []byte("act_"))
	return ok && len(id) >= 6 && len(bytes.Trim(id, "0123456789abcdef")) == 0
}

// Placeholders marks the words that stand for a time, a principal or an id.
func (s *Sentence) Placeholders() []bool {
	return s.mark(func(i int) bool {
		form := s.Terms[i].form
		return form == period || form == principal || form == actionID
	})
}

// mark returns, for each word, whether it is in no term or in one that is chosen.
func (s *Sentence) mark(chosen func(term int) bool) []bool {
	s.skip = s.skip[:0]
	for i := range s.Terms {
		t, skip := &s.Terms[i], chosen(i)
		for len(s.skip) < t.To {
			s.skip = append(s.skip, skip || len(s.skip) < t.From)
		}
	}
	for len(s.skip) < len(s.m.Words) {
		s.skip = append(s.skip, true)
	}
	return s.skip
}

// IsGrounded reports whether the message names anything that belongs to the installation.
func (s *Sentence) IsGrounded() bool {
	for i := range s.Terms {
		t := &s.Terms[i]
		if w := &s.m.Words[t.From]; t.named && !w.Is(english.Function|english.Particle|english.Show|english.Measure) || t.form == actionID ||
			t.form == principal && (!w.Is(english.Courtesy) || i > 0 && w.Gap == english.NoGap && !s.m.Words[t.From-1].Is(english.Courtesy)) ||
			t.form == literal && w.Shape != english.Number && !w.Quoted && s.m.Text[w.Start] != '$' {
			return true
		}
	}
	return false
}

// HasPeriod reports whether the message names a time.
func (s *Sentence) HasPeriod() bool { return s.period != card.Period{} }

// typed returns the words from up to to as they were typed.
func (s *Sentence) typed(from, to int) string {
	return s.m.Text[s.m.Words[from].Start:s.m.Words[to-1].End]
}

// IsAboutSystems reports whether the message is free of the words of everyday talk, but for those that the installation knows.
func (s *Sentence) IsAboutSystems() bool {
	return !slices.ContainsFunc(s.Terms, func(t Term) bool { return t.class == uint64(english.Everyday) })
}
