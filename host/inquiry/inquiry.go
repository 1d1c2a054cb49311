// Package inquiry answers questions. It runs a typed query against interfaces
// that only read, and hands the rows to the Oracle. It imports nothing that can
// run a step, decide or write, so a question has no way to act.
package inquiry

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// remembered is how many tokens' standings and conversations' focus are kept.
const remembered = 1024

// Desk answers questions. It is safe for concurrent use.
type Desk struct {
	sources   Sources
	standings *lru.Cache[string, *standing]
	focus     *lru.Cache[card.Viewer, *focus]
}

// New returns a desk over sources.
func New(sources Sources) *Desk {
	standings, _ := lru.New[string, *standing](remembered) // the size is positive
	focus, _ := lru.New[card.Viewer, *focus](remembered)
	return &Desk{sources: sources, standings: standings, focus: focus}
}

// Question is a message as it was read.
type Question struct {
	card.Route
	// ReadBy names the language model that filled in the query, if one did.
	ReadBy string
}

// Answer has the Oracle answer a question, and moves the conversation's focus to it.
func (d *Desk) Answer(ctx context.Context, asker *Asker, q Question) (*oracle.Answer, error) {
	s := d.newSearch(asker)
	in := s.gather(ctx, &q)
	answer, err := d.sources.Oracle(in)
	if err == nil && q.Topic != card.TopicFocus {
		d.remember(asker, &q.Route, s.focusOn(in.Query, answer.Action), answer)
	}
	return answer, err
}

// Report is Answer without the change of focus.
func (d *Desk) Report(ctx context.Context, asker *Asker, q Question) (*oracle.Answer, error) {
	return d.sources.Oracle(d.newSearch(asker).gather(ctx, &q))
}

// Waiting names the first few actions that wait for a person, to go with the
// queue, and moves the focus to them. If there are none it names recent failures.
func (d *Desk) Waiting(asker *Asker, route *card.Route) (string, error) {
	s := d.newSearch(asker)
	in := &oracle.Inquiry{Viewer: asker.Viewer, Topic: oracle.TopicWaiting, Work: s.Runtime.Open(asker)}
	if len(in.Work.Open) == 0 && s.Runtime.Log().Integrity == oracle.Intact {
		s.addFailures(&in.Work) // an empty queue alone would suggest that nothing needs the asker
	}
	answer, err := d.sources.Oracle(in)
	if err != nil {
		return "", err
	}
	d.remember(asker, route, card.Query{Act: card.Ask, Domain: card.History, Standing: card.Waiting, Action: answer.Action}, answer)
	return answer.Narration, nil
}

// Help answers a message that asks for no report, and leaves the focus where it is.
func (d *Desk) Help(asker *Asker, route *card.Route, text string) (*oracle.Answer, error) {
	in := &oracle.Inquiry{Intents: []card.Intent{route.Intent}, Query: card.Query{Act: route.Query.Act, Capabilities: route.Query.Capabilities}, Suggestions: route.Suggestions}
	if route.Intent != card.Unknown {
		in.Work = d.sources.Runtime.Decidable(asker)
	}
	if route.Intent == card.LichSyntaxHelp || route.Query.Act == card.Greet {
		in.Text = text
	}
	return d.sources.Oracle(in)
}

// gather reads all that a question's answer needs, and no more.
func (s *search) gather(ctx context.Context, q *Question) *oracle.Inquiry {
	in := &oracle.Inquiry{Topic: q.Topic, Viewer: s.asker.Viewer, ReadBy: q.ReadBy}
	if q.Topic == "" && q.Query.Domain != "" {
		in.Query = s.resolveQuery(&q.Route)
	}
	if in.Query.Domain == "" && q.DecidedBy != "observation" {
		in.Intents = append(in.Intents, q.Intent)
	}
	in.Intents = append(in.Intents, q.Also...)

	observations := q.Observations
	switch in.Query.Domain {
	case card.History:
		in.History = s.history(&in.Query)
		in.Now, in.Log.Changes = s.now.Unix(), s.changesNaming(in.History.Unknown)
	case card.Rules:
		in.Host, in.Principals = s.Runtime.Host(), s.principals(in.Query.Requester)
		in.Rulebook = s.rulebook(&in.Query, in.Principals)
		if in.Query.Want == card.WantAccess && in.Query.Requester != "" {
			in.Peers = s.Runtime.Peers(s.asker)
		}
	case card.Present:
		observations = s.present(ctx, in, observations)
	}
	in.Readings = s.read(ctx, observations, q.Query.Values)
	if len(in.Intents) > 0 || in.Query.Domain == "" || in.Query.Domain == card.Health {
		s.addReports(in)
	}
	return in
}
