package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
)

func (r *Router) matching() match.Context {
	c := match.Context{Focus: r.context.Focus}
	if limits := r.context.May; len(limits) > 0 {
		c.May = func(capability string) bool { return card.Covers(limits, capability) }
	}
	return c
}

// request reads a message against the registry, and reports whether it asks
// for something to be done. act is empty unless the router knows that it does.
func (r *Router) request(m *english.Message, route *card.Route, act card.Act) bool {
	if len(r.capabilities) == 0 {
		if act == card.Order {
			route.Request.Hold, route.Query.Act = card.HoldNoMatch, act
		}
		return act == card.Order
	}
	request, subject, ok := r.index.Request(m, act, r.matching())
	if !ok {
		return false
	}
	acts := len(request.Calls) > 0 || request.Undo || request.Repeat
	if !acts && act != card.Order && !route.Intent.IsAction() {
		return r.offer(m, route, &request, &subject)
	}
	route.Request, route.Query = request, subject
	route.Observations, route.Also, route.Suggestions = nil, nil, nil
	if request.Undo {
		route.MutationAuthority = card.Governed
	}
	if route.Intent.IsAction() && len(request.Calls)+len(request.Candidates) == 0 {
		return true
	}
	if !route.Intent.IsAction() {
		route.Intent, route.Confidence, route.MatchedTerms = card.MutationRequest, 100, subjectTerms(m, 0, len(m.Words))
		if !acts && (len(request.Candidates) == 0 || !r.changes(card.Call{Capability: request.Candidates[0].Capability})) {
			route.Intent = card.ExecutionRequest
		}
	}
	if len(request.Calls) > 0 {
		if slices.ContainsFunc(request.Calls, r.changes) {
			route.MutationAuthority = card.Governed
		} else {
			route.Intent = card.ExecutionRequest
		}
	}
	settle(route, route.Intent, byRegistry, "It asks for something to be done, and was read against the registry.")
	return true
}

// offer adds candidates to a message that may not be an order. Since nothing can be staged, its intent is unknown.
func (r *Router) offer(m *english.Message, route *card.Route, request *card.Request, subject *card.Query) bool {
	named := len(request.Candidates) > 0 && request.Candidates[0].Named
	weak := request.Hold == card.HoldRemark || request.Hold == card.HoldUnsure
	if request.Hold == card.HoldNoMatch || weak && !named && (route.Intent != card.Unknown || m.HasMood(english.Question)) {
		return false
	}
	route.Request, route.Query = *request, *subject
	route.Observations, route.Also, route.Suggestions = nil, nil, nil
	settle(route, card.Unknown, byRegistry, "It may ask for something to be done, and was read against the registry.")
	return true
}

func (r *Router) changes(call card.Call) bool {
	return !slices.ContainsFunc(r.capabilities, func(s card.Signature) bool { return s.ReadOnly && s.Name == call.Capability })
}

// besidePhrase adds the registry's reading to a phrase's. The host falls back
// on it if the phrase's own call cannot be planned.
func (r *Router) besidePhrase(m *english.Message, route *card.Route) {
	route.Request, route.Query, _ = r.index.Request(m, card.Order, r.matching())
	if route.Capability != "" {
		route.Query = card.Query{Act: card.Order, Capabilities: []string{route.Capability}, Values: route.Params}
	}
}

// backsOut closes an open choice of candidates on "no", "never mind" or "not
// that one", so that a later bare value cannot complete it.
func (r *Router) backsOut(m *english.Message, route *card.Route) bool {
	if focus := &r.context.Focus; focus.Act != card.Order || focus.Want != card.WantValues || m.HasMood(english.Question) {
		return false
	}
	refused := false
	for i := 0; i < len(m.Words); i += int(m.Words[i].Span) {
		switch w := &m.Words[i]; {
		case w.Is(english.Negation) && len(m.Clauses) == 1 && !m.HasMood(english.Prohibition):
			refused, i = true, len(m.Words)-1
		case w.Is(english.Retraction) || slices.Contains([]string{"no", "nope", "nah", "cancel", "none", "neither", "nothing"}, m.Term(i, 1)):
			refused = true
		case !w.Is(english.Function):
			return false
		}
	}
	if refused {
		// The intent is that of the request which it ends, and the host keeps the empty focus.
		settle(route, card.ExecutionRequest, byPolicy, "It withdraws the request before it.")
		route.Request, route.Query = card.Request{Hold: card.HoldNotAnOrder, Note: "That request is dropped."}, card.Query{Act: card.Forbid}
	}
	return refused
}
