package kernel

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const nothingStaged = "Nothing was staged and nothing ran."

var previewGates = map[card.Intent]string{
	card.ExecutionRequest:         "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.MutationRequest:          "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.DangerousMutationRequest: "It would need a registered capability, a plan review and then an authorization.",
}

// preview answers a request that stages nothing. It offers the nearest
// capabilities, and says what is missing rather than that the request is denied.
func (s *Session) preview(r card.Route, text, note string) *card.Reply {
	if secrets := s.k.registry.Snapshot().Secrets; s.caller.Role == card.Observer || secrets.RedactDistinctive(text) != text {
		r.Request = card.Request{}
	}
	inferred := r.Request
	candidates := slices.DeleteFunc(slices.Clone(inferred.Candidates), func(c card.Candidate) bool { return !s.caller.MayUse(c.Capability) })
	var rows []card.Row
	if len(candidates) == 0 && inferred.Cron == "" {
		rows = []card.Row{{Label: "Read as", Value: strings.ReplaceAll(string(r.Intent), "_", " ")}, {Label: "Gate", Value: previewGates[r.Intent]}}
	}
	if inferred.Cron != "" {
		rows = append(rows, card.Row{Label: "Cron line", Value: inferred.Cron})
	}
	if note != "" {
		rows = append(rows, card.Row{Label: "Note", Value: note})
	}
	if a := s.cited(text); a != nil && a.State.Open() {
		rows = append(rows, card.Row{Label: "To cancel " + a.ID, Value: "use its Cancel button, or `ancient cancel " + a.ID + "`"})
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
	reply := &card.Reply{Route: r, Narration: strings.TrimSpace(inferred.Note + " " + nothingStaged), Cards: []card.Card{report}}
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
