package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
	"github.com/ancientos/ancient/wasm/route/phrase"
)

// severity is what the policy manifest makes of one request.
type severity struct {
	class  int // model.Execution, Mutation or Dangerous
	verb   int // the word that asks
	object int // the word that makes it dangerous, or -1
}

// judge rates the request that verb makes in the words from up to end. It does not read
// the words that are data in the phrase that matched, if any did.
func judge(m *english.Message, from, verb, end int, values []phrase.Value) severity {
	s := severity{class: model.Mutation, verb: verb, object: -1}
	roles := m.Words[verb].Roles()
	if roles&english.Execution != 0 && roles&(english.Mutation|english.Destructive) == 0 {
		s.class = model.Execution
	}
	var risky english.Role
	if roles&english.Destructive != 0 {
		risky |= english.Sweeping | english.Vital | english.Safeguard
	}
	if roles&english.Weakening != 0 {
		risky |= english.Safeguard
	}
	if verb > 0 && from == verb && m.Words[verb-1].Is(english.Sweeping|english.Danger) && m.Words[verb].Gap == english.NoGap {
		from-- // "permanently delete", "force push"
	}
	for i := from; i < end; i++ {
		w := &m.Words[i]
		if (w.Is(english.Danger) || w.Is(risky) && !m.Hyphenated(w) || i == verb && roles&english.Danger != 0) && !isData(w, values) {
			s.class, s.object = model.Dangerous, i
			break
		}
	}
	return s
}

func isPronoun(w *english.Word) bool { return w.Is(english.Pronoun) && !w.Is(english.Determiner) }

func isData(w *english.Word, values []phrase.Value) bool {
	return slices.ContainsFunc(values, func(v phrase.Value) bool {
		return v.Data && int(w.Start) >= v.Start && int(w.Start) < v.End
	})
}

func (s severity) terms(m *english.Message) []string {
	if s.object < 0 || s.object == s.verb {
		return []string{termAt(m, s.verb)}
	}
	return []string{termAt(m, s.verb), termAt(m, s.object)}
}

// order routes a message of which any clause tells the runtime to act. The
// gravest clause decides.
func (r *Router) order(m *english.Message, route *card.Route) bool {
	var gravest severity
	for i := range m.Clauses {
		if c := &m.Clauses[i]; c.Mood == english.Order {
			from, end := c.Head, c.To
			if object := c.Head + int(m.Words[c.Head].Span); i > 0 && object < c.To && m.Clauses[i-1].Asks() && isPronoun(&m.Words[object]) {
				from = m.Clauses[i-1].Head // "is there an audit log? erase it"
			}
			if i+1 < len(m.Clauses) && m.Words[m.Clauses[i+1].From].Quoted {
				end = m.Clauses[i+1].To // run this: `...`
			}
			if s := judge(m, from, c.Head, end, nil); s.class > gravest.class {
				gravest = s
			}
		}
	}
	if gravest.class == 0 {
		return false
	}
	settleClass(route, gravest.class, byPolicy)
	route.MatchedTerms = gravest.terms(m)
	return true
}

// escalate lets the model call an order dangerous, unless the registry has shown exactly what it asks for.
func (r *Router) escalate(m *english.Message, route *card.Route) {
	if route.Intent == card.DangerousMutationRequest || len(route.Request.Calls) > 0 {
		return
	}
	r.weighing.weigh(m)
	if odds := r.weighing.total(nil).Odds(); odds[model.Dangerous] >= graveOdds {
		r.learned(m, route, verdict{model.Dangerous, classOf(route.Intent), odds[model.Dangerous]})
	}
}

// forbidden routes a message that only quotes or forbids.
func forbidden(m *english.Message, route *card.Route) bool {
	first := -1
	for i := range m.Clauses {
		switch c := &m.Clauses[i]; {
		case c.SetAside() && first < 0:
			first = c.From
		case c.Mood == english.Statement && c.To-c.From == 1 && m.Words[c.From].Is(english.Action): // "stop, don't run it"
		case !c.SetAside() && c.Mood != english.Aside:
			return false
		}
	}
	if first < 0 {
		return false
	}
	settle(route, card.Unknown, byPolicy, "It only quotes an action or says what not to do.")
	if route.Query.Act = card.Forbid; m.Words[first].Quoted {
		route.Query.Act = card.Tell
	}
	for i := first; i < len(m.Words) && len(route.MatchedTerms) < maxTerms; i += int(m.Words[i].Span) {
		if m.Words[i].Is(english.Negation | english.Retraction | english.Action) {
			route.MatchedTerms = append(route.MatchedTerms, termAt(m, i))
		}
	}
	return true
}

// registeredPhrase is the only stage that selects a capability.
func (r *Router) registeredPhrase(m *english.Message, route *card.Route) bool {
	match := r.phrases.Find(m)
	if match == nil || len(m.Words) == 0 {
		return false
	}
	verb := max(0, slices.IndexFunc(m.Words, func(w english.Word) bool { return int(w.Start) >= match.Start }))
	s := judge(m, verb, verb, len(m.Words), match.Values)
	if match.ReadOnly && match.Rival == "" {
		s.class, s.object = model.Execution, -1
	}
	route.MatchedTerms = s.terms(m)
	if match.Rival != "" {
		settle(route, model.Intents[s.class], byPhrase,
			"It matches phrases of "+match.Capability+" and "+match.Rival+" equally well, so neither is selected.")
		return true
	}
	settle(route, model.Intents[s.class], byPhrase, "It matches a registered phrase of "+match.Capability+".")
	if route.Capability = match.Capability; !match.ReadOnly {
		route.MutationAuthority = card.Governed // "restart" is a word of execution, and changes things too
	}
	for _, v := range match.Values {
		route.Params = append(route.Params, card.Param{Name: v.Name, Value: m.Text[v.Start:v.End]})
	}
	return true
}
