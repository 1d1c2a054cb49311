package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
	"github.com/ancientos/ancient/wasm/route/model"
	"github.com/ancientos/ancient/wasm/route/query"
)

// Thresholds on the odds of a message's kind, in thousandths.
const (
	supportedKind  = 300 // enough for a query that names something here, or whose intent agrees
	likelyKind     = 600 // enough for a greeting, a remark or a supposition
	certainKind    = 850 // enough for a query with no other support
	unarguableKind = 970 // enough to overrule the registry
)

// The most words in a greeting, and in a message that may lean on the one before.
const longestGreeting, shortMessage = 4, 8

// interpret finds what a message is about, once it has an intent from the model.
func (r *Router) interpret(m *english.Message, route *card.Route) {
	route.Query.Act = actOf(route.Intent, m)
	asks := m.HasMood(english.Question)
	if route.Topic != "" || route.DecidedBy == byExample || !asks && len(r.capabilities) > 0 && r.index.IsOrder(m, r.matching()) && r.request(m, route, card.Order) {
		return
	}
	if r.isSettled(m, route) {
		if route.Intent.IsAction() {
			r.request(m, route, card.Order)
		} else if route.Intent == card.Unknown {
			r.request(m, route, "")
		}
		return
	}
	kind, odds := r.kind(route)
	// After a request, a bare value or "and the other one" goes on with it.
	continues := r.context.Focus.Act == card.Order && (kind == query.Ellipsis || !asks && kind != query.History && kind != query.Supposition && kind != query.Remark)
	polite := asks && m.Words[m.Clauses[0].From].Is(english.Modal|english.Request) && r.isOrder(m, odds)
	if polite && r.request(m, route, card.Order) || continues && r.request(m, route, "") || r.question(m, route, kind, odds) {
		return
	}
	switch likely := odds >= likelyKind; {
	case (likely || route.DecidedBy == byPolicy) && kind == query.Greeting && route.Intent != card.ConversationalAssent && (route.Intent == card.Unknown || !m.Asks() || route.Confidence < percent(likelyOdds)):
		settle(route, card.Unknown, byReading, "It is a greeting.")
		route.Query.Act, route.Confidence, route.Suggestions, route.Observations = card.Greet, percent(odds), nil, nil
	case likely && (kind == query.Supposition || kind == query.Remark) && (!route.Intent.IsAction() || odds >= certainKind):
		r.remark(m, route, kind, odds)
	case route.Intent.IsAction():
		r.request(m, route, card.Order)
	case kind == query.Order || kind == query.Look:
		if !r.request(m, route, "") && route.Query.Act == card.Tell && isNegated(m) {
			route.Query.Act = card.Forbid
		}
	case len(route.Observations) > 0:
	case asks && kind != query.Unrelated && (kind >= query.History || route.Intent != card.Unknown), kind == query.Report && route.Intent != card.Unknown && route.Confidence >= percent(likelyOdds):
	case r.request(m, route, ""):
	case kind == query.Unrelated && route.DecidedBy == byModel && route.Confidence < percent(clearOdds) && route.Intent != card.Unknown && !slices.ContainsFunc(m.Words, isOwn):
		settleClass(route, model.Unknown, byReading)
		route.Confidence, route.MatchedTerms, route.Also = percent(odds), nil, nil
	}
}

// isOrder reports whether "can you ...?" names exactly what to do, and so asks for no rule.
func (r *Router) isOrder(m *english.Message, odds int32) bool {
	return odds < unarguableKind && len(r.capabilities) > 0 && !slices.ContainsFunc(m.Words, func(w english.Word) bool { return w.Is(english.Negation) }) &&
		r.index.IsOrder(m, r.matching())
}

func (r *Router) kind(route *card.Route) (query.Kind, int32) {
	r.sentence.Describe()
	return r.sentence.Kind(classOf(route.Intent) < model.Advisory && route.Confidence >= percent(clearOdds))
}

// asksWhyNot tells the "why not?" that follows an answer from the one that agrees.
func (r *Router) asksWhyNot(m *english.Message) bool {
	return r.context.Focus.Domain != "" && len(m.Words) > 0 && m.Term(0, 1) == "why"
}

func actOf(intent card.Intent, m *english.Message) card.Act {
	switch {
	case intent.IsAction():
		return card.Order
	case intent == card.ConversationalAssent:
		return card.Agree
	case intent == card.Unknown && !m.Asks():
		return card.Tell
	}
	return card.Ask
}

// isSettled spares the other models a message whose intent is sure, which names
// nothing here, and which no query would narrow. It scans any other.
func (r *Router) isSettled(m *english.Message, route *card.Route) bool {
	sure := route.Confidence >= percent(sureOdds) && len(route.Observations) == 0 && (r.context.Focus.Act == "" || len(m.Words) > shortMessage)
	switch route.Intent {
	case card.OperationalAwareness, card.ReplayInspection, card.WorkflowStateAnalysis, card.CapabilityInspection, card.GovernanceInspection:
		sure = false
	case card.CoordinationAwareness, card.PendingApprovals:
		sure = sure && route.Confidence >= percent(graveOdds) && !slices.ContainsFunc(m.Clauses, looksBack)
	case card.Unknown:
		sure = sure && route.Confidence >= percent(graveOdds) && len(m.Words) > longestGreeting && !m.Words[m.Clauses[0].From].Is(english.Be|english.Request)
	}
	if sure && len(r.capabilities)+len(r.context.Principals) == 0 && !slices.ContainsFunc(m.Words, isLiteral) {
		return true
	}
	return !r.scan(m) || sure && !r.sentence.IsGrounded() && (route.Intent != card.CoordinationAwareness || !r.sentence.HasPeriod())
}

// looksBack reports whether a clause has "did" or "have" rather than "is".
func looksBack(c english.Clause) bool {
	return c.Roles&(english.Auxiliary|english.Be) == english.Auxiliary
}

func isLiteral(w english.Word) bool { return w.Shape == english.Literal }

// scan divides a message into terms, and marks those that the installation has a meaning for.
func (r *Router) scan(m *english.Message) bool {
	if !r.sentence.Scan(m, r.context.Principals) {
		return false
	}
	if len(r.capabilities)+len(r.subjects.names) > 0 {
		r.sentence.Name(r.mentions(m, r.sentence.Placeholders(), true).Used)
	}
	return true
}

// mentions finds what the registry has a meaning for. If observed is set, that includes the words for observations.
func (r *Router) mentions(m *english.Message, skip []bool, observed bool) match.Mentions {
	var found match.Mentions
	if !slices.Contains(skip, false) {
		return found
	}
	if len(r.capabilities) > 0 {
		found = r.index.Mentions(m, skip, r.matching())
	}
	if observed && len(r.subjects.names) > 0 {
		r.subjects.addMentions(m, skip, &found)
	}
	return found
}

// question fills in the query of a message, and reports whether it has one.
func (r *Router) question(m *english.Message, route *card.Route, kind query.Kind, odds int32) bool {
	focus, observed := &r.context.Focus, len(route.Observations) > 0
	hasFocus := focus.Domain != "" || query.HasSubject(focus)
	if route.DecidedBy == byObservation && kind != query.History && kind != query.Rules && (kind != query.Order && kind != query.Look || odds < certainKind) &&
		(kind != query.Ellipsis || focus.Domain != card.History) {
		kind, odds = query.State, 1000
	}
	// A question in several parts keeps its reports beside its observations.
	if kind < query.History || odds < supportedKind || observed && len(r.parts.reports) > 0 {
		return false
	}
	q, refers := r.read(m, kind, kind == query.State || kind == query.Ellipsis && focus.Domain == card.Present)
	follows := hasFocus && (refers || kind == query.Ellipsis)
	switch {
	case observed && kind != query.State && !follows && isAnsweredByObservation(&q):
		if route.DecidedBy != byObservation {
			return false
		}
		q, _ = r.read(m, query.State, true)
	case follows:
		q = r.sentence.Follow(q, *focus)
	case kind == query.Ellipsis && r.sentence.IsGrounded() && m.Words[0].Is(english.Wh):
		q.Domain, q.Want = card.History, card.WantList
	case kind == query.Ellipsis && len(q.Values) > 0 && m.Asks():
		q, _ = r.read(m, query.State, true)
	case kind == query.Ellipsis, !r.isSupported(m, route, kind, odds, refers && !query.HasSubject(&q)):
		return false
	}
	if !query.IsFiltered(&q) && (len(route.Also) > 0 || route.Intent == card.PendingApprovals && q.Domain != card.Rules && !follows &&
		(q.Domain != card.History || q.Standing == card.Waiting)) {
		return false // the reports say it best
	}
	if q.Domain == card.Present {
		r.observe(m, route, &q)
	} else if len(route.Also) == 0 {
		route.Observations = nil
	}
	route.Query, route.Suggestions = q, nil
	if intent := intentOf(&q); !answers(route.Intent, q.Domain) && (follows || route.Confidence < percent(likelyOdds) || classOf(route.Intent) >= model.Advisory) ||
		route.DecidedBy == byObservation && q.Domain != card.Present {
		settle(route, intent, byReading, reasons[q.Domain])
		route.Confidence, route.MatchedTerms = percent(odds), r.sentence.Drivers(kind)
	}
	return true
}

func (r *Router) read(m *english.Message, kind query.Kind, observed bool) (q card.Query, refers bool) {
	return r.sentence.Read(kind, func(skip []bool) match.Mentions { return r.mentions(m, skip, observed) })
}

// isAnsweredByObservation reports whether a question that names an observation
// needs nothing that only the history or the registry has.
func isAnsweredByObservation(q *card.Query) bool {
	return len(q.Capabilities)+len(q.Values) == 0 && q.Requester+q.Decider+q.Action == "" &&
		slices.Contains([]card.Want{"", card.WantWhen, card.WantWhether, card.WantList, card.WantCount, card.WantDuration}, q.Want)
}

// isSupported reports whether there is reason enough to take a message for a query.
func (r *Router) isSupported(m *english.Message, route *card.Route, kind query.Kind, odds int32, refers bool) bool {
	switch class := classOf(route.Intent); {
	case class < model.Advisory:
		return true
	case r.sentence.IsGrounded():
		return class == model.Unknown || odds >= likelyKind
	case kind == query.State && !refers && m.Words[m.Clauses[0].From].Is(english.Be|english.Request): // "is the freezer on?"
		return odds >= certainKind
	}
	return odds >= certainKind && !refers && r.sentence.IsAboutSystems() && route.Confidence < percent(graveOdds)
}

var reasons = map[card.Domain]string{
	card.History: "It asks what was requested, and what came of it.",
	card.Rules:   "It asks what can be done, by whom, and with whose approval.",
	card.Present: "It asks how something is now.",
	card.Health:  "It asks whether anything is wrong or waiting.",
}

// intentOf returns the intent that goes with a query.
func intentOf(q *card.Query) card.Intent {
	switch q.Domain {
	case card.History:
		if q.Standing == card.WentWrong || q.Standing == card.Succeeded || q.Standing == card.Waiting || q.Standing == card.Running {
			return card.WorkflowStateAnalysis
		}
		return card.ReplayInspection
	case card.Rules:
		if q.Requester == "" && slices.Contains([]card.Want{card.WantAbility, card.WantValues, card.WantDescription, card.WantAvailability, card.WantVersion}, q.Want) {
			return card.CapabilityInspection
		}
		return card.GovernanceInspection
	}
	return card.OperationalAwareness
}

// answers reports whether an intent is one that questions of a domain have.
func answers(intent card.Intent, domain card.Domain) bool {
	switch intent {
	case card.OperationalAwareness:
		return domain != card.Rules
	case card.ReplayInspection, card.WorkflowStateAnalysis, card.CoordinationAwareness:
		return domain == card.History
	case card.CapabilityInspection, card.GovernanceInspection:
		return domain == card.Rules
	}
	return false
}

// remark keeps the subject of a report or a supposition, for the next message's
// "it". A complaint may be offered something, and is never staged.
func (r *Router) remark(m *english.Message, route *card.Route, kind query.Kind, odds int32) {
	if route.Intent.IsAction() {
		settle(route, card.Unknown, byReading, "It speaks of an action, and does not ask for one.")
		route.Confidence = percent(odds)
	}
	quotes := slices.ContainsFunc(m.Words, func(w english.Word) bool { return w.Is(english.Speech) })
	if kind == query.Remark && !quotes && r.request(m, route, card.Tell) {
		return
	}
	q, _ := r.read(m, kind, false)
	route.Query = card.Query{Act: card.Tell, Capabilities: q.Capabilities, Values: q.Values}
	if kind == query.Supposition {
		route.Query.Act = card.Suppose
	}
}

// mayAsk reports whether a clause that was taken for an order or a denial could be a question.
func mayAsk(m *english.Message, c *english.Clause, requested bool) bool {
	head := &m.Words[min(c.Head, c.To-1)]
	if c.Mood != english.Order {
		return c.Mood == english.Prohibition && !head.Is(english.Negation)
	}
	return requested || c.Marked || head.Is(english.Noun) && !head.Is(english.Destructive) && c.To-c.Head <= shortMessage || c.Roles&english.Wh != 0
}

// questionAfterAll finds the questions that start like an order or a denial:
// "can you restart it without asking?", "backup history", "she didn't delete it, did she?"
func (r *Router) questionAfterAll(m *english.Message, route *card.Route) bool {
	clauses, requested := 0, false
	for i := range m.Clauses {
		if c := &m.Clauses[i]; c.Mood != english.Aside {
			clauses, requested = clauses+1, m.Words[c.From].Is(english.Request) || c.Head > 0 && m.Words[c.Head-1].Is(english.Subject)
			if !mayAsk(m, c, requested) {
				return false
			}
		}
	}
	if clauses > 1 || !r.scan(m) {
		return false
	}
	kind, odds := r.kind(route)
	return (odds >= certainKind || odds >= likelyKind && requested) && (kind == query.History || kind == query.Rules) &&
		!r.isOrder(m, odds) && r.question(m, route, kind, odds)
}
