package view

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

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

func (t *Text) rows(indent string, rows []card.Row) {
	for _, row := range rows {
		if len(row.At) >= len(toTheMinute) {
			row.Value = strings.TrimPrefix(row.Value+", "+strings.Replace(row.At[:len(toTheMinute)], "T", " ", 1)+" UTC", ", ")
		}
		t.Field(indent, row.Label, row.Value)
	}
}

const (
	toTheMinute = "2006-01-02T15:04"
	stepIndent  = "   "
)

func actionText(c *card.Action, standing string) string {
	var t Text
	t.Line(standing, ".")
	t.Field("", "Action", c.ID)
	t.Field("", "Why", c.Detail)
	t.rows("", c.Rows)
	if c.StepCount > len(c.Steps) {
		t.Line(strconv.Itoa(c.StepsDone), " of ", strconv.Itoa(c.StepCount), " steps are done.")
	}
	for i, step := range c.Steps {
		indent := ""
		if c.StepCount > 1 {
			t.Line(strconv.Itoa(c.FirstStep+i+1), ". [", step.Status, "] ", step.Summary)
			indent = stepIndent
		}
		t.rows(indent, step.Rows)
	}
	t.Field("", "Reported by the tool", card.Visible(c.Result))
	if c.Partial {
		t.Line("The result is too long to show here: ask for this action's status.")
	}
	t.Field("", "To run it", c.RunCommand)
	return t.String()
}

func reviewText(c *card.Review) string {
	var t Text
	if c.Summary != "" {
		t.Line(c.Summary, ".")
	}
	t.Line("Requested by ", c.Requester, " in ", c.Channel, ", as ", c.Action, ".")
	for _, section := range c.Lead {
		indent := ""
		if section.Title != "" {
			t.Line(section.Title)
			indent = stepIndent
		}
		t.rows(indent, section.Rows)
	}
	for _, folder := range c.Tree {
		t.Line()
		t.Line(folder.Label)
		for _, file := range folder.Files {
			t.Line(stepIndent, file.Name, ": ", file.Effect)
		}
	}
	for i := range c.Steps {
		step := &c.Steps[i]
		if i == 0 || !step.InTree || !c.Steps[i-1].InTree {
			t.Line()
		}
		t.Line(strconv.Itoa(c.StepsDone+i+1), ". ", cmp.Or(step.Title, step.Summary))
		if !step.InTree {
			stepText(&t, step)
		}
	}
	t.Line()
	switch {
	case c.State != card.ReviewPending:
		t.Line("This review is ", string(c.State), ".")
	case c.Partial:
		t.Line("The plan is too long to show here. Read it before deciding: ancient status ", c.Action)
	default:
		t.Line(c.Effect)
		t.Line("It expires at ", c.ExpiresAt[:len(toTheMinute)], " UTC. To decide, send exactly:")
		t.Line("  ", c.ApproveCommand)
		t.Line("  ", c.DeclineCommand)
	}
	return t.String()
}

func stepText(t *Text, step *card.PlannedStep) {
	for _, part := range stepLayout {
		values := step.Values(part.Field)
		if len(values) > 0 && values[0].Name != "" {
			t.Line(stepIndent, part.Label, ":")
		}
		for _, value := range values {
			if value.Name == "" {
				t.Field(stepIndent, part.Label, value.Value)
			} else {
				t.Field(stepIndent+"  ", value.Name, value.Value)
			}
		}
	}
}
