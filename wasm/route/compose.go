package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// parts is what the clauses of a question ask for, each on its own.
type parts struct {
	answered []bool    // by observations alone
	reports  []verdict // distinct, in the order asked
	open     int       // how many clauses ask for more than observations
}

// compose routes a question that needs observations or several reports. whole
// is the model's view of the entire message.
func (r *Router) compose(m *english.Message, route *card.Route, whole verdict) bool {
	r.findObservations(m, route, 0)
	observed := len(route.Observations) > 0
	if observed {
		whole = choose(r.weighing.total(r.parts.answered), false)
	} else if isAction(whole.class) || r.parts.open < 2 {
		return false
	}
	r.findReports(m)
	reports := r.parts.reports
	switch {
	case r.parts.open > 0 && whole.class < model.Advisory && whole.odds >= likelyOdds:
	case r.parts.open > 0 && whole.class == model.Advisory && whole.odds >= sureOdds:
	case len(reports) > 1, len(reports) == 1 && observed:
		whole = reports[0]
	case observed:
		settle(route, card.OperationalAwareness, byObservation, "It asks about registered observations.")
		route.MatchedTerms = slices.Clone(r.subjects.matched)
		return true
	default:
		return false
	}
	r.learned(m, route, whole)
	for _, report := range reports {
		if report.class != whole.class {
			route.Also = append(route.Also, model.Intents[report.class])
		}
	}
	return true
}

// besideTopic adds what the other clauses ask to a question that has a topic.
func (r *Router) besideTopic(m *english.Message, route *card.Route) {
	r.findObservations(m, route, english.Keeper|english.Ontology|english.Posture|english.Focus)
	r.findReports(m)
	for _, report := range r.parts.reports {
		if intent := model.Intents[report.class]; intent != route.Intent {
			route.Also = append(route.Also, intent)
		}
	}
}

// findObservations fills Observations. A clause that names a report keeps that
// meaning, and one with any of the settled roles has its answer already.
func (r *Router) findObservations(m *english.Message, route *card.Route, settled english.Role) {
	r.parts.answered, r.parts.open, r.subjects.matched = r.parts.answered[:0], 0, r.subjects.matched[:0]
	for i := range m.Clauses {
		c := &m.Clauses[i]
		answered := c.Roles&settled != 0 ||
			len(r.subjects.names) > 0 && isAboutNow(m, c) && reportOf(m, c) < 0 && r.subjects.choose(m, c, route)
		r.parts.answered = append(r.parts.answered, answered)
		if !answered && c.Mood != english.Aside && !c.SetAside() {
			r.parts.open++
		}
	}
}

// findReports lists the reports that single clauses name, or ask for in a
// message with several questions.
func (r *Router) findReports(m *english.Message) {
	questions := 0
	for i := range m.Clauses {
		if m.Clauses[i].Asks() {
			questions++
		}
	}
	r.parts.reports = r.parts.reports[:0]
	for i := range m.Clauses {
		c := &m.Clauses[i]
		v := verdict{reportOf(m, c), model.Unknown, 1000}
		if v.class < 0 && c.Asks() && questions > 1 && !r.parts.answered[i] {
			v = choose(r.weighing.clause(i), false)
		}
		if v.class >= 0 && v.class < model.Advisory && v.odds >= likelyOdds &&
			!slices.ContainsFunc(r.parts.reports, func(other verdict) bool { return other.class == v.class }) {
			r.parts.reports = append(r.parts.reports, v)
		}
	}
}
