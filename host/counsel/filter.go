package counsel

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/fold"
)

const (
	// maxAnswer bounds both what is read from a model and what is shown.
	maxAnswer    = 32 << 10
	withheldMark = "[command withheld]"
	cutMark      = " [the rest of the answer was not kept]"
)

// filter removes commands from a model's text. It decides one character at a
// time, so the way in which the text is chunked cannot change the result.
type filter struct {
	partial string // the first bytes of a character
	text    []byte // all that was read
	flushed int    // the text before this offset has been shown or withheld
	matcher matcher
	// command is the trigger whose arguments, from flushed on, are being read.
	command trigger
	inCode  bool // between backticks on this line

	shown    strings.Builder
	blank    []byte // white space, shown only once something follows it
	withheld bool
	full     bool
}

// write reads a chunk and returns the text that has become safe to show.
func (f *filter) write(chunk string) string {
	before := f.shown.Len()
	for chunk = f.partial + chunk; utf8.FullRuneInString(chunk) && !f.full; {
		r, size := utf8.DecodeRuneInString(chunk)
		chunk = chunk[size:]
		if r != '\r' {
			f.read(r)
		}
		f.full = max(len(f.text), f.shown.Len()) >= maxAnswer
	}
	if f.partial = chunk; f.full {
		f.partial = ""
	}
	return f.shown.String()[before:]
}

// close returns what was still held back.
func (f *filter) close() string {
	before := f.shown.Len()
	if f.command != "" {
		f.withholdCommand()
	}
	f.flush(len(f.text))
	if f.full {
		f.show(cutMark)
	}
	return f.shown.String()[before:]
}

func (f *filter) read(r rune) {
	if f.command != "" && f.endsCommand(r) {
		f.withholdCommand()
	}
	offset := len(f.text)
	f.text = utf8.AppendRune(f.text, r)
	if f.command != "" {
		return
	}
	f.inCode = r != '\n' && f.inCode != (r == '`')
	if found, ok := f.matcher.step(r, offset); ok {
		f.flush(found.start)
		f.command, f.flushed = found.trigger, len(f.text)
		return
	}
	f.flush(f.matcher.safeUpTo(len(f.text)))
}

// endsCommand ends a tool's command with its line or its code span, and the others with their id.
func (f *filter) endsCommand(r rune) bool {
	if f.command == toolCommand {
		return r == '\n' && !bytes.HasSuffix(f.text, []byte(`\`)) || r == '`' && f.inCode
	}
	c := fold.Rune(r)
	return !isLetter(c) && c != fold.Invisible && !strings.ContainsRune(`_<>\`, rune(c))
}

func (f *filter) withholdCommand() {
	f.withheld = true
	f.show(withheldMark)
	f.command, f.flushed = "", len(f.text)
}

func (f *filter) flush(upTo int) {
	f.show(string(f.text[f.flushed:upTo]))
	f.flushed = upTo
}

// show leaves out the white space at both ends of the answer.
func (f *filter) show(text string) {
	for _, r := range text {
		if f.shown.Len() >= maxAnswer && text != cutMark {
			return
		}
		if unicode.IsSpace(r) {
			f.blank = utf8.AppendRune(f.blank, r)
			continue
		}
		if f.shown.Len() > 0 {
			f.shown.WriteString(card.Visible(string(f.blank)))
		}
		f.blank = f.blank[:0]
		f.shown.WriteString(card.Visible(string(r)))
	}
}
