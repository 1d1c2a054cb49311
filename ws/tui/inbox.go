package tui

import (
	"fmt"
	"slices"

	"github.com/ancientos/ancient/ws/terminal"
)

const inboxEnded = 5

type inbox struct {
	loaded  bool
	problem string
	// selected is an action's id, so that arrivals do not move the selection.
	selected string
}

// inboxJobs returns the open jobs, then the latest that ended.
func (m *model) inboxJobs() (jobs []*job, open, selected int) {
	jobs = m.work.open()
	open = len(jobs)
	for _, id := range slices.Backward(m.work.ended[max(len(m.work.ended)-inboxEnded, 0):]) {
		if j := m.work.jobs[id]; j != nil && j.action != nil {
			jobs = append(jobs, j)
		}
	}
	return jobs, open, max(slices.IndexFunc(jobs, func(j *job) bool { return j.id == m.inbox.selected }), 0)
}

func (m *model) pressInInbox(key string) {
	jobs, _, selected := m.inboxJobs()
	switch {
	case key == "esc":
		m.screen = conversationScreen
	case len(jobs) == 0:
	case key == "enter":
		m.screen, m.detail = detailScreen, detail{id: jobs[selected].id}
		m.inbox.selected = ""
	default:
		m.inbox.selected = jobs[max(min(selected+m.scrollBy(key), len(jobs)-1), 0)].id
	}
}

func (m *model) inboxBody() []string {
	jobs, open, selected := m.inboxJobs()
	var lines []string
	switch {
	case m.inbox.problem != "":
		lines = m.style.Paragraph(terminal.Red, "The inbox cannot be read: "+m.inbox.problem+".\n")
	case !m.inbox.loaded:
		lines = m.style.Paragraph(terminal.Faint, "Reading the inbox…")
	case open == 0:
		lines = m.style.Paragraph(terminal.Plain, "Nothing is open. Requests appear here as they are made.")
	}

	const rowsEach, headingRows = 2, 2
	page := max((m.bodyRows()-len(lines)-headingRows)/rowsEach, 1)
	first := selected / page * page
	for i := first; i < min(first+page, len(jobs)); i++ {
		if i == open {
			lines = append(lines, "", m.style.Paint(terminal.Bold, "Ended lately"))
		}
		j, mark := jobs[i], "  "
		if i == selected {
			mark = "> "
		}
		about := j.id + ", asked by " + j.action.Requester
		if j.action.State.Open() && j.action.ExpiresAt != "" {
			about += ", expires " + m.style.When(j.action.ExpiresAt)
		}
		lines = append(lines, jobLine(m.style, j, mark), m.style.Paint(terminal.Faint, terminal.Fit("    "+about, m.style.Width)))
	}
	return lines
}

func (m *model) inboxPosition() string {
	jobs, _, selected := m.inboxJobs()
	if len(jobs) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d", selected+1, len(jobs))
}

// jobLine says in one line where an action stands, and what it does.
func jobLine(s terminal.Style, j *job, mark string) string {
	standing, ink := terminal.Standing(j.action)
	standing = terminal.Fit(standing+": ", s.Width/2)
	return mark + s.Paint(ink, standing) + terminal.Fit(terminal.Progress(j.action), s.Width-len(standing)-2)
}
