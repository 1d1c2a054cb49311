package oracle

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// workflows says what is blocked and on what, what runs and what ended.
func workflows(in *Inquiry) part {
	w := &in.Work
	if w.Problem != "" {
		return unreadable(in, card.KindWorkflow, "Workflows", "workflows")
	}
	lead, failed := workSummary(in), failures(in)
	if len(failed) > 0 {
		lead += " " + count(w.Failed, "action failed and has", "actions failed and have") + " not succeeded since. " + failed[0].fault
	} else if w.Awaiting+w.Approved+len(w.Stranded)+len(w.Unknown) == 0 {
		lead = "Nothing is blocked. " + lead
	}
	if n := len(w.Stranded); n > 0 {
		lead += " " + count(n, "is stuck until what it needs is back.", "are stuck until what they need is back.")
	}
	if n := len(w.Unknown); n > 0 {
		lead += " " + count(n, "action", "actions") + " ended with an unknown outcome."
	}

	// Each job is listed once, under the heading that matters most.
	open := func(state card.State, total int) []card.Row {
		for i := range w.Stranded {
			if w.Stranded[i].State == state {
				total--
			}
		}
		return andMore(in.jobRows(without(w.Open, w.Stranded), state), total)
	}
	report := card.NewReport(card.KindWorkflow, "Workflows", emptyWorkNote(w),
		card.Section{Title: "Outcome unknown", Rows: in.jobRows(w.Unknown, "")},
		card.Section{Title: "Failed", Rows: findingRows(failed)},
		card.Section{Title: "Blocked on a capability or provider", Rows: in.jobRows(w.Stranded, "")},
		card.Section{Title: "Blocked on a decision", Rows: open(card.AwaitingLich, w.Awaiting)},
		card.Section{Title: "Approved", Rows: open(card.Approved, w.Approved)},
		card.Section{Title: "Running", Rows: open(card.Executing, w.Executing)},
		card.Section{Title: "Ended lately", Rows: in.jobRows(without(w.Recent, w.Unknown), "")},
	)
	next := afterWork(in, card.CoordinationProposalReview, card.ReplayInspection)
	if w.open() == 0 {
		next = []card.Intent{card.CapabilityInspection, card.ReplayInspection}
	}
	return part{subject: "workflows", lead: lead, cards: []card.Card{report}, next: next}
}

func emptyWorkNote(w *Work) string {
	if w.open()+len(w.Recent)+len(w.Unknown) > 0 {
		return ""
	}
	return "Actions appear here once they are requested."
}

func without(jobs, others []Job) []Job {
	if len(others) == 0 {
		return jobs
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(j Job) bool {
		return slices.ContainsFunc(others, func(other Job) bool { return other.ID == j.ID })
	})
}
