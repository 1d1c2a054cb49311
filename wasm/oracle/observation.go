package oracle

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// observations gives each reading a card that names its source.
func observations(readings []Reading) part {
	var names, said, unread []string
	cards := make([]card.Card, len(readings))
	for i := range readings {
		r := &readings[i]
		names = append(names, r.Name)
		rows := slices.Clone(r.Rows)
		var summary string
		switch {
		case r.Problem != "":
			unread = append(unread, r.Name)
			rows = append(rows, card.Row{Label: "Could not be read", Value: sentence(r.Problem), Tone: card.Bad})
		case r.Summary == "" || len(r.Summary) > maxDetail:
			summary = r.Summary
			said = append(said, "The reading of "+r.Name+" is below.")
		default:
			said = append(said, sentence(r.Summary))
			if len(rows) == 0 {
				summary = r.Summary
			}
		}
		rows = append(rows, card.Row{Label: "Source", Value: r.Source})
		cards[i] = card.NewReport(card.KindObservation, r.Name, summary, card.Section{Rows: rows})
	}
	p := part{subject: series(names), cards: cards, next: []card.Intent{card.OperationalAwareness, card.CapabilityInspection}}
	if len(unread) > 0 {
		said = append(said, "Could not read "+series(unread)+".")
		p.next = []card.Intent{card.TopologyInspection}
	}
	p.lead = sentences(said...)
	return p
}
