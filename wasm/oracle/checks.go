package oracle

import (
	"github.com/ancientos/ancient/wasm/card"
)

// A finding is something that is wrong now, and what to do about it.
type finding struct {
	label, fault, remedy string
	tone                 card.Tone
	// look is the report that says more.
	look card.Intent
	// action is the id of the action at fault, if there is one.
	action string
}

func (f *finding) row() card.Row {
	return card.Row{Label: f.label, Value: sentences(f.fault, f.remedy), Tone: f.tone}
}

// A check tests one of the promises that the system makes.
type check struct {
	label string
	// holds words the promise as kept.
	holds string
	// needsWork marks a check that cannot be made while the store is unreadable.
	needsWork bool
	// test returns a finding with no fault when the promise holds.
	test func(*Inquiry) finding
}

// checks are in order of gravity.
var checks = [...]check{
	{label: "Evidence", holds: "The log matches its signed checkpoint.", test: checkEvidence},
	{label: "Store", holds: "Actions and reviews can be read.", test: checkStore},
	{label: "Outcomes", holds: "No action of the last week has an unknown outcome.", needsWork: true, test: checkOutcomes},
	{label: "Listener", holds: "Tokens do not cross a network unencrypted from here.", test: checkListener},
	{label: "Configuration", holds: "ancient.toml is in force as written.", test: checkConfiguration},
}

// breaches returns the findings of the checks that fail, the gravest first.
func breaches(in *Inquiry) []finding {
	var found []finding
	for i := range checks {
		if f := checks[i].test(in); f.fault != "" {
			f.label = checks[i].label
			found = append(found, f)
		}
	}
	return found
}

// upheld lists the checks that were made and passed.
func upheld(in *Inquiry) []card.Row {
	rows := make([]card.Row, 0, len(checks))
	for i := range checks {
		c := &checks[i]
		if (!c.needsWork || in.Work.Problem == "") && c.test(in).fault == "" {
			rows = append(rows, card.Row{Label: c.label, Value: c.holds, Tone: card.Good})
		}
	}
	return rows
}

func checkEvidence(in *Inquiry) finding {
	f := finding{tone: card.Bad, look: card.ReplayInspection}
	switch in.Log.Integrity {
	case Intact, Auditing:
	case Unwritable:
		f.fault = sentences("The log cannot be written, so nothing can run.", sentence(in.Log.Problem))
		f.remedy = "Check the disk and ancient.db, then restart."
	default:
		f.fault = sentences("The log does not verify.", sentence(in.Log.Problem))
		f.remedy = `Run "ancient evidence verify" to see where.`
	}
	return f
}

func checkStore(in *Inquiry) finding {
	if in.Work.Problem == "" {
		return finding{}
	}
	remedy := "Restore ancient.db or its permissions, then restart."
	if in.Log.Integrity == Broken {
		remedy = checkEvidence(in).remedy
	}
	return finding{
		fault:  "Actions and reviews cannot be read: " + sentence(in.Work.Problem),
		remedy: remedy,
		tone:   card.Bad,
		look:   card.ReplayInspection,
	}
}

func checkOutcomes(in *Inquiry) finding {
	unknown := in.Work.Unknown
	if len(unknown) == 0 {
		return finding{}
	}
	names := make([]string, len(unknown))
	for i := range unknown {
		names[i] = unknown[i].ID + " (" + unknown[i].Capability + ")"
	}
	return finding{
		fault:  series(names) + " may or may not have taken effect.",
		remedy: "Look at the target before asking again: nothing is retried.",
		tone:   card.Bad,
		look:   card.WorkflowStateAnalysis,
	}
}

func checkListener(in *Inquiry) finding {
	if in.Host.Loopback || in.Host.TLS || in.Host.Listen == "" {
		return finding{}
	}
	return finding{
		fault:  in.Host.Listen + " is open to the network without TLS, so tokens can be read on the way.",
		remedy: "Set up TLS, or listen on loopback behind a proxy.",
		tone:   card.Warning,
		look:   card.ConstitutionalInspection,
	}
}

func checkConfiguration(in *Inquiry) finding {
	if in.Host.ConfigProblem == "" {
		return finding{}
	}
	return finding{
		fault:  "The last edit of ancient.toml is not in force: " + sentence(in.Host.ConfigProblem),
		remedy: "Fix it and save; the last good one still applies.",
		tone:   card.Warning,
		look:   card.ConstitutionalInspection,
	}
}

// outages returns a finding for each provider that is not ready.
func outages(in *Inquiry) []finding {
	var found []finding
	for i := range in.Providers {
		if p := &in.Providers[i]; p.Problem != "" {
			found = append(found, finding{
				label: p.Name, fault: p.Name + " is not ready: " + sentence(p.Problem),
				remedy: "Bring it back, or take it out of ancient.toml.",
				tone:   card.Warning, look: card.TopologyInspection,
			})
		}
	}
	return found
}

// hazards returns what could go wrong among the open actions.
func hazards(in *Inquiry) []finding {
	var found []finding
	add := func(label, fault, remedy string) {
		found = append(found, finding{label: label, fault: fault, remedy: remedy, tone: card.Warning, look: card.CoordinationProposalReview})
	}
	for _, c := range in.Work.Conflicts {
		target := "the same target"
		if c.Target != "" {
			target = card.Clip(c.Target, maxDetail)
		}
		add("Shared target", some(c.Actions, c.Count)+" act on "+target+".", "Keep one and cancel the rest, or run them one at a time.")
	}
	for i := range in.Work.Stranded {
		j := &in.Work.Stranded[i]
		add("Stranded", sentences(j.ID+" ("+j.Capability+") is approved but cannot go on.", sentence(j.Detail)), "Restore what it needs, or cancel it.")
	}
	for i := range in.Work.Expiring {
		j := &in.Work.Expiring[i]
		remedy := "Decide it before then."
		if j.State == card.Approved {
			remedy = "Run it before then."
		}
		add("Expiring", j.ID+" ("+j.Capability+") lapses in "+span(j.ExpiresAt-in.Now)+".", remedy)
	}
	return found
}

func findingRows(found []finding) []card.Row {
	rows := make([]card.Row, len(found))
	for i := range found {
		rows[i] = found[i].row()
	}
	return rows
}

// leads returns the reports that say more about the findings, then the others.
func leads(found []finding, others ...card.Intent) []card.Intent {
	if len(found) == 0 {
		return others
	}
	intents := make([]card.Intent, 0, len(found)+len(others))
	for i := range found {
		intents = append(intents, found[i].look)
	}
	return append(intents, others...)
}
