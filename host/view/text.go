package view

import "strings"

// Text builds a card's plain text from words that are already Visible.
type Text struct{ b strings.Builder }

// Line adds a line.
func (t *Text) Line(parts ...string) {
	if t.b.Len() > 0 {
		t.b.WriteByte('\n')
	} else {
		t.b.Grow(256)
	}
	for _, part := range parts {
		t.b.WriteString(part)
	}
}

// Field adds a labelled value, unless it is empty. Each line of a longer value
// is set off by a bar, so that a value cannot pass for another field.
func (t *Text) Field(indent, label, value string) {
	if !strings.Contains(value, "\n") {
		if value != "" {
			t.Line(indent, label, ": ", value)
		}
		return
	}
	t.Line(indent, label, ":")
	for line := range strings.SplitSeq(strings.TrimSuffix(value, "\n"), "\n") {
		t.Line(indent, "  | ", line)
	}
}

func (t *Text) String() string { return t.b.String() }
