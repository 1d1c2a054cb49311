package oracle

import (
	"strconv"

	"github.com/ancientos/ancient/wasm/card"
)

// ontology names the kinds of things that exist, how they relate, and how many there are.
func ontology(in *Inquiry) part {
	r := &in.Registry
	counted := func(kind string, n int) string { return kind + " (" + strconv.Itoa(n) + ")" }
	actions, reviews := "Action", "Review"
	if in.Work.Problem == "" {
		actions += " (" + strconv.Itoa(in.Work.open()) + " open)"
		reviews += " (" + strconv.Itoa(in.Work.Awaiting) + " pending)"
	}
	return part{
		subject: "ontology",
		lead:    "A principal requests a capability; that makes an action, which a review gates, an adapter runs and evidence records.",
		next:    []card.Intent{card.TopologyInspection, card.GovernanceInspection},
		cards: one(card.KindOntology, "What exists",
			card.Section{Title: "Who", Rows: []card.Row{
				{Label: "Principal", Value: "An operator, an agent of one, or an observer. A token names it."},
				{Label: "Channel", Value: "A named conversation, shared by all of a principal's devices."},
			}},
			card.Section{Title: "What Rubick knows", Rows: []card.Row{
				{Label: counted("Capability", r.Gated+r.Auto+r.Records), Value: "Something that can be requested. To run, it needs one adapter and one authority mode."},
				{Label: counted("Adapter", len(r.Adapters)), Value: "The only code that acts for a capability."},
				{Label: counted("Provider", len(in.Providers)), Value: "A service, plugin or folder that an adapter or transport relies on."},
				{Label: counted("Observation", len(r.Observations)), Value: "A read-only fact that a question may use."},
			}},
			card.Section{Title: "What happens", Rows: []card.Row{
				{Label: actions, Value: "One request and its fixed plan. Meepo rechecks each step."},
				{Label: reviews, Value: "Lich's request for one decision on one plan."},
				{Label: counted("Evidence record", int(in.Log.Size)), Value: "Zeus's lasting note of a request, decision, step or change."},
			}},
		),
	}
}
