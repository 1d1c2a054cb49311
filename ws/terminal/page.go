// Package terminal renders cards as lines for a terminal. Every word that it
// writes passes through card.Visible, whatever the host promised, and colour
// never carries a meaning that the words do not.
package terminal

import (
	"strings"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// Style says how cards are drawn.
type Style struct {
	// Width is the number of columns to wrap at; 0 leaves lines whole.
	Width int
	Color bool
	// Program is the shell command that hints begin with. Empty leaves them out.
	Program string
	// Full lists every step of a long plan, also those that its tree shows.
	Full bool
	// Now is the time against which deadlines are worded; zero means the clock.
	Now time.Time
}

// Ink is the parameter of an SGR sequence. The terminal's own palette is used,
// so that it suits light and dark themes without asking which is on.
type Ink string

// The inks.
const (
	Plain   Ink = ""
	Bold    Ink = "1"
	Faint   Ink = "2"
	Reverse Ink = "7"
	Red     Ink = "31"
	Green   Ink = "32"
	Yellow  Ink = "33"
	Cyan    Ink = "36"
)

// Paint colours text that is already safe to show.
func (s Style) Paint(ink Ink, text string) string {
	if !s.Color || ink == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(ink) + "m" + text + "\x1b[m"
}

// Paragraph returns any text as safe, wrapped lines.
func (s Style) Paragraph(ink Ink, text string) []string {
	p := page{Style: s}
	p.text("", ink, text)
	return p.lines
}

const (
	// gutter marks text from elsewhere, so that it cannot pass for a card's own.
	gutter    = "│ "
	ruleWidth = 80
	maxLabel  = 26
)

// page collects the lines of one rendering.
type page struct {
	Style
	lines []string
	// narration has been shown, so a card need not repeat it.
	narration string
}

func (p *page) gap() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.lines = append(p.lines, "")
	}
}

// room is how many columns are left after used ones, or 0 for no limit.
func (p *page) room(used int) int {
	if p.Width == 0 {
		return 0
	}
	return max(p.Width-used, 2)
}

func (p *page) text(indent string, ink Ink, text string) { p.hang(indent, indent, ink, text) }

// hang writes text after first, and its further lines after rest. Both are
// safe already, and equally wide.
func (p *page) hang(first, rest string, ink Ink, text string) {
	if text == "" {
		return
	}
	for _, line := range wrap(clean(text), p.room(columns(rest))) {
		p.lines = append(p.lines, strings.TrimRight(first+p.Paint(ink, strings.TrimRight(line, " ")), " "))
		first = rest
	}
}

// quote writes text exactly, behind the gutter. A line that had to be wrapped
// goes on behind a dotted one, so that it differs from a line of its own.
func (p *page) quote(indent, text string, inkOf func(line string) Ink) {
	for line := range strings.SplitSeq(strings.TrimSuffix(clean(text), "\n"), "\n") {
		ink, bar := Plain, gutter
		if inkOf != nil {
			ink = inkOf(line)
		}
		for _, piece := range wrap(line, p.room(len(indent)+2)) {
			p.lines = append(p.lines, indent+p.Paint(Faint, bar)+p.Paint(ink, piece))
			bar = "┆ "
		}
	}
}

func (p *page) heading(ink Ink, title string) {
	p.gap()
	title = clean(card.VisibleLine(title))
	width := ruleWidth
	if p.Width > 0 {
		width = p.Width
	}
	if rule := width - columns(title) - 4; rule >= 0 {
		p.lines = append(p.lines, p.Paint(Faint, "── ")+p.Paint(ink, title)+p.Paint(Faint, " "+strings.Repeat("─", rule)))
		return
	}
	p.hang(p.Paint(Faint, "── "), "   ", ink, title)
}

var (
	toneMarks = map[card.Tone]string{card.Warning: "! ", card.Bad: "✗ "}
	toneInks  = map[card.Tone]Ink{card.Good: Green, card.Warning: Yellow, card.Bad: Red}
)

// rows aligns values in a column where the labels leave room for one. A value
// of several lines goes behind the gutter.
func (p *page) rows(rows ...card.Row) {
	limit := maxLabel
	if p.Width > 0 {
		limit = min(limit, p.Width/3)
	}
	column := 0
	for _, row := range rows {
		if width := columns(clean(card.VisibleLine(row.Label))); width <= limit {
			column = max(column, width)
		}
	}
	for _, row := range rows {
		ink, mark := toneInks[row.Tone], "  "
		if sign, marked := toneMarks[row.Tone]; marked {
			mark = p.Paint(ink, sign)
		}
		label := clean(card.VisibleLine(row.Label))
		pad := column - columns(label)
		if row.At != "" {
			row.Value = strings.TrimPrefix(row.Value+", "+p.moment(row.At), ", ")
		}
		switch {
		case row.Value == "":
		case strings.Contains(row.Value, "\n"):
			p.hang(mark, "  ", ink, label)
			p.quote("    ", row.Value, nil)
		case label == "":
			if mark == "  " {
				mark = p.Paint(ink, "· ")
			}
			p.hang(mark, "  ", Plain, row.Value)
		case pad < 0:
			p.hang(mark, "  ", ink, label)
			p.text("    ", Plain, row.Value)
		default:
			p.hang(mark+p.Paint(ink, label)+strings.Repeat(" ", pad+2), strings.Repeat(" ", column+4), Plain, row.Value)
		}
	}
}
