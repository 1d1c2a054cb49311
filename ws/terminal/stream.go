package terminal

import (
	"io"
	"strings"
)

// ModelHeading stands over a model's words while they arrive.
const ModelHeading = "A language model is answering. It has no tools."

// Stream writes a model's text as it arrives, a word at a time, behind the gutter.
type Stream struct {
	Style Style
	Out   io.Writer

	said strings.Builder
	// line is the unfinished line, of which written bytes are on the screen.
	line    string
	written int
	begun   bool
}

// Add shows the next piece of the text.
func (s *Stream) Add(delta string) {
	p := page{Style: s.Style}
	var out strings.Builder
	if s.said.Len() == 0 && delta != "" {
		p.heading(Bold, ModelHeading)
		out.WriteString(strings.Join(p.lines, "\n") + "\n")
	}
	s.said.WriteString(delta)
	lines := wrap(s.line+clean(delta), p.room(2))
	for _, s.line = range lines[:len(lines)-1] {
		s.finishLine(&out)
	}
	s.line = lines[len(lines)-1]
	// The last word may yet move to the next line.
	s.show(&out, strings.LastIndexByte(s.line, ' ')+1)
	_, _ = io.WriteString(s.Out, out.String()) // the reply's own write reports a closed output
}

// End finishes the last line, and returns all that was said.
func (s *Stream) End() string {
	if s.said.Len() > 0 {
		var out strings.Builder
		if s.line != "" {
			s.finishLine(&out)
		}
		_, _ = io.WriteString(s.Out, out.String()+"\n") // as in Add
	}
	return s.said.String()
}

func (s *Stream) show(out *strings.Builder, upTo int) {
	if upTo <= s.written {
		return
	}
	if !s.begun {
		out.WriteString(s.Style.Paint(Faint, gutter))
	}
	out.WriteString(s.line[s.written:upTo])
	s.written, s.begun = upTo, true
}

func (s *Stream) finishLine(out *strings.Builder) {
	s.show(out, len(s.line))
	if !s.begun {
		out.WriteString(s.Style.Paint(Faint, gutter))
	}
	out.WriteByte('\n')
	s.written, s.begun = 0, false
}

// Streaming returns a model's text so far, for a view that is drawn afresh.
func (s Style) Streaming(text string) []string {
	p := page{Style: s}
	p.heading(Bold, ModelHeading)
	p.quote("", text, nil)
	return p.lines
}
