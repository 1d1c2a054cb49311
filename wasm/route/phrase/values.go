package phrase

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/route/english"
)

// The limits of a value that is neither quoted nor free text.
const maxNameWords, maxNameBytes = 32, 4096

// isOneRequest reports whether the values are only values: that no negation,
// condition or further clause has been swallowed into one.
func isOneRequest(m *english.Message, p *pattern, values []Value, start, end int) bool {
	for _, v := range values {
		if v.quoted {
			continue
		}
		from, to := wordAt(m, v.Start), wordAt(m, v.End)
		words, text := m.Words[from:to], m.Text[v.Start:v.End]
		if splitsIdiom(m, from) || v.Start == start && len(words) > 0 && words[0].Quoted {
			return false
		}
		if v.Data {
			if v.Start == start && isQualified(m, words, false) || v.End < end && endsInClause(m, p, from, to) {
				return false
			}
			continue
		}
		// Fixed text on both sides bounds a value, so a title may stand there.
		bounded := v.Start > start && v.End < end
		if len(words) > maxNameWords || len(text) > maxNameBytes || strings.ContainsAny(text, "\r\n") || isQualified(m, words, bounded) ||
			hasClause(words) || !bounded && isList(m, words) || isDescription(m, p, from, words) {
			return false
		}
		if !p.readOnly && len(words) > 0 && (isRemark(m, from, to, bounded) || isDeferred(text) || v.End == end && mayGoOn(m, to, end)) {
			return false
		}
	}
	return true
}

// splitsIdiom reports whether word i ends an idiom: "move on" is not "move {from}".
func splitsIdiom(m *english.Message, i int) bool {
	return i > 0 && i < len(m.Words) && m.Words[i-1].Span > 1 && m.Words[i-1].Is(english.Idiom|english.Show|english.Destructive) &&
		!m.Hyphenated(&m.Words[i])
}

// wordAt returns the index of the first word that starts at or after offset.
func wordAt(m *english.Message, offset int) int {
	i, _ := slices.BinarySearchFunc(m.Words, offset, func(w english.Word, offset int) int { return int(w.Start) - offset })
	return i
}

// isQualified finds a negation or condition. In a title, a capital letter excuses one.
func isQualified(m *english.Message, words []english.Word, title bool) bool {
	for i := range words {
		w := &words[i]
		if title && m.IsTitled(w) || m.Hyphenated(w) {
			continue
		}
		if w.Is(english.Negation|english.Condition|english.Retraction) || i > 0 && w.Gap != english.NoGap && string(m.Letters(w)) == "no" {
			return true
		}
	}
	return false
}

// hasClause finds a verb or question after a joiner or punctuation.
func hasClause(words []english.Word) bool {
	const opener = english.Action | english.Show | english.Wh | english.Auxiliary | english.Modal |
		english.Request | english.Wish
	open := false
	for i := 1; i < len(words); i++ {
		w := &words[i]
		open = open || w.Gap != english.NoGap
		if open && w.Is(opener) || w.Is(english.Request) || w.Is(english.Joiner) && w.Is(english.Adverb) {
			return true
		}
		open = w.Is(english.Joiner) || open && w.Is(english.LeadIn)
	}
	return false
}

// isList finds more than one thing in a value that runs to the edge of the
// message: "a.txt and b.txt", "plex, it has hung".
func isList(m *english.Message, words []english.Word) bool {
	for i := 1; i < len(words); i++ {
		w, between := &words[i], m.Text[words[i-1].End:words[i].Start]
		if w.Shape == english.Emoji && i == len(words)-1 || strings.ContainsAny(between, ",;?!&|—") && strings.Contains(between, " ") ||
			w.Gap == english.Stop && between != "." && words[i-1].End-words[i-1].Start > 3 {
			return true
		}
		if m.Hyphenated(w) || i == len(words)-1 {
			continue
		}
		switch string(m.Letters(w)) {
		case "and":
			if words[i-1].Shape == english.Literal || words[i+1].Is(english.Function) {
				return true
			}
		case "or", "but", "so", "because", "since", "also":
			return true
		}
	}
	return false
}

// isDescription finds "delete it" and "read my messages": after a bare verb,
// such words describe a thing and do not name it.
func isDescription(m *english.Message, p *pattern, from int, words []english.Word) bool {
	first := p.segments[0]
	if from == 0 || len(words) == 0 || len(first) != 1 || strings.Count(first[0].literal, " ") != 1 ||
		!m.Words[from-1].Is(english.Action|english.Show) || m.Hyphenated(&words[0]) {
		return false
	}
	if len(words) == 1 && words[0].End-words[0].Start == 1 || len(words) > 1 && m.Text[words[0].Start] < 'a' && m.Text[words[0].Start+1] >= 'a' {
		return false // a file called "a", or a title
	}
	return words[0].Is(english.Determiner|english.Pronoun) &&
		!slices.ContainsFunc(words, func(w english.Word) bool { return w.Shape == english.Literal })
}

// endsInClause finds a second request inside free text: in "write x to a.txt
// and move it to b.txt", the text holds the pattern's own next words, then a clause.
func endsInClause(m *english.Message, p *pattern, from, to int) bool {
	for i, slot := range p.slots {
		if !slot.Verbatim || len(p.segments[i+1]) == 0 {
			continue
		}
		a := attempt{text: m.Text}
		for j := from; j < to-1; j++ {
			if a.segment(p.segments[i+1], int(m.Words[j].End), false) >= 0 {
				rest := m.Words[j+1 : to]
				return slices.ContainsFunc(rest, func(w english.Word) bool { return w.Shape == english.Literal }) && hasClause(rest)
			}
		}
	}
	return false
}
