package oracle

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// constitution tests the system's promises against its present state.
func constitution(in *Inquiry) part {
	found, kept := breaches(in), upheld(in)
	total := strconv.Itoa(len(checks))
	lead := "All " + total + " constitutional checks pass."
	if len(found) > 0 {
		labels := make([]string, len(found))
		for i := range found {
			labels[i] = strings.ToLower(found[i].label)
		}
		lead = strconv.Itoa(len(found)) + " of " + total + " constitutional checks " + agree(len(found), "fails", "fail") + ": " + series(labels) + "."
	}
	if skipped := len(checks) - len(found) - len(kept); skipped > 0 {
		lead += " " + strconv.Itoa(skipped) + " could not be made without the store."
	}
	return part{
		subject: "constitutional risks",
		lead:    lead,
		next:    leads(found, card.GovernanceInspection, card.ReplayInspection),
		cards: one(card.KindConstitution, "Constitutional checks",
			card.Section{Title: "Warnings", Rows: findingRows(found)},
			card.Section{Title: "Holding", Rows: kept},
			card.Section{Title: "By your choice", Rows: ungatedRows(&in.Registry)},
		),
	}
}

// ungatedRows names what changes things without approval. The operator chose that, so it is no fault.
func ungatedRows(r *Registry) []card.Row {
	if r.UngatedCount == 0 {
		return nil
	}
	return []card.Row{{Label: "No approval", Value: some(r.Ungated, r.UngatedCount) + " can change things without asking."}}
}
