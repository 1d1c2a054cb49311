package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/wasm/card"
)

// review shows the whole plan. No value in it is ever shortened.
func (p *page) review(r *card.Review) {
	title, ink := "Review "+r.ID, Yellow
	if r.ReviewKind == card.PlanReview {
		title = "Plan review " + r.ID
	}
	if r.State != card.ReviewPending {
		ink = Bold
	}
	p.heading(ink, title+": "+string(r.State))
	p.text("", Bold, cmp.Or(r.Summary, r.Heading))
	rows, titled := r.Rows, r.Lead
	if len(titled) > 0 && titled[0].Title == "" { // in one table, so that they line up
		rows, titled = slices.Concat(rows, titled[0].Rows), titled[1:]
	}
	p.rows(rows...)
	for _, section := range titled {
		p.gap()
		p.text("", Yellow, section.Title)
		p.rows(section.Rows...)
	}
	for _, folder := range r.Tree {
		p.gap()
		p.text("", Bold, folder.Label)
		for _, file := range folder.Files {
			p.hang("  ", "    ", toneInks[file.Tone], card.VisibleLine(file.Name+": "+file.Effect))
		}
	}
	inTree := 0
	for i := range r.Steps {
		if r.Steps[i].InTree && !p.Full {
			inTree++
			continue
		}
		p.plannedStep(r, i)
	}
	if inTree > 0 {
		p.gap()
		p.text("", Faint, fmt.Sprintf("That list shows all that %d of the steps do.", inTree))
		p.hint("Every step", "status", "--full", r.Action)
	}
	if r.Partial {
		p.text("", Yellow, "The plan has not been fetched yet.")
		return
	}
	if r.State != card.ReviewPending {
		return
	}
	p.gap()
	p.text("", Plain, r.Effect)
	if p.Program != "" && r.ApproveBinding != "" {
		p.hint("Approve", "ask", r.ApproveCommand)
		p.hint("Decline", "ask", r.DeclineCommand)
	} else {
		p.rows(card.Row{Label: "To approve", Value: r.ApproveCommand}, card.Row{Label: "To decline", Value: r.DeclineCommand})
	}
}

func (p *page) plannedStep(r *card.Review, i int) {
	p.gap()
	step, label := &r.Steps[i], "Step"
	if total := r.StepsDone + len(r.Steps); total > 1 {
		label = fmt.Sprintf("Step %d of %d", r.StepsDone+i+1, total)
	}
	p.hang("", "  ", Bold, label+": "+card.VisibleLine(cmp.Or(step.Title, step.Summary)))
	for _, part := range r.StepLayout {
		switch values := step.Values(part.Field); {
		case len(values) == 0:
		case part.Style == card.Diff:
			p.text("  ", Faint, part.Label)
			p.quote("    ", values[0].Value, diffInk)
		case values[0].Name != "":
			p.text("  ", Faint, part.Label)
			p.valuesAt("    ", values)
		case part.Style == card.Prose && !strings.Contains(values[0].Value, "\n"):
			p.hang("  ", "  ", Plain, part.Label+": "+values[0].Value)
		default:
			for _, value := range values {
				p.valuesAt("  ", []card.Param{{Name: part.Label, Value: value.Value}})
			}
		}
	}
}

// valuesAt shows each value exactly: beside its name if it fits on that line,
// and otherwise behind the gutter.
func (p *page) valuesAt(indent string, params []card.Param) {
	for _, param := range params {
		name, value := clean(card.VisibleLine(param.Name)), clean(param.Value)
		room := p.room(len(indent) + columns(name) + 2)
		if !strings.Contains(value, "\n") && (room == 0 || columns(value) <= room && room > 2) {
			p.lines = append(p.lines, indent+name+": "+value)
			continue
		}
		p.text(indent, Plain, name+":")
		p.quote(indent+"  ", value, nil)
	}
}

func diffInk(line string) Ink {
	switch {
	case strings.HasPrefix(line, "+"):
		return Green
	case strings.HasPrefix(line, "-"):
		return Red
	case strings.HasPrefix(line, "@@"):
		return Cyan
	}
	return Plain
}

// When returns an RFC 3339 time relative to now, such as "3 hours ago".
func (s Style) When(stamp string) string {
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return stamp
	}
	return humanize.RelTime(at, s.now(), "ago", "from now")
}

// moment adds the time on the reader's clock, which stays true on the screen.
func (s Style) moment(stamp string) string {
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return stamp
	}
	return s.clock(at) + " (" + s.When(stamp) + ")"
}

func (s Style) clock(at time.Time) string {
	now := s.now()
	if at = at.In(now.Location()); at.Year() != now.Year() {
		return at.Format("Mon 2 Jan 2006 15:04")
	}
	return at.Format("Mon 2 Jan 15:04")
}

func (s Style) now() time.Time {
	if s.Now.IsZero() {
		return time.Now()
	}
	return s.Now
}
