package phrase

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Value is the place in the message of one placeholder's text.
type Value struct {
	Name       string
	Start, End int
	// Data marks a quoted or verbatim value, whose words are not part of the request.
	Data   bool
	quoted bool
}

// attempt matches one pattern against one stretch of text. Like a glob, it
// places each segment once and never backtracks, so it takes linear time.
type attempt struct {
	text   string // cut at the end of the stretch
	values []Value
}

func (a *attempt) match(p *pattern, at int) bool {
	a.values = a.values[:0]
	at = a.segment(p.segments[0], at, true)
	for i, slot := range p.slots {
		if at < 0 {
			return false
		}
		next, last := p.segments[i+1], i == len(p.slots)-1
		value, end := a.quotedValue(at, next, last)
		if end < 0 {
			value, end = a.bareValue(at, next, last, slot.Verbatim)
		}
		if end < 0 || i > 0 && !value.Data && !a.values[len(a.values)-1].Data && a.repeats(p.segments[i], value) {
			return false
		}
		value.Name = slot.Name
		a.values = append(a.values, value)
		at = a.segment(next, end, true)
	}
	return at == len(a.text)
}

// repeats reports whether a value holds the word that came before it, so that
// the message divides in two ways: "move how to cook.txt to old".
func (a *attempt) repeats(before segment, v Value) bool {
	word := before[0].literal
	return len(word) > 2 && word[0] == ' ' && strings.Contains(strings.ToLower(a.text[v.Start:v.End]), word)
}

// fits returns where next ends if it can start at at, or -1.
func (a *attempt) fits(next segment, at int, last bool) int {
	if end := a.segment(next, at, false); !last || end == len(a.text) {
		return end
	}
	return -1
}

// quoteAt returns the mark of the quotation that opens at at, if one does, and
// those that may close it. Keyboards differ, and phones mix straight with curly.
func (a *attempt) quoteAt(at int) (opening, closers string) {
	r, size := utf8.DecodeRuneInString(a.text[at:])
	switch r {
	case '"', '“', '”', '„':
		closers = `"“”`
	case '\'', '‘', '’':
		closers = "'’"
	case '«':
		closers = "»"
	case '`':
		closers = "`"
	default:
		return "", ""
	}
	return a.text[at : at+size], closers
}

// quotedValue reads a value in quotes and returns where the closing quote ends, or -1.
func (a *attempt) quotedValue(at int, next segment, last bool) (Value, int) {
	opening, closers := a.quoteAt(at)
	start := at + len(opening)
	for end := start; opening != ""; {
		i := strings.IndexAny(a.text[end:], closers)
		if i < 0 {
			break
		}
		_, size := utf8.DecodeRuneInString(a.text[end+i:])
		if end += i + size; a.fits(next, end, last) >= 0 {
			return Value{Start: start, End: end - size, Data: true, quoted: true}, end
		}
		if end < len(a.text) && !isAlphanumeric(a.text[end]) && size == len(opening) {
			break // the quotation ended here; only an apostrophe or a mark of the other style goes on
		}
	}
	return Value{}, -1
}

// bareValue reads up to the first place where next fits. Free text reads up to
// the last, so that it can hold the pattern's own words.
func (a *attempt) bareValue(at int, next segment, last, verbatim bool) (Value, int) {
	if opening, _ := a.quoteAt(at); opening != "" && !verbatim || at == len(a.text) {
		return Value{}, -1
	}
	found := -1
	if len(next) == 0 {
		found = len(a.text)
	}
	limit := len(a.text)
	if !verbatim {
		limit = min(limit, at+maxNameBytes)
	}
	for end := at + 1; end < limit && len(next) > 0; end++ {
		if before := a.text[end-1]; isSpace(before) || isDigit(before) && isDigit(a.text[end]) || !utf8.RuneStart(a.text[end]) {
			continue
		}
		if want := next[0].literal; want != "" && isAlphanumeric(a.text[end]) && a.text[end]|0x20 != want[0] {
			continue
		}
		after := a.fits(next, end, last)
		if after < 0 {
			continue
		}
		found = end
		if opening, _ := a.quoteAt(after); !verbatim || opening != "" {
			break
		}
	}
	return Value{Start: at, End: found, Data: verbatim}, found
}

// segment returns where s ends if it starts at at, or -1.
func (a *attempt) segment(s segment, at int, keep bool) int {
	for i := 0; i < len(s) && at >= 0; i++ {
		if s[i].slot == "" {
			at = a.literal(s[i].literal, at)
			continue
		}
		start := at
		for at < len(a.text) && isDigit(a.text[at]) {
			at++
		}
		if at == start {
			return -1
		}
		if keep {
			a.values = append(a.values, Value{Name: s[i].slot, Start: start, End: at})
		}
	}
	return at
}

// literal ignores letter case, and lets a space stand for any run of spaces.
func (a *attempt) literal(literal string, at int) int {
	for _, want := range literal {
		got, size := utf8.DecodeRuneInString(a.text[at:])
		if want == ' ' && (got == ' ' || got == '\t' || got == '\u00a0') {
			at = len(a.text) - len(strings.TrimLeft(a.text[at:], " \t\u00a0"))
			continue
		}
		if size == 0 || got != want && !sameLetter(got, want) {
			return -1
		}
		at += size
	}
	return at
}

func sameLetter(got, want rune) bool {
	if want < utf8.RuneSelf {
		return got >= 'A' && got <= 'Z' && got|0x20 == want || want == '\'' && got == '’'
	}
	return unicode.ToLower(got) == want
}

func isSpace(c byte) bool        { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isDigit(c byte) bool        { return c-'0' < 10 }
func isAlphanumeric(c byte) bool { return isDigit(c) || (c|0x20)-'a' < 26 }
