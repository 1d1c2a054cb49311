package terminal

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// hints ends a reply with what to type next. A review has its own, beside its plan.
func (p *page) hints(cards []card.Card) {
	if p.Program == "" {
		return
	}
	first := true
	offer := func(label string, args ...string) {
		if first {
			p.gap()
		}
		first = false
		p.hint(label, args...)
	}
	for _, c := range cards {
		switch c := c.(type) {
		case *card.Action:
			if c.RunCommand != "" {
				offer("Run it", "run", c.ID)
			} else if c.State == card.Executing || c.State == card.Approved { // approved and already told to run
				offer("Follow", "status", "--wait", c.ID)
			} else if c.Undoable {
				offer("Undo it", "undo", c.ID)
			}
		case *card.Queue:
			if c.Cursor != "" {
				offer("See all", "approvals")
			}
		case *card.Report:
			for _, candidate := range c.Candidates {
				if len(candidate.Missing) == 0 {
					offer(card.VisibleLine(candidate.Label), "ask", candidate.Message)
				}
			}
			if len(c.Suggestions) > 0 {
				offer("Next", "ask", c.Suggestions[0])
			}
		}
	}
}

func isNotCommand(row card.Row) bool {
	return !slices.ContainsFunc([]string{"Approve Lich review ", "Decline Lich review ", "Run action "},
		func(start string) bool { return strings.HasPrefix(row.Value, start) })
}

// commands shows rows of exact commands as they are typed in a shell.
func (p *page) commands(rows []card.Row) {
	for _, row := range rows {
		p.hint("  "+card.VisibleLine(row.Label), "ask", row.Value)
	}
}

// hint is never wrapped, so that it can be copied.
func (p *page) hint(label string, args ...string) {
	if p.Program == "" {
		return
	}
	command := p.Program
	for _, arg := range args {
		command += " " + ShellWord(arg)
	}
	p.lines = append(p.lines, label+": "+p.Paint(Cyan, command))
}
