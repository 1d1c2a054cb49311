package oracle

import (
	"slices"
	"strconv"

	"github.com/ancientos/ancient/wasm/card"
)

const maxSteps = 4

// advisory draws strengths, weaknesses and next steps from the same facts as
// the other reports. It sees this installation only, and says so.
func advisory(in *Inquiry) part {
	found := append(faults(in), habits(in)...)
	var weak, steps []card.Row
	for _, f := range found {
		weak = append(weak, card.Row{Label: f.label, Value: f.fault, Tone: f.tone})
		step := card.Row{Label: f.label, Value: f.remedy}
		if len(steps) < maxSteps && !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	lead := "Nothing that can be measured here is weak."
	if len(found) > 0 {
		lead = count(len(found), "weak spot: ", "weak spots. The first to fix: ") + found[0].label + "."
	} else {
		steps = []card.Row{{Value: "Pick one chore that you still do by hand, and register it as a capability that needs approval."}}
	}
	report := card.NewReport(card.KindAdvisory, "Strengths and weaknesses",
		"Drawn from this installation's live state, not from your projects or plans. It binds nothing.",
		card.Section{Title: "Weaknesses", Rows: weak},
		card.Section{Title: "Next steps", Rows: steps},
		card.Section{Title: "Strengths", Rows: upheld(in)},
	)
	return part{
		subject: "review of strengths and weaknesses",
		lead:    lead + " " + workSummary(in),
		cards:   []card.Card{report},
		next:    leads(found, card.CapabilityInspection, card.ConstitutionalInspection),
	}
}

// habits finds what breaks no promise but shows in how the system is used.
func habits(in *Inquiry) []finding {
	var found []finding
	note := func(label, fault, remedy string, look card.Intent) {
		found = append(found, finding{label: label, fault: fault, remedy: remedy, tone: card.Warning, look: look})
	}
	w := &in.Work
	var lapsed, unchecked int
	for _, j := range w.Recent {
		switch {
		case j.State == card.Expired:
			lapsed++
		case j.Outcome == card.OutcomeReported && (j.Review != "" || slices.Contains(in.Registry.Ungated, j.Capability)):
			// A read has no result to check.
			unchecked++
		}
	}
	ofRecent := func(n int) string { return strconv.Itoa(n) + " of the latest actions " }
	if w.Awaiting+w.Approved >= 5 {
		note("Backlog", count(w.Awaiting+w.Approved, "action waits on a person.", "actions wait on a person."),
			"Decide, run or cancel them before starting anything new.", card.PendingApprovals)
	}
	if lapsed > 0 {
		note("Missed reviews", ofRecent(lapsed)+"expired.",
			"Set up push notices, or a longer expires_after.", card.WorkflowStateAnalysis)
	}
	if unchecked > 0 {
		note("Unchecked results", ofRecent(unchecked)+"had only the tool's word for it.",
			"Give each capability that changes things a read-only check.", card.WorkflowStateAnalysis)
	}
	if in.Log.Crashed {
		note("Stability", "The run before this one ended without a shutdown.",
			"Look in the machine's own log for why it stopped.", card.ReplayInspection)
	}
	return found
}
