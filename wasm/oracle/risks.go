package oracle

import "github.com/ancientos/ancient/wasm/card"

// coordinationRisks reviews the open actions, which are the proposals, together.
func coordinationRisks(in *Inquiry) part {
	const title, subject = "Coordination risks", "coordination risks"
	w := &in.Work
	if w.Problem != "" {
		return unreadable(in, card.KindCoordination, title, subject)
	}
	found := hazards(in)
	among := " among " + count(w.open(), "open action.", "open actions.")
	lead := "No coordination risk" + among
	switch {
	case len(found) > 0:
		lead = count(len(found), "coordination risk", "coordination risks") + among
	case w.open() == 0:
		lead = "No coordination risk: no action is open."
	}

	var passed []card.Row
	pass := func(holds bool, words string) {
		if holds {
			passed = append(passed, card.Row{Value: words, Tone: card.Good})
		}
	}
	pass(len(w.Conflicts) == 0, "No two open actions share a target.")
	pass(len(w.Stranded) == 0, "No approved work lacks its capability or provider.")
	pass(len(w.Expiring) == 0, "Nothing expires within the hour.")
	return part{
		subject: subject,
		lead:    lead,
		next:    afterWork(in, card.WorkflowStateAnalysis, card.CoordinationAwareness),
		cards: one(card.KindCoordination, title,
			card.Section{Title: "Risks", Rows: findingRows(found)},
			card.Section{Title: "Proposed", Rows: andMore(in.jobRows(w.Open, card.AwaitingLich), w.Awaiting)},
			card.Section{Title: "Checked", Rows: passed},
		),
	}
}
