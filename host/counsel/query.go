package counsel

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// ErrNoQuery means that the model did not read a message as a question about this installation.
var ErrNoQuery = errors.New("the model filled in no query")

const queryRules = `You turn a question about Ancient, which runs actions on the asker's machines, into a query. You do not answer it.
Reply with one JSON object and nothing else, leaving out the fields that the question does not give:
"domain": "history" (what was done or requested), "rules" (what is allowed or possible), "state" (how one thing is now) or "health" (whether anything is wrong)
"want": for history "list", "count", "who", "approver", "when", "why", "whether" or "fate"; for rules "gate", "ungated", "ability", "decider", "values", "description", "availability", "access" or "version"
"capabilities": a list of names from below
"target": the file, program or value that is named, in the question's own words
"requester": who asked for the action, or "@me"
"standing": "succeeded", "failed", "declined", "approved", "expired", "waiting" or "running"
"period": {"unit": "hour", "day", "week" or "month", and "ago": N (0 is this one) or "last": N}
If the question is not about this installation, reply {}

Capabilities:
`

var (
	domains = []card.Domain{card.History, card.Rules, card.Present, card.Health}
	wants   = []card.Want{
		"", card.WantList, card.WantCount, card.WantWho, card.WantApprover, card.WantWhen, card.WantWhy, card.WantWhether, card.WantFate,
		card.WantGate, card.WantUngated, card.WantAbility, card.WantDecider, card.WantValues, card.WantDescription,
		card.WantAvailability, card.WantAccess, card.WantVersion,
	}
	standings = []card.Standing{"", card.Succeeded, card.WentWrong, card.WasDeclined, card.WasApproved, card.WasExpired, card.Waiting, card.Running}
	units     = []string{"", "hour", "day", "week", "month"}
)

// FillQuery asks the model what a question is about. Each field of the result is
// a listed value or words of the question itself, so the model supplies no fact.
// Any error but ErrNoQuery is a failure of the model.
func FillQuery(ctx context.Context, model adapter.Model, question string, capabilities []card.Capability) (card.Query, error) {
	if len(question) > maxRequest {
		return card.Query{}, ErrNoQuery
	}
	menu, offered := shortlist(question, capabilities)
	reply, err := collect(ctx, model, queryRules+menu, question)
	if err != nil {
		return card.Query{}, err
	}
	var q card.Query
	start, end := strings.Index(reply, "{"), strings.LastIndex(reply, "}")
	if start < 0 || end < start || json.Unmarshal([]byte(reply[start:end+1]), &q) != nil {
		return card.Query{}, ErrNoQuery
	}
	said := func(words string) bool { return strings.Contains(strings.ToLower(question), strings.ToLower(words)) }
	valid := slices.Contains(domains, q.Domain) && slices.Contains(wants, q.Want) && slices.Contains(standings, q.Standing) &&
		slices.Contains(units, q.Period.Unit) && q.Period.Ago >= 0 && q.Period.Last >= 0 &&
		said(q.Target) && (q.Requester == card.Self || said(q.Requester)) &&
		!slices.ContainsFunc(q.Capabilities, func(name string) bool { return !slices.Contains(offered, name) })
	if !valid {
		return card.Query{}, ErrNoQuery
	}
	return card.Query{
		Act: card.Ask, Domain: q.Domain, Want: q.Want, Capabilities: q.Capabilities, Target: q.Target, Requester: q.Requester,
		Standing: q.Standing, Period: card.Period{Unit: q.Period.Unit, Ago: q.Period.Ago, Last: q.Period.Last},
	}, nil
}
