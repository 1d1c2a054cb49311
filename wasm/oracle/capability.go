package oracle

import (
	"github.com/ancientos/ancient/wasm/card"
)

// capabilities lists what can be requested and read, and what each lacks.
func capabilities(in *Inquiry) part {
	r := &in.Registry
	var gated, auto, lacking, records, readable []card.Row
	for i := range r.Capabilities {
		c := &r.Capabilities[i]
		row := card.Row{Label: c.Name, Value: sentence(c.Description)}
		switch {
		case c.Adapter == "":
			records = append(records, row)
		case c.Missing != "":
			row.Value, row.Tone = sentences(row.Value, "Missing: "+sentence(c.Missing), sentence(c.Remediation)), card.Warning
			lacking = append(lacking, row)
		case c.Mode == card.AutoExecute:
			auto = append(auto, withPhrase(row, c))
		default:
			gated = append(gated, withPhrase(row, c))
		}
	}
	for _, o := range r.Observations {
		readable = append(readable, card.Row{Label: o.Name, Value: sentence(o.Description)})
	}

	lead := count(r.Gated+r.Auto-r.Unavailable, "capability is ready", "capabilities are ready")
	if r.Unavailable > 0 {
		lead += ", and " + count(r.Unavailable, "is unavailable", "are unavailable")
	}
	report := card.NewReport(card.KindCapability, "Capabilities", unlisted(r),
		card.Section{Title: "Need approval", Rows: gated},
		card.Section{Title: "Run at once", Rows: auto},
		card.Section{Title: "Unavailable", Rows: lacking},
		card.Section{Title: "You can also ask about", Rows: readable},
		card.Section{Title: "Records only, with nothing to run", Rows: records},
	)
	return part{
		subject: "capabilities",
		lead:    lead + ".",
		cards:   []card.Card{report},
		next:    []card.Intent{card.GovernanceInspection, card.TopologyInspection},
	}
}

func withPhrase(row card.Row, c *card.Capability) card.Row {
	if len(c.Phrases) > 0 {
		row.Value = sentences(row.Value, `Say "`+c.Phrases[0]+`".`)
	}
	return row
}

// unlisted says so when the inquiry holds only the first of the capabilities.
func unlisted(r *Registry) string {
	rest := r.Gated + r.Auto + r.Records - len(r.Capabilities)
	if rest <= 0 {
		return ""
	}
	return count(rest, "more is", "more are") + ` not shown here; "ancient capabilities" lists them all.`
}
