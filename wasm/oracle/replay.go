package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// replay reports the log's size and integrity, restarts and what was recovered.
func replay(in *Inquiry) part {
	log := &in.Log
	records := count(log.Size, "record", "records")
	var lead string
	var rows []card.Row
	switch fault := checkEvidence(in); {
	case fault.fault != "":
		lead = "The evidence cannot be relied on now."
		fault.label = "Integrity"
		rows = append(rows, fault.row(), card.Row{Label: "Size", Value: records + "."})
	case log.Integrity == Auditing:
		lead = "The evidence log holds " + records + " and matches its checkpoint; the full check is still under way."
	default:
		lead = "The evidence log is intact, with " + records + "."
	}
	if log.Crashed {
		lead += " The run before this one ended without a shutdown"
		if n := len(log.Recovered); n > 0 {
			lead += ", with " + count(n, "action", "actions") + " under way"
		}
		lead += "."
	}

	if log.Root != "" {
		rows = append(rows, card.Row{Label: "Checkpoint", Value: "Signed at " + count(log.Signed, "record", "records") + ", root " + log.Root})
	}
	rows = append(rows,
		card.Row{Label: "Restarts", Value: strconv.Itoa(max(log.Starts-1, 0)) + ". This run began " + in.ago(in.Host.StartedAt) + "."},
		card.Row{Label: "To prove it", Value: `Run "ancient evidence verify", with or without the server.`},
	)
	if in.Work.Problem != "" {
		rows = append(rows, storeRow(in))
	}
	var changes []card.Row
	for _, change := range newestFirst(log.Changes) {
		changes = append(changes, in.changeRow(change))
	}
	return part{
		subject: "replay continuity",
		lead:    lead,
		next:    []card.Intent{card.WorkflowStateAnalysis, card.ConstitutionalInspection},
		cards: one(card.KindReplay, "Replay and evidence",
			card.Section{Rows: rows},
			card.Section{Title: "Recovered, and never sent twice", Rows: in.jobRows(log.Recovered, "")},
			card.Section{Title: "Latest actions", Rows: in.jobRows(without(in.Work.Recent, log.Recovered), "")},
			card.Section{Title: "Latest changes", Rows: changes},
		),
	}
}

func evidenceRow(log *Log) card.Row {
	state, tone := string(log.Integrity), card.Bad
	switch log.Integrity {
	case Intact:
		tone = card.Good
	case Auditing:
		state, tone = "being checked", ""
	}
	return card.Row{Label: "Evidence", Value: count(log.Size, "record, ", "records, ") + state + ".", Tone: tone}
}

func (in *Inquiry) changeRow(change Change) card.Row {
	return card.Row{Value: card.Clip(strings.TrimSuffix(change.Summary, "."), maxDetail) + ", " + in.ago(change.At) + "."}
}

func newestFirst(changes []Change) []Change {
	changes = slices.Clone(changes)
	sortBy(changes, func(c *Change) int64 { return -c.At })
	return changes
}
