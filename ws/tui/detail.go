package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

// A control is chosen with its key and then confirmed with confirmKey, which
// needs Shift, so that no word typed at the wrong screen can decide anything.
type control struct{ key, name string }

const confirmKey = "Y"

var (
	approve       = control{"a", "approve"}
	approveAndRun = control{"g", "approve and run"}
	decline       = control{"d", "decline"}
	run           = control{"r", "run"}
	cancel        = control{"c", "cancel"}
	undo          = control{"u", "undo"}
)

// detail is the screen of one action.
type detail struct {
	id    string
	lines []string
	top   int
	// showing names the review and state on the screen. When that changes, what
	// was read or chosen of the one before counts for nothing.
	showing string
	readAll bool
	chosen  control
	busy    bool
	// fetched is the action's revision when the rest of its partial cards was last asked for.
	fetched int64
	// outcome holds what the last control was answered, beside the action itself.
	outcome []card.Card
	problem string
}

// syncDetail lays out the action, and notes whether its end has been on screen.
func (m *model) syncDetail() {
	d, j := &m.detail, m.work.jobs[m.detail.id]
	if j == nil || j.action == nil {
		m.screen = inboxScreen
		return
	}
	if showing := fmt.Sprint(j.action.Review, j.action.State, j.pending() != nil, j.partial()); showing != d.showing {
		d.showing, d.top, d.readAll, d.chosen = showing, 0, false, control{}
	}
	if d.lines == nil {
		d.lines = slices.Concat(m.style.Paragraph(terminal.Red, d.problem), m.style.Cards(d.outcome...))
		if len(d.lines) > 0 {
			d.lines = append(d.lines, "")
		}
		d.lines = append(d.lines, drawJob(m.style, j, true)...)
	}
	last := max(len(d.lines)-m.bodyRows(), 0)
	d.top = max(min(d.top, last), 0)
	d.readAll = d.readAll || d.top == last && !m.tooSmall()
}

// controls returns what can be done now. Approval waits until the end of the
// plan has been shown.
func (m *model) controls() []control {
	j, d := m.work.jobs[m.detail.id], &m.detail
	review := j.pending()
	switch {
	case !m.online || d.busy || m.tooSmall() || m.host.Viewer().Role == card.Observer:
		return nil
	case j.action.Undoable:
		return []control{undo}
	case !j.action.State.Open():
		return nil
	case j.action.State == card.Approved:
		return []control{run, cancel}
	case review == nil || review.ApproveBinding == "":
		return []control{cancel}
	case !d.readAll:
		return []control{decline}
	case review.ReviewKind == card.PlanReview || review.OnApprove == card.OnApproveRelease:
		return []control{approve, decline}
	}
	return []control{approve, approveAndRun, decline}
}

func (m *model) pressInDetail(key string) tea.Cmd {
	d, offered := &m.detail, m.controls()
	if chosen := d.chosen; chosen != (control{}) {
		d.chosen = control{}
		if key != confirmKey || !slices.Contains(offered, chosen) {
			return nil
		}
		d.busy = true
		return m.perform(chosen, d.id, m.work.jobs[d.id].pending())
	}
	if i := slices.IndexFunc(offered, func(c control) bool { return c.key == key }); i >= 0 {
		d.chosen = offered[i]
	} else if key == "esc" {
		m.screen, m.inbox.selected = inboxScreen, ""
		if m.work.jobs[d.id].action.State.Open() {
			m.inbox.selected = d.id
		}
	} else {
		d.top += m.scrollBy(key)
	}
	return nil
}

func (m *model) showOutcome(a acted) {
	var others []card.Card
	for _, c := range a.cards {
		if id := m.learn(c); id != "" {
			m.placeAction(id, false)
		} else if c.Head().Kind != card.KindAuthority {
			others = append(others, c)
		}
	}
	var problem string
	if a.err != nil {
		problem = trouble(a.err)
	}
	if d := &m.detail; d.id == a.id && m.screen == detailScreen {
		if opened := card.Find[*card.Action](a.cards); opened != nil && opened.Undoes == a.id {
			*d = detail{id: opened.ID}
		}
		d.busy, d.outcome, d.problem, d.lines, d.top = false, others, problem, nil, 0
	} else if problem != "" || len(others) > 0 {
		m.conversation.add(&entry{draw: func(s terminal.Style) []string {
			return append(s.Paragraph(terminal.Red, problem), s.Cards(others...)...)
		}})
	}
}

func (m *model) detailBody() []string {
	d := &m.detail
	return d.lines[d.top:min(d.top+m.bodyRows(), len(d.lines))]
}

func (m *model) detailPosition() string {
	d := &m.detail
	if len(d.lines) <= m.bodyRows() {
		return ""
	}
	return fmt.Sprintf("lines %d-%d of %d", d.top+1, d.top+m.bodyRows(), len(d.lines))
}

// detailControls is the line that offers the controls, or asks to confirm one.
func (m *model) detailControls() (string, terminal.Ink) {
	d, j := &m.detail, m.work.jobs[m.detail.id]
	review := j.pending()
	switch {
	case d.busy:
		return "Sending…", terminal.Faint
	case d.chosen != control{}:
		subject := j.id
		if review != nil {
			subject = review.ID
		}
		return "Shift+" + confirmKey + " to " + d.chosen.name + " " + subject + "; any other key goes back.", terminal.Reverse
	}
	var offers []string
	for _, c := range m.controls() {
		offers = append(offers, "["+c.key+"] "+c.name)
	}
	if slices.Contains(m.controls(), decline) && !d.readAll {
		offers = append(offers, "Read to the end (Space) to approve.")
	}
	return strings.Join(offers, "   "), terminal.Bold
}
