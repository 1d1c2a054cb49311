package oracle

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// governance says which capability has which gate, and who decides.
func governance(in *Inquiry) part {
	r := &in.Registry
	lead := count(r.Gated, "capability needs", "capabilities need") + " approval and " + count(r.Auto, "runs at once", "run at once")
	switch {
	case r.UngatedCount > 0:
		lead += ", of which " + strconv.Itoa(r.UngatedCount) + " can change things."
	case r.Auto > 0:
		lead += ", only to read."
	default:
		lead += "."
	}
	report := card.NewReport(card.KindGovernance, "Governance", unlisted(r),
		card.Section{Title: "Gates", Rows: gateRows(r.Capabilities)},
		card.Section{Title: "Who decides", Rows: principalRows(in.Principals)},
		card.Section{Title: "Always", Rows: []card.Row{
			{Value: `Only a review's own button or exact command decides it. "Yes" does not.`},
			{Value: "An approval covers one plan, once. If the facts change, a new review opens."},
		}},
	)
	return part{
		subject: "governance boundaries",
		lead:    lead,
		cards:   []card.Card{report},
		next:    afterWork(in, card.ConstitutionalInspection, card.CapabilityInspection),
	}
}

func gateRows(all []card.Capability) []card.Row {
	const twoReviews, approveThenRun, runsOnApproval, reads, changes = 0, 1, 2, 3, 4
	gates := [...]card.Row{
		twoReviews:     {Label: "Plan review, then approval"},
		approveThenRun: {Label: "Approval, then Run"},
		runsOnApproval: {Label: "Starts on approval"},
		reads:          {Label: "No approval, only reads"},
		changes:        {Label: "No approval, changes things", Tone: card.Warning},
	}
	var names [len(gates)][]string
	for i := range all {
		c, gate := &all[i], approveThenRun
		switch {
		case c.Adapter == "":
			continue
		case c.Mode == card.AutoExecute && c.ReadOnly:
			gate = reads
		case c.Mode == card.AutoExecute:
			gate = changes
		case c.PlanReview:
			gate = twoReviews
		case c.Release:
			gate = runsOnApproval
		}
		names[gate] = append(names[gate], c.Name)
	}
	var rows []card.Row
	for gate, row := range gates {
		if row.Value = strings.Join(names[gate], ", "); row.Value != "" {
			rows = append(rows, row)
		}
	}
	return rows
}

func principalRows(principals []Principal) []card.Row {
	rows := make([]card.Row, len(principals))
	for i, p := range principals {
		rows[i].Label = p.Name
		switch p.Role {
		case card.Operator:
			rows[i].Value = "Decides their own and their agents' requests, in the channel where each was raised."
		case card.Agent:
			rows[i].Value = "An agent: it requests, and " + p.Owner + " decides."
		default:
			rows[i].Value = "An observer: reads reports only."
		}
		if len(p.Capabilities) > 0 {
			rows[i].Value += " Limited to " + series(p.Capabilities) + "."
		}
		if len(p.Devices) > 1 {
			rows[i].Value += " Tokens: " + series(p.Devices) + "."
		}
	}
	return rows
}
