package route

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
	"github.com/ancientos/ancient/wasm/route/model"
	"github.com/ancientos/ancient/wasm/route/query"
)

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
	if !follows && seemsUnrelated(route, &q) {
		route.Reason = "It does not seem to be about this installation, whose records were searched all the same."
	} else if intent := intentOf(&q); !answers(route.Intent, q.Domain) && (follows || route.Confidence < percent(likelyOdds) || classOf(route.Intent) >= model.Advisory) ||
		route.DecidedBy == byObservation && q.Domain != card.Present {
		settle(route, intent, byReading, reasons[q.Domain])
		route.Confidence, route.MatchedTerms = percent(odds), r.sentence.Drivers(kind)
	}
	return true
}

// seemsUnrelated reports whether the model is sure that a question is about
// something else, and its query has only words that any talk may have.
func seemsUnrelated(route *card.Route, q *card.Query) bool {
	return route.Intent == card.Unknown && route.DecidedBy == byModel && route.Confidence >= percent(clearOdds) &&
		len(q.Values) == 0 && q.Requester+q.Action == "" && !strings.ContainsAny(q.Target, "./_") &&
		(len(q.Capabilities) == 0 || strings.HasPrefix(q.Capabilities[len(q.Capabilities)-1], "files_"))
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
	case kind == query.State && !refers && opensLikeState(m):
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
