package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// Thresholds on the model's odds, in thousandths.
const (
	doubtfulOdds = 300 // below this the route is unknown
	likelyOdds   = 600 // enough to add a report to a composed answer
	sureOdds     = 850 // enough to overrule the rest of the message
)

// part is what one clause of a question selects.
type part struct {
	observed bool // it asks about an observation
	answered bool // and about nothing else
}

// understand routes the messages that no rule decides.
func (r *Router) understand(m *english.Message, route *card.Route) {
	if len(m.Words) == 0 {
		settle(route, card.Unknown, byPolicy, "The message has no words.")
		return
	}
	r.weighing.weigh(m)
	scores := r.weighing.total(nil)
	class, rival, odds := choose(scores, mayAct(m))
	if !isAction(class) {
		if class, odds, ok := r.impliedOrder(m); ok {
			r.learned(m, route, class, model.Unknown, odds)
			return
		}
	}
	if isAction(class) && odds >= sureOdds {
		r.learned(m, route, class, rival, odds)
		return
	}
	if !isAction(class) && (class != model.Advisory || odds < sureOdds) && (topic(m, route) || citedID(m, route)) ||
		r.examples.similar(m, route) {
		return
	}
	if r.observe(m, route) {
		class, rival, odds = choose(r.weighing.total(r.parts), false)
		if !r.asksMore(m) || class >= model.Execution || odds < likelyOdds {
			settle(route, card.OperationalAwareness, byObservation, "It asks about registered observations.")
			route.MatchedTerms = slices.Clone(r.subjects.matched)
			return
		}
	}
	if odds < doubtfulOdds || class == model.Unknown || class < model.Execution && odds < sureOdds && onlyAgrees(m) ||
		class == model.Assent && isNegated(m) {
		r.unknown(route, class, odds)
		return
	}
	r.learned(m, route, class, rival, odds)
	if class < model.Execution {
		r.addReports(m, route)
	}
}

func isAction(class int) bool { return class >= model.Execution && class <= model.Dangerous }

// mayAct reports whether the message as a whole could be a request. A question
// about an action is a question, and quoted words ask for nothing.
func mayAct(m *english.Message) bool {
	stated := false
	for i := range m.Clauses {
		switch c := &m.Clauses[i]; c.Mood {
		case english.Question:
			return false
		case english.Enquiry:
			// "Get me the new episode" may be one; "list the episodes" is not.
			if head := &m.Words[c.Head]; head.Span == 1 || c.Roles&english.Wh != 0 {
				return false
			}
			stated = true
		case english.Statement, english.Supposition:
			stated = stated || !m.Words[c.Head].Quoted
		}
	}
	return stated
}

// choose returns the likeliest class, its rival, and its odds. The three action
// classes pool their odds: the doubt between them is not doubt about acting.
func choose(scores *model.Scores, mayAct bool) (class, rival int, odds int32) {
	all := scores.Odds()
	actions := all[model.Execution : model.Dangerous+1]
	pooled := actions[0] + actions[1] + actions[2]
	action, _ := topTwo(actions)
	clear(actions)
	if mayAct {
		actions[action] = pooled
	}
	class, rival = topTwo(all[:])
	if all[rival] == 0 && class != model.Unknown {
		rival = model.Unknown
	}
	if !mayAct && pooled < sureOdds {
		return class, rival, all[class] * 1000 / (1000 - pooled)
	}
	return class, rival, all[class]
}

// impliedOrder finds a request with no verb of the manifest after a question:
// "what is blocked? those old jobs can go".
func (r *Router) impliedOrder(m *english.Message) (class int, odds int32, ok bool) {
	asked := false
	for i := range m.Clauses {
		c := &m.Clauses[i]
		if asked && c.Mood == english.Statement && !c.Marked && standsApart(m, c) {
			if class, _, odds = choose(r.weighing.clause(i), true); isAction(class) && odds >= sureOdds {
				return class, odds, true
			}
		}
		asked = asked || c.Asks()
	}
	return 0, 0, false
}

// standsApart reports whether a clause is more than the tail of the one before it.
func standsApart(m *english.Message, c *english.Clause) bool {
	first, head := &m.Words[c.From], &m.Words[c.Head]
	if c.Listed || head.Quoted || c.To-c.Head < 2 {
		return false
	}
	if first.Is(english.Joiner) {
		return first.Gap != english.NoGap || head.Is(english.Action) || head.Role == 0 && m.Words[c.Head+1].Is(english.Pronoun)
	}
	return first.Gap == english.QuestionMark || first.Gap == english.Stop && m.Words[c.From-1].Shape != english.Literal
}

// isNegated reports whether any clause starts with a negation.
func isNegated(m *english.Message) bool {
	return slices.ContainsFunc(m.Clauses, func(c english.Clause) bool {
		return c.Head < c.To && m.Words[c.Head].Is(english.Negation)
	})
}

// onlyAgrees reports whether a message starts or ends with a yes and asks nothing.
func onlyAgrees(m *english.Message) bool {
	last := &m.Words[len(m.Words)-1]
	return (m.Words[0].Is(english.Assent) || last.Is(english.Assent) && !last.Is(english.Measure)) && len(m.Words) <= 8 &&
		!slices.ContainsFunc(m.Clauses, func(c english.Clause) bool { return c.Asks() })
}

func (r *Router) learned(m *english.Message, route *card.Route, class, rival int, odds int32) {
	settleClass(route, class, byModel)
	route.Confidence = percent(odds)
	route.MatchedTerms = r.weighing.drivers(m, class, rival)
}

// percent stops at 99, because only a rule is certain.
func percent(odds int32) int { return min(99, int(odds/10)) }

// unknown offers the two likeliest questions, unless the message is plainly about something else.
func (r *Router) unknown(route *card.Route, class int, odds int32) {
	settleClass(route, model.Unknown, byModel)
	route.Confidence = percent(odds)
	if class == model.Unknown && odds >= sureOdds {
		return
	}
	route.Reason = "It is not clear what it asks for."
	first, second := topTwo(r.weighing.total(nil).Sum[:model.Execution])
	route.Suggestions = []string{wording[first].question, wording[second].question}
}

// asksMore reports whether any clause asks for more than observations.
func (r *Router) asksMore(m *english.Message) bool {
	for i := range m.Clauses {
		if c := &m.Clauses[i]; !r.parts[i].answered && c.Mood != english.Aside && !c.SetAside() {
			return true
		}
	}
	return false
}

// addReports fills Also with the reports that the other parts of a question ask for.
func (r *Router) addReports(m *english.Message, route *card.Route) {
	asking := 0
	for i := range m.Clauses {
		if m.Clauses[i].Asks() {
			asking++
		}
	}
	for i := 0; i < len(m.Clauses) && len(m.Clauses) > 1; i++ {
		c := &m.Clauses[i]
		if r.parts[i].answered || c.SetAside() {
			continue
		}
		class := reportOf(m, c)
		if class < 0 && c.Asks() && asking > 1 {
			if best, _, odds := choose(r.weighing.clause(i), false); best < model.Advisory && odds >= likelyOdds {
				class = best
			}
		}
		if class >= 0 && model.Intents[class] != route.Intent && !slices.Contains(route.Also, model.Intents[class]) {
			route.Also = append(route.Also, model.Intents[class])
		}
	}
}
