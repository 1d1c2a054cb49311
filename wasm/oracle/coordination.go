package oracle

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// coordination says who is connected and what each is doing.
func coordination(in *Inquiry) part {
	var names []string
	rows := make([]card.Row, len(in.Peers))
	for i := range in.Peers {
		p := &in.Peers[i]
		value := string(p.Role) + " on " + p.Transport + " in " + p.Channel + " for " + span(in.Now-p.Since)
		if p.Connections > 1 {
			value += ", " + count(p.Connections, "connection", "connections")
		}
		if !slices.Contains(names, p.Principal) {
			names = append(names, p.Principal)
			if p.Open > 0 && in.Work.Problem == "" {
				value += ", " + count(p.Open, "open action", "open actions")
			}
		}
		rows[i] = card.Row{Label: p.Principal, Value: value + "."}
	}

	who := "Nobody is connected."
	switch {
	case len(names) == 1 && names[0] == in.Viewer.Principal:
		who = "Only you are connected."
	case len(names) > 0:
		who = "Connected: " + some(names[:min(len(names), 5)], len(names)) + "."
	}
	work := andMore(in.jobRows(in.Work.Open, ""), in.Work.open())
	if in.Work.Problem != "" {
		work = []card.Row{storeRow(in)}
	}
	return part{
		subject: "coordination",
		lead:    who + " " + workSummary(in),
		next:    afterWork(in, card.CoordinationProposalReview, card.GovernanceInspection),
		cards: one(card.KindCoordination, "Who is doing what",
			card.Section{Title: "Connected", Rows: rows},
			card.Section{Title: "Open work", Rows: work},
		),
	}
}
