package inquiry

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// The bounds of a focus.
const (
	maxFocusItems = 16
	maxFocusText  = 255
)

// focus is what is kept of one principal's conversation in one channel, whatever the transport.
type focus struct {
	oracle.Focus
	observations []string
}

// Context is what the core is told beside the asker's next message.
func (d *Desk) Context(asker *Asker) *card.Context {
	principals := d.sources.Runtime.Principals(asker)
	context := &card.Context{May: asker.May, Principals: make([]string, min(len(principals), maxListed))}
	for i := range context.Principals {
		context.Principals[i] = principals[i].Name
	}
	if f, ok := d.focus.Get(asker.Viewer); ok {
		context.Focus, context.Observations = f.Query, f.observations
	}
	return context
}

// Focus returns what "it" and "and yesterday?" refer to.
func (d *Desk) Focus(viewer card.Viewer) card.Query {
	if f, ok := d.focus.Get(viewer); ok {
		return f.Query
	}
	return card.Query{}
}

// SetFocus moves the focus to a request.
func (d *Desk) SetFocus(viewer card.Viewer, query card.Query) {
	d.focus.Add(viewer, &focus{Focus: oracle.Focus{Query: bounded(query), Subject: "a request"}})
}

func (d *Desk) remember(asker *Asker, route *card.Route, query card.Query, answer *oracle.Answer) {
	d.focus.Add(asker.Viewer, &focus{observations: first(route.Observations, maxFocusItems), Focus: oracle.Focus{
		Query: bounded(query), Subject: answer.Subject, Intent: route.Intent, Decision: route.DecidedBy,
		Next: answer.Next, Workflow: answer.Workflow,
	}})
}

// focusOn points a query at the action that answered it.
func (s *search) focusOn(query card.Query, action string) card.Query {
	query.Action, query.FollowUp = action, false
	query.Answered = s.calls[action]
	return query
}

func bounded(q card.Query) card.Query {
	for _, text := range [...]*string{&q.Target, &q.Verb, &q.Requester} {
		*text = card.Clip(*text, maxFocusText)
	}
	q.Capabilities = first(q.Capabilities, maxFocusItems)
	for _, params := range [...]*[]card.Param{&q.Values, &q.Answered.Params} {
		*params = slices.DeleteFunc(first(*params, maxFocusItems), func(p card.Param) bool { return len(p.Value) > maxFocusText })
	}
	return q
}

// first copies the first n of a list.
func first[T any](list []T, n int) []T { return slices.Clone(list[:min(len(list), n)]) }
