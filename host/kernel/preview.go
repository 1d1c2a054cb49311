package kernel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var previewGates = map[card.Intent]string{
	card.ExecutionRequest:         "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.MutationRequest:          "It would need a registered capability, and an approval unless that one is on auto_execute.",
	card.DangerousMutationRequest: "It would need a registered capability, a plan review and then an authorization.",
}

// preview answers a request to act that selects no capability. It stages
// nothing, and says what is missing rather than that it is denied.
func (s *Session) preview(r card.Route, text, note string) *card.Reply {
	rows := []card.Row{
		{Label: "Read as", Value: strings.ReplaceAll(string(r.Intent), "_", " ")},
		{Label: "Gate", Value: previewGates[r.Intent]},
	}
	if note != "" {
		rows = append(rows, card.Row{Label: "Note", Value: note})
	}
	if a := s.cited(text); a != nil && a.State.Open() {
		rows = append(rows, card.Row{Label: "To cancel " + a.ID, Value: "use its Cancel button, or `ancient cancel " + a.ID + "`"})
	}
	reply := &card.Reply{Route: r, Narration: "Nothing was staged and nothing ran."}
	reply.Cards = append(reply.Cards, card.NewReport(card.KindPreview, "Governance preview", "",
		card.Section{Rows: rows}, card.Section{Title: "Registered phrases like it", Rows: s.similarPhrases(text)}))
	if r.Capability == "" {
		reply.Narration = "No registered capability matches those words, so nothing was staged and nothing ran."
		reply.Cards = append(reply.Cards, adapter.Lacks(card.NeedsCapability, "no registered phrase matches this request").
			Remedy("Use a capability's own phrase or name (`ancient capabilities` lists them), "+
				"or register one under [capability.NAME] in ancient.toml.").Card())
	}
	return reply
}

// similarPhrases are shown as a hint. A guess never selects a capability.
func (s *Session) similarPhrases(text string) (rows []card.Row) {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(card.Clip(text, 1000))) {
		words[word] = len(word) > 2 && word != "the"
	}
	best := map[string]card.Row{}
	shared := map[string]int{}
	for _, phrase := range s.k.registry.Snapshot().Vocabulary.Phrases {
		score := 0
		for word := range strings.FieldsSeq(strings.ToLower(phrase.Pattern)) {
			if words[word] {
				score++
			}
		}
		if score > shared[phrase.Capability] && s.caller.MayUse(phrase.Capability) {
			shared[phrase.Capability], best[phrase.Capability] = score, card.Row{Label: phrase.Capability, Value: phrase.Pattern}
		}
	}
	for _, row := range best {
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b card.Row) int { return cmp.Or(shared[b.Label]-shared[a.Label], cmp.Compare(a.Label, b.Label)) })
	return rows[:min(len(rows), 3)]
}
