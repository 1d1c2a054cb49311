package terminal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// Parameter is what a capability's schema says of one parameter.
type Parameter struct {
	Name, Type, Description string
	Required                bool
	Choices                 []string
}

// Parameters lists a capability's parameters: the required ones in their
// order, then the rest by name. A schema of another shape lists none.
func Parameters(c *card.Capability) []Parameter {
	var schema struct {
		Required   []string
		Properties map[string]json.RawMessage
	}
	_ = json.Unmarshal([]byte(c.Schema), &schema) // what did decode is still worth showing
	names := slices.Clone(schema.Required)
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			names = append(names, name)
		}
	}
	params := make([]Parameter, len(names))
	for i, name := range names {
		var property struct {
			Type, Description string
			Enum              []any
		}
		_ = json.Unmarshal(schema.Properties[name], &property) // as above
		params[i] = Parameter{Name: name, Type: property.Type, Description: property.Description, Required: i < len(schema.Required)}
		for _, choice := range property.Enum {
			params[i].Choices = append(params[i].Choices, fmt.Sprint(choice))
		}
		if property.Type == "boolean" && len(property.Enum) == 0 {
			params[i].Choices = []string{"true", "false"}
		}
	}
	return params
}

func gate(c *card.Capability) string {
	switch {
	case c.Adapter == "":
		return "Records only"
	case c.Missing != "":
		return "Unavailable"
	case c.Mode == card.AutoExecute:
		return "Run at once"
	}
	return "Need approval"
}

func (p *page) catalog(catalog *card.Catalog) {
	groups := map[string][]card.Row{}
	for i := range catalog.Capabilities {
		c := &catalog.Capabilities[i]
		summary, _, _ := strings.Cut(c.Description, "\n")
		groups[gate(c)] = append(groups[gate(c)], card.Row{Label: c.Name, Value: cmp.Or(card.Clip(summary, 160), "No description")})
	}
	for _, title := range []string{"Need approval", "Run at once", "Unavailable", "Records only"} {
		if rows := groups[title]; len(rows) > 0 {
			p.gap()
			p.text("", Bold, title)
			p.rows(rows...)
		}
	}
	if p.Program != "" && len(catalog.Capabilities) > 0 {
		p.gap()
		p.hint("Details", "capabilities", "NAME")
	}
}

// Capability returns one capability with its gate, parameters and phrases.
func (s Style) Capability(c *card.Capability) []string {
	p := page{Style: s}
	p.heading(Bold, c.Name)
	p.text("", Plain, c.Description)
	mode := string(c.Mode)
	if c.PlanReview {
		mode += ", after a plan review"
	}
	if c.Release {
		mode += "; starts on approval"
	}
	rows := []card.Row{
		{Label: "Authority", Value: mode},
		{Label: "Adapter", Value: cmp.Or(c.Adapter, "none: this is only a record")},
		{Label: "Provider", Value: c.Provider},
		{Label: "Missing", Value: c.Missing, Tone: card.Warning},
		{Label: "Remedy", Value: c.Remediation},
	}
	for _, phrase := range c.Phrases {
		rows = append(rows, card.Row{Label: "Phrase", Value: phrase})
	}
	p.rows(rows...)

	usage, rows := []string{"do", c.Name}, nil
	for _, param := range Parameters(c) {
		kind := cmp.Or(strings.Join(param.Choices, " | "), param.Type, "any")
		if param.Required {
			usage = append(usage, param.Name+"="+strings.ToUpper(param.Name))
		} else {
			kind += ", optional"
		}
		rows = append(rows, card.Row{Label: param.Name, Value: strings.TrimSpace("(" + kind + ") " + param.Description)})
	}
	if len(rows) > 0 {
		p.gap()
		p.text("", Bold, "Parameters")
		p.rows(rows...)
	}
	if p.Program != "" && c.Adapter != "" {
		p.gap()
		p.hint("Request", usage...)
	}
	return p.lines
}
