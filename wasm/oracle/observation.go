package oracle

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// maxQuoted is how many lines of a reading the narration quotes.
const maxQuoted = 6

// observations opens with the readings, and gives each a card that names its source.
func observations(in *Inquiry) part {
	var names, said []string
	p := part{next: []card.Intent{card.OperationalAwareness, card.CapabilityInspection}}
	for i := range in.Readings {
		r := &in.Readings[i]
		if !slices.Contains(names, r.Name) {
			names = append(names, r.Name)
		}
		rows := slices.Clone(r.Rows)
		var summary string
		if r.Problem != "" {
			said = append(said, "Could not read "+r.title()+": "+sentence(r.Problem))
			rows = append(rows, card.Row{Label: "Could not be read", Value: sentence(r.Problem), Tone: card.Bad})
			p.next = []card.Intent{card.TopologyInspection}
		} else if said = append(said, r.say(in.Sighting.Name)); len(rows) == 0 || len(r.Summary) > maxDetail {
			summary = r.Summary
		}
		rows = append(rows, card.Row{Label: "Source", Value: r.Source})
		p.cards = append(p.cards, card.NewReport(card.KindObservation, r.title(), summary, card.Section{Rows: rows}))
	}
	// A reading that looks well must not hide that the last attempt on its subject failed.
	if events := in.History.Events; in.Query.Domain == card.Present && !in.Sighting.Searched && len(events) > 0 {
		if p.action = events[0].ID; events[0].wentWrong() {
			last, cards, _ := in.lastAction()
			said, p.cards = append(said, last), append(p.cards, cards...)
		}
	}
	p.subject, p.lead = series(names), sentences(said...)
	return p
}

func (r *Reading) title() string {
	if r.For == "" {
		return r.Name
	}
	return r.Name + " for " + r.For
}

// say gives a reading in a sentence. Of a program's raw output it quotes the
// lines that name the subject, or else the first few.
func (r *Reading) say(subject string) string {
	names := func(text string) bool {
		return subject != "" && strings.Contains(strings.ToLower(text), strings.ToLower(subject))
	}
	if worded := strings.HasSuffix(r.Summary, ".") && upperFirst(r.Summary) == r.Summary; worded || r.About == "" {
		if at := slices.IndexFunc(r.Rows, func(row card.Row) bool { return names(row.Label) }); at >= 0 {
			return sentences(r.Rows[at].Label+":", sentence(r.Rows[at].Value), sentence(r.Summary))
		}
		if len(r.Rows) != 1 || !strings.Contains(r.Rows[0].Value, "\n") {
			return sentence(r.Summary)
		}
	}
	text := r.Summary
	if len(r.Rows) == 1 && strings.Contains(r.Rows[0].Value, "\n") {
		text = r.Rows[0].Value
	}
	var lines, naming []string
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
		if names(line) {
			naming = append(naming, line)
		}
	}
	if len(naming) > 0 {
		lines = naming
	}
	quoted := card.Clip(strings.Join(lines[:min(len(lines), maxQuoted)], "; "), 2*maxDetail)
	if len(lines) > maxQuoted {
		quoted += "; …"
	}
	about := strings.TrimSuffix(card.Clip(r.About, maxPhrase), ".")
	if r.For != "" {
		about += " (" + r.For + ")"
	}
	if subject != "" && len(lines) > 1 && len(naming) == 0 && !names(r.Name+" "+about) {
		return "The reading of " + r.Name + " does not mention " + card.Clip(subject, maxPhrase) + ". It says: " + withStop(quoted)
	}
	return about + ": " + withStop(quoted)
}
