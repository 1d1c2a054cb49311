package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/route/english"
)

// mood is what a clause does.
type mood uint8

const (
	aside       mood = iota // nothing but courtesy
	order                   // "restart it", "I want it off", "it needs a restart"
	fragment                // "hall light off"
	statement               // "it has hung"
	question                // "has it hung?"
	denial                  // "don't restart it"
	conditional             // "if it hangs"
	watch                   // "tell me when it hangs"
)

type clause struct {
	words mask
	// head is the first word after the lead-in.
	head int
	mood mood
	// polite is set by a lead-in such as "can you".
	polite bool
	// loose is set where the verb does not come first: "I want it restarted".
	loose bool
}

// clauses appends the clauses of a sentence to an empty list. Items of a list stay with the order that they continue.
func (x *Index) clauses(list []clause, s *sentence) []clause {
	for from := 0; from < len(s.words); {
		c := clause{head: from}
		for w := s.at(from); w.is(courtesy|asking|suggesting|joiner|because) && !w.is(pronoun) ||
			w.is(filler) && w.senses == nil; w = s.at(c.head) {
			c.polite = c.polite || w.is(asking|suggesting)
			if c.head = s.after(c.head); s.at(c.head).gap >= english.Stop {
				break
			}
		}
		end := c.head
		if end == from || end < len(s.words) && s.words[end].gap < english.Stop {
			end = x.clauseEnd(s, c.head)
		}
		c.words = span(from, end)
		x.findMood(s, &c)
		if n := len(list); n > 0 && x.continues(s, &list[n-1], &c) {
			list[n-1].words |= c.words
		} else {
			list = append(list, c)
		}
		from = end
	}
	return list
}

func (x *Index) isVerb(w *word) bool {
	return w.isPlain() && !w.is(particle) && (w.isVerb() || w.is(lightVerb) || x.isOwnVerb(w.key))
}

// isOwnVerb reports whether a term is a capability's verb, which the lexicon may lack.
func (x *Index) isOwnVerb(key uint64) bool {
	p := x.postings.get(key)
	return p != nil && p.verb
}

// isInflected reports whether a word is a verb's past or its -ing form.
func (x *Index) isInflected(w *word) bool {
	base, irregular := x.lexicon.baseOf(w.text)
	return irregular && base != w.text || isGerund(w) || len(w.stem) < len(w.text) && strings.HasSuffix(w.text, "ed")
}

func isGerund(w *word) bool { return len(w.stem)+3 <= len(w.text) && strings.HasSuffix(w.text, "ing") }

func (x *Index) clauseEnd(s *sentence, head int) int {
	ordered := x.isVerb(s.at(head)) && !x.isInflected(s.at(head))
	for i := s.after(head); i < len(s.words); i = s.after(i) {
		w, next := s.words[i], s.at(s.after(i))
		if ordered && s.takeDictation(i) {
			return len(s.words)
		}
		switch {
		case w.gap != english.NoGap && !w.quoted, w.is(because | condition | watching | retraction), w.is(asking) && (isModal(w) || ordered):
			return i
		case w.is(joiner) && !w.is(likewise):
			return i
		case strings.HasPrefix(w.text, "pl") && w.is(courtesy) && !ordered && x.isVerb(next) && !s.at(i-1).is(auxiliary|subject|negation|preposition) && !s.at(head).is(negation|wh):
			return i
		case ordered && w.is(subject) && (w.is(auxiliary) || next.is(auxiliary)) && !s.at(i-1).is(wh):
			return i // "restart it it's stuck"
		}
	}
	return len(s.words)
}

// takeDictation makes one quoted word of all that follows "saying" or a colon at word i.
func (s *sentence) takeDictation(i int) bool {
	from := i
	if s.words[i].is(dictation) {
		from = s.after(i)
	} else if !strings.HasPrefix(s.text[s.words[i-1].end:], ": ") {
		return false
	}
	if from == len(s.words) || s.words[from].quoted {
		return false
	}
	w := s.words[from]
	typed := strings.TrimSpace(s.text[w.start:])
	w = &word{
		meaning: meaning{key: hashOn(hashSeed, typed)}, parts: span(from, from+1), typed: typed, text: typed, stem: typed, quoted: true,
		start: w.start, end: w.start + len(typed), firstToken: w.firstToken, lastToken: s.words[len(s.words)-1].lastToken,
	}
	s.words, s.truncated, s.question = append(s.words[:from:from], w), false, false
	s.survey()
	return true
}

func (x *Index) findMood(s *sentence, c *clause) {
	w, next := s.at(c.head), s.at(s.after(c.head))
	body := c.words &^ span(0, c.head)
	marked := s.at(c.words.end()).gap == english.QuestionMark || c.words.end() == len(s.words) && s.question
	inflected := x.isInflected(w) && (!isGerund(w) || s.with(c.words, suggesting) == 0)
	switch {
	case body == 0:
		c.mood = aside
	case s.at(c.words.first()).is(because) && s.at(c.words.first()).parts.count() > 1: // "before I forget"
		c.mood = statement
	case w.is(watching):
		c.mood = watch
	case w.is(condition) && (!w.is(wh) || !next.is(auxiliary) || next.is(subject)):
		c.mood = conditional
	case w.is(negation | retraction):
		c.mood = denial
	case w.is(wishing):
		c.mood, c.loose, c.polite = order, true, true
	case w.is(wh) || w.is(auxiliary) && !w.is(subject):
		c.mood = question
	case w.is(subject) && w.senses != nil:
		c.mood = statement
	case x.isVerb(w) && !inflected && !next.is(auxiliary|needing) && (s.with(body, outcome) == 0 || next.is(determiner|pronoun)):
		c.mood = order
	case s.with(body, needing) != 0 && s.with(body, negation|speech|auxiliary|wh) == 0:
		c.mood, c.loose = order, true
	case w.is(subject) || s.with(body, auxiliary|outcome|speech) != 0 || x.tells(s, body):
		c.mood = statement
	case w.isPlain() && w.class == 0 && next.is(determiner|pronoun) && body.has(s.after(c.head)):
		c.mood = order // with a verb that nothing knows
	default:
		c.mood, c.loose = fragment, true
	}
	if !marked {
		return
	}
	requested := s.with(c.words, suggesting) != 0 || slices.ContainsFunc(s.words[c.words.first():c.words.end()], func(w *word) bool {
		return w.is(asking|wishing|filler) && isModal(w)
	})
	if !requested && (c.mood == order || c.mood == fragment || c.mood == statement) &&
		!strings.HasPrefix(s.at(c.words.end()-1).text, "pl") {
		c.mood = question
	}
}

// isModal reports whether a lead-in is put as a question, as "could you" is.
func isModal(w *word) bool {
	return slices.Contains([]string{"can", "could", "would", "will", "may", "any", "do", "why"}, w.text)
}

// tells finds a verb that reports: "Sam turned it off", "restarting it now", "the fan's on".
func (x *Index) tells(s *sentence, words mask) bool {
	for _, i := range words.positions() {
		w, next := s.words[i], s.at(i+1)
		contracted := strings.HasSuffix(w.typed, "'s") || strings.HasSuffix(w.typed, "’s")
		if x.isVerb(w) && x.isInflected(w) && (!isGerund(w) || !w.isNoun()) ||
			contracted && (next.is(particle) || next.isVerb() && !next.isNoun()) {
			return true
		}
	}
	return false
}

// continues reports whether c is more of the clause before it: "restart a, b and c".
func (x *Index) continues(s *sentence, previous, c *clause) bool {
	first, next := s.at(c.words.first()), s.at(s.after(c.head))
	if first.gap >= english.Stop || first.is(because) || c.polite {
		return false
	}
	switch previous.mood {
	case order, fragment:
		// "Add bread and water to the list" has one verb.
		item := c.mood == order && s.at(c.head).isNoun() && (!c.words.has(s.after(c.head)) || next.is(preposition))
		return (c.mood == fragment || item) && (first.is(joiner) || x.namesSomething(s, c.words) || s.at(c.words.end()).is(joiner))
	case denial, question, conditional, statement, watch:
		// "Don't stop a and restart b" may deny both.
		joined := first.is(joiner) && (first.gap == english.NoGap || first.text == "then" && previous.mood != conditional)
		return joined && !slices.Contains([]mood{question, denial, conditional}, c.mood) &&
			(previous.mood != statement || s.with(previous.words, subject|speech|auxiliary) != 0)
	}
	return false
}

// namesSomething reports whether any of the words is a number, a path, a time or a word of the registry.
func (x *Index) namesSomething(s *sentence, words mask) bool {
	for _, i := range words.positions() {
		if w := s.words[i]; w.isNumber() || w.path || w.quoted || w.is(timing) || w.key != 0 && x.postings.get(w.key) != nil {
			return true
		}
	}
	return false
}
