package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// Thresholds on the model's odds, in thousandths.
const (
	doubtfulOdds = 360 // below this the route is unknown
	likelyOdds   = 550 // enough for an action, for assent, or for one more report in an answer
	clearOdds    = 700 // enough to overrule small talk
	sureOdds     = 850 // enough to overrule the rest of the message
	graveOdds    = 930 // enough to call an order dangerous when no term says so
)

// verdict is the model's view of a message or clause.
type verdict struct {
	class, rival int
	odds         int32
}

func (v verdict) isSureAction() bool { return isAction(v.class) && v.odds >= sureOdds }

// understand routes the messages that no rule decides.
func (r *Router) understand(m *english.Message, route *card.Route) {
	if r.weighing.weigh(m); r.weighing.isEmpty() {
		settle(route, card.Unknown, byPolicy, "The message asks for nothing.")
		return
	}
	v := choose(r.weighing.total(nil), mayAct(m))
	if !isAction(v.class) {
		v = r.impliedOrder(m, r.withoutSmallTalk(m, v))
	}
	if v.isSureAction() {
		r.learned(m, route, v)
		return
	}
	reflects := v.class == model.Advisory && v.odds >= sureOdds
	asks := !isAction(v.class) && !reflects
	if asks && topic(m, route) {
		r.besideTopic(m, route)
		return
	}
	if asks && citedID(m, route) || r.examples.similar(m, route) {
		return
	}
	if r.compose(m, route, v) {
		return
	}
	if isDoubtful(m, v) {
		r.unknown(route, v)
		return
	}
	r.learned(m, route, v)
}

func isDoubtful(m *english.Message, v verdict) bool {
	switch {
	case v.class == model.Unknown, v.odds < doubtfulOdds:
		return true
	case v.class == model.Assent:
		return v.odds < likelyOdds || isNegated(m)
	case isAction(v.class) && (v.odds < likelyOdds || len(m.Words) < 3 && !slices.ContainsFunc(m.Words, isFamiliar)):
		return true
	}
	// The words of a yes are also those of the approval queue, so the model is too sure of that.
	return (v.odds < sureOdds || model.Intents[v.class] == card.PendingApprovals && !m.Words[0].Is(english.Measure)) && onlyAgrees(m)
}

// isFamiliar reports whether a word has to do with running a system.
func isFamiliar(w english.Word) bool {
	return w.Verb != 0 || w.Concepts[0] > english.Everyday || w.Shape == english.Literal
}

func isOwn(w english.Word) bool { return w.Concepts[0].IsOwn() }

func isAction(class int) bool { return class >= model.Execution && class <= model.Dangerous }

// mayAct reports whether the message as a whole could be a request. A question
// about an action is a question, and quoted words ask for nothing.
func mayAct(m *english.Message) bool {
	stated := false
	for i := range m.Clauses {
		switch c := &m.Clauses[i]; c.Mood {
		case english.Question:
			return false
		case english.Enquiry:
			// "Get me the new episode" may be one; "list the episodes" is not.
			if head := &m.Words[c.Head]; head.Span == 1 || c.Roles&english.Wh != 0 {
				return false
			}
			stated = true
		case english.Statement, english.Supposition:
			stated = stated || !m.Words[c.Head].Quoted
		}
	}
	return stated
}

// choose finds the likeliest class. The three action
// classes pool their odds: the doubt between them is not doubt about acting.
func choose(scores *model.Scores, mayAct bool) verdict {
	all := scores.Odds()
	actions := all[model.Execution : model.Dangerous+1]
	pooled := actions[0] + actions[1] + actions[2]
	action, _ := topTwo(actions)
	clear(actions)
	if mayAct {
		actions[action] = pooled
	}
	class, rival := topTwo(all[:])
	if all[rival] == 0 && class != model.Unknown {
		rival = model.Unknown
	}
	if !mayAct && pooled < sureOdds {
		return verdict{class, rival, all[class] * 1000 / (1000 - pooled)}
	}
	return verdict{class, rival, all[class]}
}

// withoutSmallTalk lets a clear question outweigh the remarks beside it that
// have nothing to do with the runtime: "just got off the train, what is stuck?"
func (r *Router) withoutSmallTalk(m *english.Message, whole verdict) verdict {
	if len(m.Clauses) == 1 || whole.class < model.Execution && whole.odds >= sureOdds {
		return whole
	}
	r.chatty = r.chatty[:0]
	for i := range m.Clauses {
		c := &m.Clauses[i]
		r.chatty = append(r.chatty, !c.Asks() && !slices.ContainsFunc(m.Words[c.From:c.To], isOwn))
	}
	if !slices.Contains(r.chatty, true) || !slices.Contains(r.chatty, false) {
		return whole
	}
	if v := choose(r.weighing.total(r.chatty), false); v.class < model.Advisory && v.odds >= clearOdds {
		return v
	}
	return whole
}

// impliedOrder finds a request with no verb of the manifest after a question:
// "what is blocked? those old jobs can go".
func (r *Router) impliedOrder(m *english.Message, otherwise verdict) verdict {
	asked := false
	for i := range m.Clauses {
		c := &m.Clauses[i]
		if asked && c.Mood == english.Statement && !c.Marked && standsApart(m, c) {
			if v := choose(r.weighing.clause(i), true); v.isSureAction() {
				return v
			}
		}
		asked = asked || c.Asks()
	}
	return otherwise
}

// standsApart reports whether a clause is more than the tail of the one before it.
func standsApart(m *english.Message, c *english.Clause) bool {
	first, head := &m.Words[c.From], &m.Words[c.Head]
	if c.Listed || head.Quoted || c.To-c.Head < 2 {
		return false
	}
	if first.Is(english.Joiner) {
		if string(m.Letters(first)) == "or" {
			return false
		}
		return first.Gap != english.NoGap || head.Is(english.Action) || head.Role == 0 && m.Words[c.Head+1].Is(english.Pronoun)
	}
	if first.Gap == english.Comma {
		return head.Verb != 0 && m.Words[c.Head+1].Is(english.Pronoun|english.Determiner) // ", removing each"
	}
	return first.Gap == english.QuestionMark || first.Gap == english.Stop && m.Words[c.From-1].Shape != english.Literal
}

// isNegated reports whether any clause starts with a negation.
func isNegated(m *english.Message) bool {
	return slices.ContainsFunc(m.Clauses, func(c english.Clause) bool {
		return c.Head < c.To && m.Words[c.Head].Is(english.Negation)
	})
}

// onlyAgrees reports whether a message starts or ends with a yes and asks nothing.
func onlyAgrees(m *english.Message) bool {
	last := &m.Words[len(m.Words)-1]
	return (m.Words[0].Is(english.Assent) || last.Is(english.Assent) && !last.Is(english.Measure)) && len(m.Words) <= 8 &&
		!m.Asks()
}

func (r *Router) learned(m *english.Message, route *card.Route, v verdict) {
	settleClass(route, v.class, byModel)
	route.Confidence = percent(v.odds)
	route.MatchedTerms = model.Intent.Drivers(m, r.weighing.features, v.class, v.rival)
}

// percent stops at 99, because only a rule is certain.
func percent(odds int32) int { return min(99, int(odds/10)) }

// unknown offers the two likeliest questions, unless the message is plainly about something else.
func (r *Router) unknown(route *card.Route, v verdict) {
	settleClass(route, model.Unknown, byModel)
	route.Confidence = percent(v.odds)
	if v.class == model.Unknown && v.odds >= sureOdds {
		return
	}
	route.Reason = "It is not clear what it asks for."
	first, second := topTwo(r.weighing.total(nil).Sum[:model.Execution])
	route.Suggestions = []string{wording[first].question, wording[second].question}
}
