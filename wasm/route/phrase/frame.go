package phrase

import (
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/fold"
)

// offsets is a short list of places in the text, outermost first.
type offsets struct {
	at [8]int
	n  int
}

func (o *offsets) all() []int { return o.at[:o.n] }

// add keeps the innermost place when the list is full.
func (o *offsets) add(at int) {
	o.n = min(o.n+1, len(o.at))
	o.at[o.n-1] = at
}

// frame is where a request may start and end, inside the courtesy around it.
type frame struct {
	starts, ends offsets
	question     bool // it begins like a question
	marked       bool // it ends in a question mark that no "can you" explains
	ready        bool
}

func (f *frame) measure(m *english.Message) {
	f.ready = true
	requested := f.findStarts(m)
	f.findEnds(m)
	f.marked = f.marked && !requested
}

func (f *frame) findStarts(m *english.Message) (requested bool) {
	at := len(m.Text) - len(strings.TrimLeft(m.Text, " \t\r\n"))
	f.starts.add(at)
	for i := 0; i < len(m.Words); {
		w := &m.Words[i]
		if strings.Trim(m.Text[min(at, int(w.Start)):w.Start], " \t\r\n,.:!-<>") != "" || w.Quoted {
			break
		}
		if i > 0 {
			f.starts.add(int(w.Start))
		}
		if !w.Is(english.Courtesy | english.Request) {
			f.question = w.Is(english.Wh | english.Auxiliary | english.Modal)
			break
		}
		requested = requested || w.Is(english.Request)
		i += int(w.Span)
		at = int(m.Words[i-1].End)
	}
	return requested
}

func (f *frame) findEnds(m *english.Message) {
	text := strings.TrimRight(m.Text, " \t\r\n")
	f.ends.add(len(text))
	for words := m.Words; ; {
		for len(words) > 0 && int(words[len(words)-1].End) > len(text) {
			words = words[:len(words)-1]
		}
		shorter := f.trimMarks(text)
		if len(shorter) == len(text) {
			shorter = trimClosing(text, words)
		}
		if len(shorter) == len(text) {
			return
		}
		text = strings.TrimRight(shorter, " \t\r\n")
		f.ends.add(len(text))
	}
}

// trimMarks removes final punctuation or an emoji, but not the dots of a path or a combining accent.
func (f *frame) trimMarks(text string) string {
	r, size := utf8.DecodeLastRuneInString(text)
	rest := text[:len(text)-size]
	switch c := fold.Rune(r); {
	case size == 0, r >= 0x300 && r <= 0x36f, strings.ContainsRune("👎❌🚫⛔🛑🙅✋🤔", r):
		return text
	case c == '?':
		f.marked = true
		return rest
	case c == '!', c == ',', c == fold.Symbol, c == fold.Invisible:
		return rest
	case c == '.' && rest != "" && strings.IndexByte(" ./", rest[len(rest)-1]) < 0:
		return rest
	}
	return text
}

// trimClosing removes a final "please" or "thank you".
func trimClosing(text string, words []english.Word) string {
	if len(words) == 0 || int(words[len(words)-1].End) != len(text) {
		return text
	}
	for i := max(1, len(words)-2); i < len(words); i++ {
		w := &words[i]
		if w.Is(english.Closing) && i+int(w.Span) == len(words) && (isSpace(text[w.Start-1]) || text[w.Start-1] == ',') {
			return text[:w.Start]
		}
	}
	return text
}
