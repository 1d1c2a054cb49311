package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxCandidates = 3
	// maxChoices bounds the listed values that one reply spells out.
	maxChoices = 24
	// minOffered is the least score of a capability that is worth offering.
	minOffered = 6
)

// candidates offers the best fits, which are in order.
func candidates(fits []*fit) (list []card.Candidate) {
	for _, f := range fits[:min(len(fits), maxCandidates)] {
		if len(list) == 0 || f.score >= fits[0].score/5 && (f.namesObject() || !fits[0].listed) {
			list = append(list, f.candidate())
		}
	}
	return list
}

// params returns the first value of each parameter that has one.
func (f *fit) params() (params []card.Param) {
	for i, arguments := range f.arguments {
		if len(arguments) > 0 {
			params = append(params, card.Param{Name: f.parameters[i].Name, Value: arguments[0].text})
		}
	}
	return params
}

func (f *fit) namesObject() bool {
	return f.object || f.listed || f.hasPath() || f.hints&^f.s.at(f.clause.head).parts != 0
}

func (f *fit) candidate() card.Candidate {
	c := card.Candidate{Capability: f.Name, Label: f.title(), Params: f.params(), Named: f.namesObject()}
	c.Message = callText(f.Name, c.Params)
	for i, param := range c.Params {
		if i == 0 {
			c.Label += ": " + card.Clip(param.Value, 60)
		} else {
			c.Label += ", " + card.Clip(param.Value, 60)
		}
	}
	for i := range f.parameters {
		p := f.parameters[i]
		if !p.Required || len(f.arguments[i]) > 0 {
			continue
		}
		missing := card.Missing{Name: p.Name, Hint: p.hint()}
		for _, v := range p.values[:min(len(p.values), maxChoices)] {
			message := callText(f.Name, append(slices.Clip(c.Params), card.Param{Name: p.Name, Value: v.text}))
			missing.Choices = append(missing.Choices, card.Choice{Value: v.text, Message: message})
		}
		c.Missing = append(c.Missing, missing)
	}
	return c
}

func (c *capability) title() string {
	if c.summary == "" {
		return c.Name
	}
	return card.Clip(c.summary, 100)
}

// hint says in words what a parameter takes.
func (p *parameter) hint() string {
	if len(p.Values) > maxChoices {
		return strings.Join(p.Values[:maxChoices], ", ") + " and others"
	}
	if p.Values != nil {
		return either(p.Values)
	}
	kind := "a number"
	switch p.Type {
	case card.TextValue:
		return "any text"
	case card.PathValue:
		return "a path"
	case card.BooleanValue:
		return "true or false"
	case card.StructuredValue:
		return "JSON"
	case card.IntegerValue:
		kind = "a whole number"
	}
	switch {
	case p.Min != "" && p.Max != "":
		return kind + " from " + p.Min + " to " + p.Max
	case p.Min != "":
		return kind + " of at least " + p.Min
	case p.Max != "":
		return kind + " of at most " + p.Max
	}
	return kind
}

func either(list []string) string {
	if len(list) < 2 {
		return strings.Join(list, "")
	}
	return strings.Join(list[:len(list)-1], ", ") + " or " + list[len(list)-1]
}

func quote(text string) string { return `"` + card.Clip(text, 80) + `"` }

func (p *parameter) label() string { return strings.ToLower(spaced(p.Name)) }

func (p *parameter) question() string {
	if p.values != nil {
		return "which " + p.label() + "? It can be " + p.hint() + "."
	}
	return "what is the value of " + quote(p.label()) + "? It takes " + p.hint() + "."
}

func (p *parameter) rejects(typed string) string {
	return quote(typed) + " is not allowed for " + p.label() + ", which takes " + p.hint() + "."
}

// firstMissing returns the first required parameter that has no value, or nil.
func (f *fit) firstMissing() *parameter {
	for i := range f.parameters {
		if f.parameters[i].Required && len(f.arguments[i]) == 0 {
			return f.parameters[i]
		}
	}
	return nil
}

// doubt says why the best fit of an order is not a call.
func doubt(fits []*fit) (card.Hold, string) {
	f := fits[0]
	head, missing := f.s.at(f.clause.head), f.firstMissing()
	left := f.left &^ f.s.with(f.left, vague)
	switch {
	case f.problem != "" && !f.opposed:
		return card.HoldBadValue, f.problem
	case f.opposed || f.clause.mood == order && !f.acts && left.has(f.clause.head) && !f.hints.has(f.clause.head):
		if !left.has(f.clause.head) && left != 0 {
			head = f.s.at(left.first())
		}
		return card.HoldNoMatch, "No registered capability matches " + quote(f.s.spell(head.parts)) + " for that."
	case f.acts && missing != nil && missing.Values != nil && left != 0 && left.count() <= 3 && f.s.with(left, ^class(0)) == 0:
		return card.HoldBadValue, missing.rejects(f.s.spell(left))
	case f.acts && missing != nil && left == 0 && (len(fits) == 1 || !fits[1].rivals(f)):
		return card.HoldIncomplete, f.title() + ": " + missing.question()
	case f.acts && left != 0 && !f.namesObject():
		return card.HoldNoMatch, "No registered capability matches " + quote(f.s.typed(left)) + "."
	case f.acts && left != 0:
		return card.HoldUnsure, quote(f.title()) + " is the nearest, but it does not account for " + quote(f.s.spell(left)) + "."
	}
	if len(candidates(fits)) == 1 {
		return card.HoldUnsure, "Did you mean this?"
	}
	return card.HoldUnsure, "Which of these did you mean?"
}

// reading says how the words of a call were read.
func (f *fit) reading() string {
	said := f.verbs | f.nouns
	var parts []string
	for i, arguments := range f.arguments {
		for _, a := range arguments {
			said &^= a.words
			if name := f.parameters[i].label(); a.words&f.clause.words == 0 {
				parts = append(parts, name+" "+card.Clip(a.text, 80)+" from what came before")
			} else if typed := f.s.spell(a.words); strings.EqualFold(typed, a.text) {
				parts = append(parts, quote(typed)+" as "+name)
			} else {
				parts = append(parts, quote(typed)+" as "+name+" "+card.Clip(a.text, 80))
			}
		}
	}
	capability := f.Name
	if said &= f.clause.words; said != 0 {
		capability = quote(f.s.spell(said)) + " as " + f.Name
	}
	return strings.Join(slices.Insert(parts, 0, capability), ", ")
}
