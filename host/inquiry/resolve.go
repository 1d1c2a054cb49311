package inquiry

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
)

// wholeSystem are the names for which "how is X?" asks about health.
var wholeSystem = []string{"ancient", "system", "server", "machine", "host", "box", "everything", "house", "home"}

// pastWants can be asked only of an action.
var pastWants = []card.Want{card.WantWhy, card.WantWho, card.WantWhen, card.WantApprover, card.WantDuration, card.WantFate}

// resolveQuery returns the query to run for a route. It is empty if the route's class answers better.
func (s *search) resolveQuery(route *card.Route) card.Query {
	q := route.Query
	q.Answered = card.Call{}
	if q.FollowUp {
		followOn(&q, s.desk.Focus(s.asker.Viewer))
	}
	if q.Domain != card.History && slices.Contains(wholeSystem, strings.ToLower(q.Target)) {
		q.Target = ""
	}
	switch {
	case s.asksAfterFile(route, &q):
		q.Domain, q.Want, q.Capabilities = card.History, card.WantFate, nil
	case q.Domain != card.Present && q.Domain != card.Health:
	case q.FollowUp && q.Action != "" && slices.Contains(pastWants, q.Want):
		q.Domain = card.History
	case q.Domain == card.Health:
		narrowHealth(&q)
	case len(route.Observations) > 0 || namesAnything(&q):
	case namesAnother(&q):
		q.Domain, q.Want = card.Rules, card.WantAccess
	case route.Intent == card.OperationalAwareness || route.Intent == card.Unknown:
		q.Domain = card.Health
	default:
		return card.Query{}
	}
	return q
}

// asksAfterFile reports whether a question that was read as one about rules or
// state is about a file or folder, of which only the history knows anything.
func (s *search) asksAfterFile(route *card.Route, q *card.Query) bool {
	if q.Target == "" || q.Requester != "" || q.Verb != "" || len(q.Values)+len(route.Observations) > 0 || s.asker.Role == card.Observer {
		return false
	}
	onRecord := func() bool {
		return s.page(history.Filter{Scope: s.asker.Scope, Names: history.Terms(q.Target)}, 0).Total > 0
	}
	if q.Domain == card.Rules && (q.Want == "" || q.Want == card.WantDescription || q.Want == card.WantValues) {
		return isFileName(q.Target) && s.signature(q.Target) == nil || len(q.Capabilities) == 0 && onRecord()
	}
	return q.Domain == card.Present && isFileName(q.Target) && onRecord()
}

func namesAnything(q *card.Query) bool {
	return q.Target != "" || len(q.Values)+len(q.Capabilities) > 0
}

func namesAnother(q *card.Query) bool { return q.Requester != "" && q.Requester != card.Self }

// narrowHealth sends "is anything wrong with X?" to the domain that can filter by X.
func narrowHealth(q *card.Query) {
	switch {
	case (q.Target != "" || len(q.Values) > 0) && q.Standing != card.Waiting:
		q.Domain = card.Present
	case namesAnything(q) && q.Standing == "":
		q.Domain, q.Want, q.Standing = card.History, card.WantWhether, card.Succeeded
	case namesAnything(q) || namesAnother(q) || q.Period != card.Period{}:
		if q.Domain = card.History; q.Standing == "" {
			q.Standing = card.WentWrong
		}
	}
}

// followOn decides whether a follow-up is about the last question or about the action that answered it.
func followOn(q *card.Query, last card.Query) {
	narrowed := addsFilter(q, &last)
	if q.Action == last.Action && (narrowed || q.Want == card.WantCount || q.Want == card.WantMost) {
		q.Action = ""
	}
	if q.Action == "" && !narrowed && q.Latest > 0 && q.Latest == last.Latest && q.Want == last.Want && q.Standing == last.Standing {
		q.Latest++ // "and before that?"
	}
}

// addsFilter reports whether a follow-up has a filter that the question before it had not.
func addsFilter(q, last *card.Query) bool {
	return q.Period != card.Period{} && q.Period != last.Period || q.Requester != "" && q.Requester != last.Requester ||
		q.Target != "" && q.Target != last.Target || len(q.Values) > 0 && !slices.Equal(q.Values, last.Values) ||
		len(q.Capabilities) > 0 && !slices.Equal(q.Capabilities, last.Capabilities)
}
