package english

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/route/fold"
)

// scanner splits text into words, folding as it goes.
type scanner struct {
	*Message
	gap   Gap
	quote byte // what will close the open quotation, or 0
	// paired is set if the text has a second backquote to close the first.
	paired bool
}

func (m *Message) scan(text string) {
	m.Text, m.Words, m.letters = text, m.Words[:0], m.letters[:0]
	s := scanner{Message: m}
	for i := 0; i < len(text); {
		if text[i] == ' ' {
			i++
			continue
		}
		c, size := s.peek(i)
		switch {
		case isLetter(c) || isDigit(c):
			i = s.word(i, Plain)
		case c == '@' && s.startsWord(i+size):
			i = s.word(i, Mention)
		case s.startsPath(c, i, size):
			i = s.word(i, Literal)
		case c == fold.Symbol:
			s.letters = append(s.letters, text[i:i+size]...)
			s.emit(i, i+size, len(s.letters)-size, Emoji)
			i += size
		default:
			s.punctuation(c, i, size)
			i += size
		}
	}
	m.lastGap = s.gap
}

func isLetter(c byte) bool { return c-'a' < 26 || c == fold.Foreign }
func isDigit(c byte) bool  { return c-'0' < 10 }

// peek folds the character at i; past either end there is a line break.
func (s *scanner) peek(i int) (c byte, size int) {
	if i < 0 || i >= len(s.Text) {
		return '\n', 0
	}
	if c = s.Text[i]; c-'a' < 26 || c-' ' <= '@'-' ' {
		return c, 1
	}
	return fold.Next(s.Text, i)
}

func (s *scanner) startsWord(i int) bool {
	c, _ := s.peek(i)
	return isLetter(c) || isDigit(c) || c == '!'
}

// startsPath recognises /etc, ../notes, $HOME and .env, but not a leading /command.
func (s *scanner) startsPath(c byte, i, size int) bool {
	if c != '/' && c != '$' && c != '.' {
		return false
	}
	rest := s.Text[i:]
	if !s.startsWord(i+size) && !strings.HasPrefix(rest, "./") && !strings.HasPrefix(rest, "../") {
		return false
	}
	if i == 0 {
		first, _, _ := strings.Cut(rest[size:], " ")
		return c != '/' || strings.Contains(first, "/")
	}
	return strings.IndexByte(" \n\t\"'`~*(", s.Text[i-1]) >= 0
}

// word reads the token that starts at start and returns where it ends.
func (s *scanner) word(start int, shape Shape) int {
	text, letters := s.Text, s.letters
	from, i := len(letters), start
	for i < len(text) {
		if c := text[i]; c-'a' < 26 {
			letters = append(letters, c)
			i++
			continue
		} else if c == ' ' {
			break
		}
		c, size := s.peek(i)
		if c == fold.Foreign && shape == Plain {
			shape = Foreign
		}
		if !isLetter(c) && !isDigit(c) && c != fold.Invisible && i > start {
			if !s.joins(c, shape, i+size) {
				break
			}
			if c != '\'' && shape != Mention {
				shape = Literal
			}
		}
		if c != fold.Invisible && c != '\'' {
			letters = append(letters, c)
		}
		i += size
	}
	if shape != Mention && isDigit(letters[from]) {
		shape = Number
	}
	s.letters = letters
	s.emit(start, i, from, shape)
	return i
}

// joins reports whether punctuation is part of a token that goes on at next.
func (s *scanner) joins(c byte, shape Shape, next int) bool {
	after, _ := s.peek(next)
	goesOn := isLetter(after) || isDigit(after)
	switch c {
	case '.':
		return goesOn || shape == Literal && after == '/'
	case '\'', '_', '=', '@':
		return goesOn
	case ':':
		return after == '/' || isDigit(after)
	case '/':
		return shape == Literal || goesOn
	case '-', '!':
		return goesOn && shape != Plain
	}
	return false
}

func (s *scanner) emit(start, end, from int, shape Shape) {
	// Each field is set in place: clearing a whole Word is a call out of WASM.
	if len(s.Words) == cap(s.Words) {
		s.Words = slices.Grow(s.Words, 1)
	}
	s.Words = s.Words[:len(s.Words)+1]
	w := &s.Words[len(s.Words)-1]
	w.Role, w.Verb, w.Concepts, w.Misspelt = 0, 0, [2]Concept{}, false
	w.Hash, w.Stem = hashes(s.letters[from:])
	w.Start, w.End, w.from, w.to = int32(start), int32(end), int32(from), int32(len(s.letters))
	w.Span, w.Shape, w.Gap, w.Quoted = 1, shape, s.gap, s.quote != 0
	s.letters = append(s.letters, ' ')
	s.gap = NoGap
}

func (s *scanner) punctuation(c byte, i, size int) {
	before, _ := s.peek(i - 1)
	after, _ := s.peek(i + size)
	// Old Unix texts close a backquote with an apostrophe.
	if c == s.quote && (c != '~' || before == '~') || c == '\'' && s.quote == '`' && !s.paired {
		s.quote = 0
		if c == '\n' {
			s.gap = max(s.gap, Stop)
		}
		return
	}
	switch c {
	case '?':
		s.gap = QuestionMark
	case '.', '!', ';', '\n':
		s.gap = max(s.gap, Stop)
	case ',', ':', '(', ')', '&', '|':
		s.gap = max(s.gap, Comma)
	case '-':
		if before == ' ' && after == ' ' {
			s.gap = max(s.gap, Comma)
		}
	case '>':
		switch before {
		case '\n':
			s.open('\n')
		case '-', '=': // an arrow
			s.gap = max(s.gap, Comma)
		}
	case '"':
		if !isDigit(before) {
			s.open(c)
		}
	case '\'':
		if !isLetter(before) && !isDigit(before) && after != ' ' {
			s.open(c)
		}
	case '`':
		// Code that begins a message is the message; elsewhere it is cited.
		if len(s.Words) > 0 && after != '`' && (before == ' ' || before == '`' || before == '\n') {
			s.open(c)
			next := strings.IndexByte(s.Text[i+1:], '`')
			s.paired = next >= 0 && s.Text[i+next] != ' '
		}
	case '~':
		if before == '~' { // struck through
			s.open(c)
		}
	}
}

func (s *scanner) open(closer byte) {
	if s.quote == 0 {
		s.quote = closer
	}
}
