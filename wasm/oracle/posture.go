package oracle

import (
	"strconv"

	"github.com/ancientos/ancient/wasm/card"
)

const maxLately = 3

// posture says where things stand, what needs the operator and what changed.
func posture(in *Inquiry) part {
	found := faults(in)
	lead, action := verdict(in, found)+" "+waitingWork(in), ""
	if len(found) > 0 {
		action = found[0].action
	}
	if waiting := in.Query.Standing == card.Waiting; waiting && in.Work.Awaiting+in.Work.Approved > 0 {
		lead, action = sentences(waitingWork(in), alarm(found)), ""
	} else if waiting && in.Work.Problem == "" {
		lead = sentences("Nothing is waiting for a decision or to be run.", alarm(found))
	}
	if action == "" {
		action = in.Work.only()
	}
	next := leads(found, afterWork(in, card.CapabilityInspection, card.WorkflowStateAnalysis)...)
	if len(found) == 0 && in.Work.Approved+in.Work.Executing > 0 {
		next = afterWork(in, card.WorkflowStateAnalysis, card.CapabilityInspection)
	}
	return part{
		subject: "operational posture",
		lead:    lead,
		action:  action,
		next:    next,
		cards: one(card.KindReadiness, "Operational posture",
			card.Section{Title: "Needs attention", Rows: findingRows(found)},
			card.Section{Title: "Open", Rows: andMore(in.jobRows(in.Work.Open[:min(len(in.Work.Open), maxLately)], ""), in.Work.open())},
			card.Section{Title: "Now", Rows: []card.Row{hostRow(in), registryRow(&in.Registry), evidenceRow(&in.Log)}},
			card.Section{Title: "Lately", Rows: lately(in)},
		),
	}
}

func hostRow(in *Inquiry) card.Row {
	row := card.Row{Label: "Host", Value: "Up for " + span(in.Now-in.Host.StartedAt) + "."}
	if in.Log.Crashed {
		row.Value += " The run before ended without a shutdown."
	}
	return row
}

func registryRow(r *Registry) card.Row {
	value := strconv.Itoa(r.Gated+r.Auto-r.Unavailable) + " ready"
	if broken := r.Unavailable - len(r.NotSetUp); broken > 0 {
		value += ", " + strconv.Itoa(broken) + " unavailable"
	}
	if len(r.NotSetUp) > 0 {
		value += ". Not set up: " + series(r.NotSetUp)
	}
	return card.Row{Label: "Capabilities", Value: value + "."}
}

// lately merges the jobs that ended with the other changes, newest first.
func lately(in *Inquiry) []card.Row {
	jobs, changes := in.Work.Recent, newestFirst(in.Log.Changes)
	rows := make([]card.Row, 0, maxLately)
	for len(rows) < maxLately && len(jobs)+len(changes) > 0 {
		if len(changes) == 0 || len(jobs) > 0 && jobs[0].UpdatedAt >= changes[0].At {
			rows, jobs = append(rows, in.jobRow(&jobs[0])), jobs[1:]
		} else {
			rows, changes = append(rows, in.changeRow(changes[0])), changes[1:]
		}
	}
	return rows
}

// modeAndProfile shows Rubick's posture, which only the configuration changes.
func modeAndProfile(in *Inquiry) part {
	return part{
		subject: "cognitive mode and prompt profile",
		lead:    "The cognitive mode is " + in.Host.Mode + " and the prompt profile is " + in.Host.Profile + ".",
		next:    []card.Intent{card.GovernanceInspection, card.CapabilityInspection},
		cards: one(card.KindReadiness, "Mode and profile", card.Section{Rows: []card.Row{
			{Label: "Effect", Value: "They shape how a language model words its answers. They grant no authority."},
			{Label: "To change them", Value: "Edit ancient.toml. No message can."},
		}}),
	}
}
