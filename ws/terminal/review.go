package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/wasm/card"
)

// review shows the whole plan. Nothing in it is ever shortened.
func (p *page) review(r *card.Review) {
	title, ink := "Review "+r.ID, Yellow
	if r.ReviewKind == card.PlanReview {
		title = "Plan review " + r.ID
	}
	if r.State != card.ReviewPending {
		ink = Bold
	}
	p.heading(ink, title+": "+string(r.State))
	p.text("", Yellow, r.Note)
	p.rows(
		card.Row{Label: "Objective", Value: r.Objective},
		card.Row{Label: "Action", Value: r.Action + ", asked by " + r.Requester + " in " + r.Channel},
		card.Row{Label: "Expires", Value: p.deadline(r.ExpiresAt)},
		card.Row{Label: "Plan hash", Value: r.PlanHash},
	)
	for _, change := range r.Changes {
		p.gap()
		p.text("", Yellow, "Changed: "+change.Subject)
		p.values([]card.Param{{Name: "was", Value: change.Was}, {Name: "now", Value: change.Now}})
	}
	for i := range r.Steps {
		p.plannedStep(&r.Steps[i], r.StepsDone+i+1, r.StepsDone+len(r.Steps))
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

func (p *page) plannedStep(step *card.PlannedStep, number, total int) {
	p.gap()
	label := "Step"
	if total > 1 {
		label = fmt.Sprintf("Step %d of %d", number, total)
	}
	p.hang("", "  ", Bold, label+" ("+step.Capability+"): "+card.VisibleLine(step.Summary))
	p.values(step.Params)
	if step.Diff != "" {
		p.text("  ", Faint, "Difference")
		p.quote("    ", step.Diff, diffInk)
	}
	p.group("Rechecked before it runs", step.Facts)
	p.group("Runs through", step.Via)
	for _, target := range step.Targets {
		p.hang("  ", "  ", Plain, "Touches: "+card.VisibleLine(target))
	}
	if step.Undo != "" {
		p.hang("  ", "  ", Plain, "Undo: "+card.VisibleLine(step.Undo))
	}
}

func (p *page) group(title string, params []card.Param) {
	if len(params) > 0 {
		p.text("  ", Faint, title)
		p.valuesAt("    ", params)
	}
}

func (p *page) values(params []card.Param) { p.valuesAt("  ", params) }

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

// When words how far off an RFC 3339 time is.
func (s Style) When(stamp string) string {
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return stamp
	}
	return humanize.RelTime(at, s.now(), "ago", "from now")
}

// deadline adds the time on the reader's clock, which stays true on the screen.
func (s Style) deadline(stamp string) string {
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil {
		return stamp
	}
	return s.When(stamp) + " (" + at.In(s.now().Location()).Format("Mon 2 Jan 15:04") + ")"
}

func (s Style) now() time.Time {
	if s.Now.IsZero() {
		return time.Now()
	}
	return s.Now
}
