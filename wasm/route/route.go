// Package route turns a message into an explained intent. It is pure: the same
// vocabulary and text always give the same route, and a route grants nothing.
//
// The stages run in this order, and the first that applies decides: the Lich
// grammar, the inspection grammar, a registered phrase, the policy manifest,
// the operator's examples, and the model. docs/routing.md describes each.
package route

import (
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
	"github.com/ancientos/ancient/wasm/route/phrase"
	"github.com/ancientos/ancient/wasm/route/query"
)

// MaxText is the size in bytes of the longest message that is read.
const MaxText = 64 << 10

// The values of Route.DecidedBy.
const (
	byLich        = "lich_grammar"
	byInspection  = "inspection_grammar"
	byPhrase      = "phrase"
	byPolicy      = "policy"
	byExample     = "example"
	byModel       = "model"
	byObservation = "observation"
	byReading     = "reading"
	byRegistry    = "registry"
)

// Router routes messages for one installation. It reuses its buffers, so only
// one goroutine may use it at a time.
type Router struct {
	reader   *english.Reader
	phrases  *phrase.Set
	examples examples
	subjects subjects
	weighing weighing
	parts    parts
	chatty   []bool // for each clause

	capabilities []card.Signature
	index        *match.Index
	sentence     query.Sentence
	context      *card.Context // of the message being read
}

// New returns a router that knows v. It skips the entries that are invalid.
func New(v card.Vocabulary) *Router {
	reader := english.NewReader()
	for _, term := range v.ExecutionTerms {
		reader.Add(term, english.Execution)
	}
	for _, term := range v.MutationTerms {
		reader.Add(term, english.Mutation)
	}
	for _, term := range v.DangerTerms {
		reader.Add(term, english.Danger)
	}
	return &Router{
		reader:   reader,
		phrases:  phrase.NewSet(v.Phrases, reader),
		examples: newExamples(v.Examples, reader),
		subjects: newSubjects(v.Subjects, reader),

		capabilities: v.Capabilities,
		index:        match.New(v.Capabilities),
	}
}

// Route reads a message that has no context.
func (r *Router) Route(text string) card.Route { return r.Read(text, &card.Context{}) }

// Read reads a message, which may refer to its context.
func (r *Router) Read(text string, context *card.Context) (route card.Route) {
	r.ReadInto(&route, text, context)
	return route
}

// ReadInto is Read into an empty route. It spares the core copies, which are dear in WASM.
func (r *Router) ReadInto(route *card.Route, text string, context *card.Context) {
	r.context = context
	r.index.Begin()
	r.subjects.index.Begin()
	route.Confidence, route.ExecutionAuthority, route.MutationAuthority = 100, card.NoAuthority, card.NoAuthority
	r.decide(text, route)
	if route.Intent.IsAction() {
		route.ExecutionAuthority = card.Governed
		if route.Intent != card.ExecutionRequest {
			route.MutationAuthority = card.Governed
		}
	}
	if route.MatchedTerms == nil {
		route.MatchedTerms = []string{}
	}
}

func (r *Router) decide(text string, route *card.Route) {
	if len(text) > MaxText {
		settle(route, card.Unknown, byPolicy, "The message is longer than 64 KiB, so it was not read.")
		return
	}
	if lichCommand(command.Parse(text), route) {
		return
	}
	m := r.reader.Read(text)
	switch {
	case len(r.capabilities) > 0 && r.index.IsCall(text, r.matching()): // a tap on a candidate
		r.request(m, route, card.Order)
	case r.backsOut(m, route):
	case namedReport(m, route):
		route.Query.Act = card.Ask
	case r.registeredPhrase(m, route):
		r.besidePhrase(m, route)
	case !r.asksWhyNot(m) && bareAssent(m, route):
		route.Query.Act = card.Agree
	case r.examples.exact(m, route):
		route.Query.Act = card.Ask
	case r.order(m, route):
		if !r.questionAfterAll(m, route) {
			r.request(m, route, card.Order)
			r.escalate(m, route)
		}
	case forbidden(m, route):
		r.questionAfterAll(m, route)
	default:
		r.understand(m, route)
		r.interpret(m, route)
	}
}

func settle(route *card.Route, intent card.Intent, by, reason string) {
	route.Intent, route.DecidedBy, route.Reason = intent, by, reason
}

func lichCommand(c command.Command, route *card.Route) bool {
	switch c.Kind {
	case command.None:
		return false
	case command.Approve:
		settle(route, card.LichDecision, byLich, "The message begins with the exact command to approve a review.")
		route.MatchedTerms = []string{"approve lich review", c.ID}
	case command.Decline:
		settle(route, card.LichDecision, byLich, "The message begins with the exact command to decline a review.")
		route.MatchedTerms = []string{"decline lich review", c.ID}
	case command.Run:
		settle(route, card.ExecutionRequest, byLich, "The message begins with the exact command to run an action.")
		route.MatchedTerms = []string{"run action", c.ID}
	case command.Malformed:
		settle(route, card.LichSyntaxHelp, byLich, c.Why)
	}
	return true
}

// Placeholders returns the names in a phrase's pattern, or what is wrong with it.
func Placeholders(pattern string) ([]string, error) { return phrase.Placeholders(pattern) }

// PhraseKey is equal for patterns that differ only in case, spacing and placeholder names.
func PhraseKey(pattern string) string { return phrase.Key(pattern) }

// Manifest returns the text of the policy manifest.
func Manifest() string { return english.Manifest }
