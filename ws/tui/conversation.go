package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

const maxEntries = 500

// entry is one block of the conversation. An action has only one, which
// follows its state.
type entry struct {
	action string
	draw   func(terminal.Style) []string
	// lines keeps what draw returned, until that would differ.
	lines    []string
	streamed strings.Builder
}

func (e *entry) stream(text string) {
	e.streamed.WriteString(text)
	e.redraw(func(s terminal.Style) []string { return s.Streaming(e.streamed.String()) })
}

func (e *entry) redraw(draw func(terminal.Style) []string) { e.draw, e.lines = draw, nil }

func (e *entry) render(s terminal.Style) []string {
	if e.lines == nil {
		e.lines = e.draw(s)
	}
	return e.lines
}

type conversation struct {
	entries []*entry
	// back is how many lines the view is scrolled up from the end.
	back int
	// sent is what the user has typed, and recalled the place in it of the input.
	sent     []string
	recalled int
}

func (c *conversation) add(e *entry) *entry {
	if c.entries = append(c.entries, e); len(c.entries) > maxEntries {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	return e
}

func (c *conversation) remove(action string) {
	c.entries = slices.DeleteFunc(c.entries, func(e *entry) bool { return e.action == action })
}

func (m *model) pressInConversation(key tea.KeyPressMsg) tea.Cmd {
	c := &m.conversation
	switch name := key.String(); name {
	case "enter":
		return m.submit()
	case "up", "down", "pgup", "pgdown":
		c.back = max(c.back-m.scrollBy(name), 0)
	case "ctrl+p":
		m.recall(c.recalled - 1)
	case "ctrl+n":
		m.recall(c.recalled + 1)
	case "esc":
		c.back = 0
	default:
		return m.edit(key)
	}
	return nil
}

func (m *model) edit(msg tea.Msg) (cmd tea.Cmd) {
	m.input, cmd = m.input.Update(msg)
	if typed := m.input.Value(); card.VisibleLine(typed) != typed {
		m.input.SetValue(card.VisibleLine(typed))
		m.input.CursorEnd()
	}
	return cmd
}

func (m *model) recall(i int) {
	c := &m.conversation
	c.recalled = max(min(i, len(c.sent)), 0)
	m.input.Reset()
	if c.recalled < len(c.sent) {
		m.input.SetValue(c.sent[c.recalled])
	}
}

// submit keeps the text in the input while there is no host to send it to.
func (m *model) submit() tea.Cmd {
	c, text := &m.conversation, strings.TrimSpace(m.input.Value())
	c.back = 0
	if text == "" || !m.online {
		return nil
	}
	c.sent = append(c.sent, text)
	m.recall(len(c.sent))
	c.add(&entry{draw: func(s terminal.Style) []string { return s.Paragraph(terminal.Cyan, prompt+text) }})
	answer := c.add(&entry{draw: func(s terminal.Style) []string { return s.Paragraph(terminal.Faint, "…") }})
	return m.ask(text, answer)
}

func (m *model) showAnswer(a answered) {
	if a.err != nil {
		a.entry.redraw(func(s terminal.Style) []string { return s.Paragraph(terminal.Red, trouble(a.err)) })
		return
	}
	rest := *a.reply
	rest.Cards = nil
	for _, c := range a.reply.Cards {
		if id := m.learn(c); id != "" {
			m.placeAction(id, true)
		} else {
			rest.Cards = append(rest.Cards, c)
		}
	}
	a.entry.redraw(func(s terminal.Style) []string { return s.Reply(&rest) })

	// A long answer is read from its beginning, under its question.
	const questionRows = 2
	c := &m.conversation
	c.back = max(c.linesFrom(m.style, a.entry)+questionRows-m.bodyRows(), 0)
}

// placeAction refreshes an action's entry. One that the user asked about is
// shown in full, at the end; news of any other takes a line.
func (m *model) placeAction(id string, asked bool) {
	c := &m.conversation
	i := slices.IndexFunc(c.entries, func(e *entry) bool { return e.action == id })
	if i >= 0 && !asked {
		c.entries[i].lines = nil
		return
	}
	c.remove(id)
	j := m.work.job(id)
	c.add(&entry{action: id, draw: func(s terminal.Style) []string {
		switch {
		case asked:
			return append(drawJob(s, j, false), invitation(s, j)...)
		case j.action == nil:
			return nil
		}
		return append([]string{jobLine(s, j, "• ")}, invitation(s, j)...)
	}})
}

func invitation(s terminal.Style, j *job) []string {
	switch {
	case j.pending() != nil && j.pending().DeclineBinding != "":
		return s.Paragraph(terminal.Cyan, "  Tab opens the inbox, where you can read and decide it.")
	case j.action != nil && j.action.RunCommand != "":
		return s.Paragraph(terminal.Cyan, `  To run it, use the inbox (Tab) or type "`+j.action.RunCommand+`".`)
	}
	return nil
}

// drawJob shows the action and its review: always, or only while that is pending.
func drawJob(s terminal.Style, j *job, withPlan bool) []string {
	if j.action == nil {
		var cards []card.Card
		for _, review := range j.reviews {
			cards = append(cards, review)
		}
		return s.Cards(cards...)
	}
	if review := j.review(); review != nil && (withPlan || j.pending() != nil) {
		return s.Cards(j.action, review)
	}
	return s.Cards(j.action)
}
