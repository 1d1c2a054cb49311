package oracle

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// focus shows all that is remembered of the conversation.
func focus(in *Inquiry) part {
	f := &in.Focus
	rows := slices.DeleteFunc([]card.Row{
		{Label: "Focus", Value: f.Subject},
		{Label: "Route class", Value: string(f.Intent)},
		{Label: "Last decision of the router", Value: f.Decision},
		{Label: "Suggested next", Value: f.Next},
		{Label: "Work at that time", Value: f.Workflow},
	}, func(row card.Row) bool { return row.Value == "" })

	// Asking about the focus does not move it.
	p := part{subject: f.Subject, lead: "Nothing has been looked at in this channel yet."}
	if f.Subject != "" {
		p.lead = "You were last looking at: " + sentence(f.Subject)
	}
	p.lead += " " + workSummary(in)
	p.next = afterWork(in, card.WorkflowStateAnalysis, card.CapabilityInspection)
	p.cards = []card.Card{card.NewReport(card.KindFocus, "Focus",
		"Five fields are kept for you in this channel. No transcript, preference or authority is.",
		card.Section{Rows: rows}, card.Section{Title: "What a follow-up refers to", Rows: in.filterRows(&f.Query)})}
	return p
}
