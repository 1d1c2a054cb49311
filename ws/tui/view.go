package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

const (
	// frameRows are the title above the body, and the rule, controls and keys below.
	frameRows = 4
	minWidth  = 40
	minHeight = 8
)

func (m *model) bodyRows() int { return max(m.height-frameRows, 1) }

func (m *model) tooSmall() bool { return m.style.Width < minWidth || m.height < minHeight }

// scrollBy returns the lines that a key moves down, or 0.
func (m *model) scrollBy(key string) int {
	const all = 1 << 30
	switch key {
	case "up", "k":
		return -1
	case "down", "j":
		return 1
	case "pgup", "b":
		return 1 - m.bodyRows()
	case "pgdown", "space":
		return m.bodyRows() - 1
	case "home":
		return -all
	case "end":
		return all
	}
	return 0
}

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true}
	if m.tooSmall() {
		view.SetContent(strings.Join(m.style.Paragraph(terminal.Plain, fmt.Sprintf("Make the window at least %d by %d.", minWidth, minHeight)), "\n"))
		return view
	}
	var body []string
	var position, controls, keys string
	switch m.screen {
	case conversationScreen:
		body, controls = m.conversationBody(), m.input.View()
		keys = "Enter send · Tab inbox · ↑↓ PgUp PgDn scroll · Ctrl+P recall · Ctrl+C quit"
		if back := m.conversation.back; back > 1 {
			position = fmt.Sprintf("↓ %d more lines", back)
		}
		if view.Cursor = m.input.Cursor(); view.Cursor != nil {
			view.Cursor.Y = m.height - 2
		}
	case inboxScreen:
		body, position = m.inboxBody(), m.inboxPosition()
		keys = "↑↓ choose · Enter open · Tab conversation · Ctrl+C quit"
	case detailScreen:
		body, position, controls = m.detailBody(), m.detailPosition(), m.line(m.detailControls())
		keys = "↑↓ Space PgUp End scroll · Esc inbox · Tab conversation · Ctrl+C quit"
	}

	lines := make([]string, m.height)
	lines[0] = m.title()
	copy(lines[1:1+m.bodyRows()], body)
	copy(lines[m.height-3:], []string{m.rule(position), controls, m.footer(keys)})
	view.SetContent(strings.Join(lines, "\n"))
	return view
}

func (m *model) line(text string, ink terminal.Ink) string {
	return m.style.Paint(ink, terminal.Fit(text, m.style.Width))
}

func (m *model) title() string {
	viewer := m.host.Viewer()
	tabs := "[Conversation]  Inbox "
	if m.screen != conversationScreen {
		tabs = " Conversation  [Inbox]"
	}
	var counts []string
	for _, c := range []struct {
		state card.State
		words string
	}{{card.AwaitingLich, "to decide"}, {card.Approved, "to run"}, {card.Executing, "running"}} {
		if n := m.work.count(c.state); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", c.words))
		}
	}
	if m.inbox.problem != "" {
		counts = []string{"cannot be read"}
	}
	left := tabs + " " + strings.Join(counts, ", ")
	right := viewer.Principal + " in " + viewer.Channel
	if !m.online {
		right = "OFFLINE"
	}
	right = terminal.Fit(right, m.style.Width/3)
	return m.line(left+strings.Repeat(" ", max(m.style.Width-len(left)-len([]rune(right)), 1))+right, terminal.Reverse)
}

func (m *model) rule(note string) string {
	if note != "" {
		note = " " + note + " ──"
	}
	return m.line(strings.Repeat("─", max(m.style.Width-len([]rune(note)), 0))+note, terminal.Faint)
}

func (m *model) footer(keys string) string {
	switch {
	case m.ended != nil:
		return m.line("Signed out, not retrying: "+m.ended.Error(), terminal.Red)
	case !m.online:
		return m.line("Offline, reconnecting. What is shown may be out of date. Ctrl+C quits.", terminal.Yellow)
	}
	return m.line(keys, terminal.Faint)
}
