package route

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
	"github.com/ancientos/ancient/wasm/route/query"
)

// maxTraced is the most clauses that a trace describes.
const maxTraced = 12

// Explain is Read with a trace of how the message was read.
func (r *Router) Explain(text string, context *card.Context) card.Route {
	route := r.Read(text, context)
	if route.DecidedBy != byLich && len(text) <= MaxText {
		m := r.reader.Read(text)
		for i := range m.Clauses[:min(len(m.Clauses), maxTraced)] {
			route.Trace = append(route.Trace, describeClause(m, &m.Clauses[i]))
		}
		if route.DecidedBy == byModel {
			route.Trace = append(route.Trace, r.describeOdds(m))
		}
		if route.DecidedBy != byPhrase && r.scan(m) {
			kind, odds := r.kind(&route)
			route.Trace = append(route.Trace, "reading: "+query.Kinds.Labels[kind]+" "+strconv.Itoa(percent(odds))+"%; "+card.VisibleLine(r.sentence.Trace()))
		}
	}
	route.Trace = append(route.Trace, "decided by "+route.DecidedBy+": "+route.Reason)
	return route
}

func describeClause(m *english.Message, c *english.Clause) string {
	const policy = english.Action | english.Sweeping | english.Vital | english.Safeguard |
		english.Negation | english.Retraction | english.Condition
	line := c.Mood.String() + ` "` + card.VisibleLine(m.Text[m.Words[c.From].Start:m.Words[c.To-1].End]) + `"`
	var terms []string
	for i := c.From; i < c.To && len(terms) < maxTraced; i += int(m.Words[i].Span) {
		if w := &m.Words[i]; w.Is(policy) {
			roles := (w.Role & policy).Names()
			if w.Quoted {
				roles = append(roles, "quoted")
			}
			terms = append(terms, termAt(m, i)+" ("+strings.Join(roles, ", ")+")")
		}
	}
	if len(terms) > 0 {
		line += "; policy terms: " + strings.Join(terms, ", ")
	}
	return line
}

func (r *Router) describeOdds(m *english.Message) string {
	r.weighing.weigh(m)
	odds := r.weighing.total(nil).Odds()
	var likeliest []string
	for range 3 {
		if class, _ := topTwo(odds[:]); odds[class] >= 10 {
			likeliest = append(likeliest, string(model.Intents[class])+" "+strconv.Itoa(percent(odds[class]))+"%")
			odds[class] = 0
		}
	}
	return "model: " + strings.Join(likeliest, ", ")
}
