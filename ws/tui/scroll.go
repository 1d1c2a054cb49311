package tui

import (
	"slices"

	"github.com/ancientos/ancient/ws/terminal"
)

// height counts an entry's lines and the blank one after them.
func (e *entry) height(s terminal.Style) int {
	if lines := len(e.render(s)); lines > 0 {
		return lines + 1
	}
	return 0
}

// linesFrom counts the lines from an entry's first to the end, or 0 if it is gone.
func (c *conversation) linesFrom(s terminal.Style, first *entry) (n int) {
	for _, e := range slices.Backward(c.entries) {
		if n += e.height(s); e == first {
			return n
		}
	}
	return 0
}

// reaching returns the fewest last entries that have n lines, or else all.
func (c *conversation) reaching(s terminal.Style, n int) []*entry {
	i := len(c.entries)
	for ; i > 0 && n > 0; i-- {
		n -= c.entries[i-1].height(s)
	}
	return c.entries[i:]
}

// holdPlace keeps what the user has scrolled to where it is while change adds
// or redraws entries below it.
func (m *model) holdPlace(change func()) {
	c := &m.conversation
	if c.back == 0 {
		change()
		return
	}
	top := c.reaching(m.style, c.back+m.bodyRows())[0]
	before := c.linesFrom(m.style, top)
	change()
	if after := c.linesFrom(m.style, top); after > 0 {
		c.back = max(c.back+after-before, 0)
	}
}

func (m *model) conversationBody() []string {
	c, rows := &m.conversation, m.bodyRows()
	var lines []string
	for _, e := range c.reaching(m.style, c.back+rows) {
		if e.height(m.style) > 0 {
			lines = append(append(lines, e.lines...), "")
		}
	}
	c.back = max(min(c.back, len(lines)-rows), 0)
	end := len(lines) - c.back
	return lines[max(end-rows, 0):end]
}
