package query

import (
	"cmp"
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// HasSubject reports whether a query names something that was acted on, or an activity.
func HasSubject(q *card.Query) bool { return hasObject(q) || hasDeed(q) || q.Action != "" }

// IsFiltered reports whether a query narrows its answer by more than a standing.
func IsFiltered(q *card.Query) bool {
	return HasSubject(q) || q.Requester != "" || q.Period != card.Period{}
}

func hasObject(q *card.Query) bool { return len(q.Values) > 0 || q.Target != "" }
func hasDeed(q *card.Query) bool   { return len(q.Capabilities) > 0 || q.Verb != "" }

// Follow lays a follow-up over the query in focus: what it says replaces its
// like, and the rest is kept. A query with no domain asks the same question again.
func (s *Sentence) Follow(q, focus card.Query) card.Query {
	switch {
	case q.Domain != "" && hasObject(&q): // its "it" is its own subject
		if s.has("she") || s.has("he") || s.has("they") {
			q.Requester, q.FollowUp = cmp.Or(q.Requester, focus.Requester), true
		}
		return q
	case q.Domain == "" && s.has("before") && s.has(focus.Period.Unit) && focus.Period.Last == 0: // "and the week before?"
		q.Period, q.Target = focus.Period, ""
		q.Period.Ago++
	case q.Domain != card.History:
	case s.has("else") && q.Standing == "": // "what else did she do?"
		if q.Requester == "" && focus.Requester == "" {
			q.Action = focus.Action // the host knows who asked for it
		}
		q.Requester, q.Period, q.FollowUp = cmp.Or(q.Requester, focus.Requester), cmp.Or(q.Period, focus.Period), true
		return q
	case s.has("ever") || s.has("before") && q.Want == card.WantWhether:
		focus.Action, focus.Period, focus.Latest, focus.Earliest = "", card.Period{}, 0, 0
	}
	if q.Domain == "" {
		return vary(q, focus)
	}
	narrowed := IsFiltered(&q)
	// After "what failed last?", "it" is the action that the answer named.
	if answered := &focus.Answered; !hasObject(&focus) && !hasDeed(&focus) && answered.Capability != "" && (q.Domain != card.History || focus.Action == "" || q.Want == card.WantCount || hasDeed(&q)) {
		focus.Capabilities, focus.Values = []string{answered.Capability}, answered.Params
	}
	if q.Action == "" {
		inheritSubject(&q, &focus)
	}
	if q.FollowUp = true; q.Domain != card.History {
		if q.Domain == card.Rules {
			q.Requester = cmp.Or(q.Requester, focus.Requester)
		}
		return q
	}
	if focus.Domain == card.Health && q.Standing == "" {
		q.Standing = cmp.Or(focus.Standing, card.WentWrong)
	}
	// "How often?" asks about more than the one action.
	several := q.Want == card.WantCount || q.Want == card.WantList || q.Want == card.WantMost || q.Latest+q.Earliest > 0
	if !narrowed && !several {
		q.Action, q.Latest, q.Earliest = focus.Action, focus.Latest, focus.Earliest
	}
	if focus.Domain == card.History && q.Action == "" && (q.Latest+q.Earliest == 0 || !HasSubject(&focus) || !several) {
		if focus.Want == card.WantWhether && HasSubject(&focus) {
			focus.Standing = "" // it was asked about, and may not be so
		}
		inheritFilters(&q, &focus)
	}
	return q
}

func (s *Sentence) has(word string) bool {
	return slices.ContainsFunc(s.Terms, func(t Term) bool { return t.form == ordinary && s.m.Term(t.From, 1) == word })
}

// vary reads "and yesterday?" or "what about the garage?".
func vary(q, focus card.Query) card.Query {
	q.Domain, q.Want, q.FollowUp = focus.Domain, focus.Want, true
	switch {
	case q.Domain == card.Health && HasSubject(&q) && q.Period == (card.Period{}):
		q.Domain, q.Want = card.Present, card.WantReading
	case q.Domain == card.Health:
		q.Domain, q.Want, q.Standing = card.History, card.WantList, cmp.Or(q.Standing, focus.Standing, card.WentWrong)
	case q.Domain == "", q.Domain != card.History && (q.Period != card.Period{} || q.Standing != ""):
		q.Domain, q.Want = card.History, card.WantList
	}
	// "Who deleted it? what about Robin?" asks whether Robin did.
	if q.Requester != "" && q.Want == card.WantWho {
		q.Want = card.WantWhether
	}
	if focus.Decider != "" && focus.Decider != card.Self && q.Requester != "" {
		q.Decider, q.Requester = q.Requester, ""
	}
	if q.Action == "" {
		inheritSubject(&q, &focus)
		inheritFilters(&q, &focus)
	}
	if q.Latest+q.Earliest == 0 {
		q.Latest, q.Earliest = focus.Latest, focus.Earliest
	}
	return q
}

// inheritSubject takes the activity, the object or both from the focus, where q names none.
func inheritSubject(q, focus *card.Query) {
	related := !hasDeed(q) || slices.ContainsFunc(q.Capabilities, func(name string) bool { return slices.Contains(focus.Capabilities, name) })
	// A new object of another kind has nothing to do with the old activity.
	sameKind := len(q.Values) == 0 || len(focus.Values) == 0 && focus.Target == "" || slices.ContainsFunc(q.Values, func(v card.Param) bool { return hasParam(focus.Values, v.Name) })
	switch {
	case !hasObject(q):
		q.Values, q.Target = focus.Values, focus.Target
	case related && sameKind && q.Target == "":
		for _, value := range focus.Values {
			if !hasParam(q.Values, value.Name) {
				q.Values = append(slices.Clip(q.Values), value)
			}
		}
	}
	if !hasDeed(q) && sameKind || related && hasDeed(focus) && len(q.Capabilities) > len(focus.Capabilities) {
		q.Capabilities, q.Verb = focus.Capabilities, focus.Verb
	}
}

func hasParam(values []card.Param, name string) bool {
	return slices.ContainsFunc(values, func(v card.Param) bool { return v.Name == name })
}

func inheritFilters(q, focus *card.Query) {
	if q.Standing == "" || q.Standing == focus.Standing || q.Standing == card.WasApproved || q.Standing == card.WasDeclined {
		q.Decider = cmp.Or(q.Decider, focus.Decider)
	}
	q.Requester, q.Standing, q.Period = cmp.Or(q.Requester, focus.Requester), cmp.Or(q.Standing, focus.Standing), cmp.Or(q.Period, focus.Period)
	q.Changes = q.Changes || focus.Changes && !hasDeed(q)
}
