package terminal

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// history gives each action a line, and another for why it failed or was declined.
func (p *page) history(h *card.HistoryPage) {
	if len(h.Rows) == 0 {
		return
	}
	p.heading(Bold, h.Title)
	for _, row := range h.Rows {
		when := row.UpdatedAt
		if at, err := time.Parse(time.RFC3339, when); err == nil {
			when = p.clock(at)
		}
		p.hang("", "  ", toneInks[row.Tone], card.VisibleLine(when+"  "+row.Title+": "+row.Status))
		about := row.ID
		if row.Requester != "" {
			about += ", asked by " + row.Requester
		}
		p.text("  ", Faint, card.VisibleLine(about))
		if cause := cmp.Or(row.Error, row.Reason); cause != "" {
			p.quote("  ", cause, nil)
		}
	}
	if h.Total > len(h.Rows) {
		p.text("", Faint, fmt.Sprintf("%d of %d are shown.", len(h.Rows), h.Total))
	}
}
