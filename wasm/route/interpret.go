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
	if route.Topic != "" || route.DecidedBy == byExample || !asks && r.mayBeOrder(m, route) && r.index.IsOrder(m, r.matching()) && r.request(m, route, card.Order) {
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
	if r.continuesRequest(m, kind) && r.request(m, route, "") ||
		asks && m.Words[0].Is(english.Modal|english.Request) && r.isOrder(m, odds) && r.request(m, route, card.Order) {
		return
	}
	if !r.question(m, route, kind, odds) {
		r.withoutQuery(m, route, kind, odds)
	}
}

// mayBeOrder spares the registry a long message that is surely for a report.
func (r *Router) mayBeOrder(m *english.Message, route *card.Route) bool {
	reported := classOf(route.Intent) <= model.Advisory && route.Confidence >= percent(graveOdds) && len(m.Words) > shortMessage
	return len(r.capabilities) > 0 && !reported
}

// continuesRequest reports whether a message may go on with the request before it, as a bare value does.
func (r *Router) continuesRequest(m *english.Message, kind query.Kind) bool {
	if r.context.Focus.Act != card.Order || kind == query.History || kind == query.Supposition || kind == query.Remark {
		return false
	}
	return kind == query.Ellipsis || !m.HasMood(english.Question)
}

// withoutQuery reads a greeting, a remark or a request. Any other message keeps its intent's report.
func (r *Router) withoutQuery(m *english.Message, route *card.Route, kind query.Kind, odds int32) {
	likely, known := odds >= likelyKind, route.Intent != card.Unknown
	reported := known && route.Confidence >= percent(likelyOdds)
	switch {
	case kind == query.Greeting && (likely || route.DecidedBy == byPolicy) && route.Intent != card.ConversationalAssent && (!reported || !m.Asks()):
		settle(route, card.Unknown, byReading, "It is a greeting.")
		route.Query.Act, route.Confidence, route.Suggestions, route.Observations = card.Greet, percent(odds), nil, nil
	case (kind == query.Supposition || kind == query.Remark) && likely && (!route.Intent.IsAction() || odds >= certainKind):
		r.remark(m, route, kind, odds)
	case route.Intent.IsAction():
		r.request(m, route, card.Order)
	case kind == query.Order || kind == query.Look:
		if !r.request(m, route, "") && route.Query.Act == card.Tell && isNegated(m) {
			route.Query.Act = card.Forbid
		}
	case len(route.Observations) > 0, kind == query.Report && reported,
		m.HasMood(english.Question) && kind != query.Unrelated && (kind >= query.History || known):
		// A question about this system is offered no capability.
	case r.request(m, route, ""):
	case kind == query.Unrelated && known && route.DecidedBy == byModel && route.Confidence < percent(clearOdds) && !slices.ContainsFunc(m.Words, isOwn):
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
	plain := false // no name in it would make it a query
	switch route.Intent {
	case card.TopologyInspection, card.CoordinationProposalReview, card.ConstitutionalInspection:
		plain = route.Confidence >= percent(unarguableKind)
	case card.OperationalAwareness, card.ReplayInspection, card.WorkflowStateAnalysis, card.CapabilityInspection, card.GovernanceInspection:
		sure = false
	case card.CoordinationAwareness, card.PendingApprovals:
		sure = sure && route.Confidence >= percent(graveOdds) && !slices.ContainsFunc(m.Clauses, looksBack)
	case card.Unknown:
		sure = sure && len(m.Words) > longestGreeting && !opensLikeState(m) && route.Confidence >= percent(graveOdds)
	}
	if sure && (plain || len(r.capabilities)+len(r.context.Principals) == 0 && !slices.ContainsFunc(m.Words, isLiteral)) {
		return true
	}
	return !r.scan(m) || sure && !r.sentence.IsGrounded() && (route.Intent != card.CoordinationAwareness || !r.sentence.HasPeriod())
}

// opensLikeState recognises "is the freezer on?" and "can you reach the printer?".
func opensLikeState(m *english.Message) bool { return m.Words[0].Is(english.Be | english.Request) }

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
