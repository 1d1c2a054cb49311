package view

import (
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var previewGates = map[card.Intent]string{
	card.ExecutionRequest:         "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.MutationRequest:          "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.DangerousMutationRequest: "It would need a registered capability, a plan review and then an authorization.",
}

// Preview is the reply to a request that stages nothing. It offers candidates, and
// says what is missing rather than that the request is denied. cancellable is the
// id of an open action that the message names; it and note may be empty.
func Preview(r card.Route, candidates []card.Candidate, note, cancellable string) *card.Reply {
	inferred := r.Request
	var rows rowList
	if len(candidates) == 0 && inferred.Cron == "" {
		rows.add("Read as", strings.ReplaceAll(string(r.Intent), "_", " "), "")
		rows.add("Gate", previewGates[r.Intent], "")
	}
	rows.add("Cron line", inferred.Cron, "")
	rows.add("Note", note, "")
	if cancellable != "" {
		rows.add("To cancel "+cancellable, "use its Cancel button, or `ancient cancel "+cancellable+"`", "")
	}
	title, offers := "Governance preview", card.Section{Rows: candidateRows(candidates)}
	switch {
	case inferred.Hold == card.HoldSchedule || inferred.Hold == card.HoldCondition:
		title, offers.Title = "Not scheduled", "To ask for it now"
	case len(candidates) > 0 && inferred.Hold == card.HoldNoMatch:
		title = "The nearest capabilities"
	case len(candidates) > 0:
		title = "Did you mean"
	}
	report := card.NewReport(card.KindPreview, title, "", card.Section{Rows: rows}, offers)
	report.Candidates = candidates
	reply := &card.Reply{Route: r, Narration: strings.TrimSpace(inferred.Note + " Nothing was staged and nothing ran."), Cards: []card.Card{report}}
	unmatched := r.Capability == "" && inferred.Calls == nil && (inferred.Hold == "" || inferred.Hold == card.HoldNoMatch)
	if unmatched && inferred.Note == "" {
		reply.Narration = "No registered capability matches those words, so nothing was staged and nothing ran."
	}
	if unmatched && (inferred.Note == "" || len(candidates) > 0) {
		reply.Cards = append(reply.Cards, adapter.Lacks(card.NeedsCapability, "no registered capability does this").
			Remedy("`ancient capabilities` lists those that there are. Add one under [capability.NAME] in ancient.toml.").Card())
	}
	return reply
}

// candidateRows say what to type, for a client that has no buttons.
func candidateRows(candidates []card.Candidate) (rows []card.Row) {
	for i, c := range candidates {
		candidates[i].Label = card.VisibleLine(c.Label)
		value := "say `" + c.Message + "`"
		if c.Missing != nil {
			var needs []string
			for _, missing := range c.Missing {
				needs = append(needs, missing.Name+" ("+missing.Hint+")")
			}
			value = c.Capability + " needs " + strings.Join(needs, " and ")
		}
		rows = append(rows, card.Row{Label: c.Label, Value: value})
	}
	return rows
}
