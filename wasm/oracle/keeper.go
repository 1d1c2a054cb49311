package oracle

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

func keeperState() part {
	return part{
		subject: "Keeper",
		lead:    "Keeper's state cannot be read from here. Nobody has denied it: the way to read it is missing.",
		next:    []card.Intent{card.GovernanceInspection, card.WorkflowStateAnalysis},
		cards: []card.Card{card.NewUnavailable(card.NeedsCapability,
			"No registered capability inspects Keeper's core, calendar, tasks or scheduler. "+
				"keeper_task_management and keeper_repository_preflight are related records, and do not authorize that.",
			"Register a read-only capability for it in ancient.toml, with an adapter that reaches Keeper and an authority_mode.")},
	}
}

// keeperRecords lists the registry's records, which say nothing of Keeper itself.
func keeperRecords(in *Inquiry) part {
	var rows []card.Row
	for _, c := range in.Registry.Capabilities {
		if !strings.HasPrefix(c.Name, "keeper") {
			continue
		}
		standing := "A record only: no adapter runs it."
		if c.Adapter != "" {
			standing = "Uses the " + c.Adapter + " adapter, as " + string(c.Mode) + "."
		}
		rows = append(rows, card.Row{Label: c.Name, Value: sentences(sentence(c.Description), standing)})
	}
	summary := sentences("These are entries of the capability registry. Keeper itself was not contacted.", unlisted(&in.Registry))
	return part{
		subject: "Keeper capability records",
		lead:    "The registry shows " + count(len(rows), "Keeper capability record.", "Keeper capability records."),
		next:    []card.Intent{card.GovernanceInspection},
		cards:   []card.Card{card.NewReport(card.KindCapability, "Keeper capability records", summary, card.Section{Rows: rows})},
	}
}
