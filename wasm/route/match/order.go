package match

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// IsOrder reports whether a message plainly asks for something that a capability
// does, and not to be told something. It is then no question for the Oracle.
func (x *Index) IsOrder(m *english.Message, c Context) bool {
	if len(x.signatures) == 0 {
		return false
	}
	r := reading{Index: x, Context: &c}
	r.s, r.clauses = x.divide(m)
	if c.Focus.Action != "" && !r.s.question && r.s.with(span(0, len(r.s.words)), again) != 0 { // "try again", after an answer
		if request := r.followUp(); request != nil && request.Repeat {
			return true
		}
	}
	if x.IsCall(m.Text, c) || c.Focus.Act == card.Order && !r.s.question && r.s.with(span(0, len(r.s.words)), likewise) != 0 && r.followUp() != nil {
		return true
	}
	at := slices.IndexFunc(r.clauses, func(c clause) bool { return c.mood != aside && c.mood != statement })
	switch {
	case at < 0:
		return r.complains()
	case r.s.question && !r.clauses[at].polite:
		return false
	case r.clauses[at].mood == fragment:
		fits := r.rank(r.clauses[at], 0) // "hall light off", "timer 3 min"
		return choose(fits) != nil || len(fits) > 0 && fits[0].concerns(anAlarm|anEvent) && fits[0].nouns.has(r.clauses[at].head) &&
			slices.ContainsFunc(r.s.words, (*word).isNumber)
	}
	return r.clauses[at].mood == order && r.asksForAction(r.clauses[at])
}

// complains finds a symptom that a capability could mend: "the lights are too bright".
func (r *reading) complains() bool {
	at := slices.IndexFunc(r.s.words, func(w *word) bool { return w.text == "too" && w.isVerb() })
	if at < 0 || r.s.question {
		return false
	}
	fits := r.rank(r.whole(), 0)
	return len(fits) > 0 && fits[0].verbs.has(at)
}

func (r *reading) asksForAction(c clause) bool {
	head := r.s.at(c.head)
	tellsMe := r.s.at(c.head+1).text == "me" && head.means(toShow|toFind|toMessage) && !head.is(wishing)
	if tellsMe || r.s.with(c.words, wh|outcome) != 0 && !head.isNoun() {
		return false
	}
	fits := r.rank(c, 0)
	if len(fits) == 0 || r.s.question && fits[0].asksOfAbility() {
		return false
	}
	f := fits[0]
	switch {
	case head.is(wishing) && !f.ReadOnly && !f.takesPath && f.object:
		return f.isClear() || f.acts && f.isIndefinite() || f.hints != 0 && !f.listed
	case head.is(wishing), head.text == "remind", head.means(toShow|toFind|toVerify) && head.text != "open":
		return f.isClear() && !f.lacksValue() && !f.takesPath && f.object
	}
	return f.verbs.has(c.head) && (f.namesObject() || f.does(toPlay) && f.hasTerm(head)) ||
		(f.nouns|f.hints).has(c.head) && f.object || f.isClear() && !f.lacksValue()
}

// asksOfAbility tells "can you restart services?", which names no one thing, from "can you restart the proxy?".
func (f *fit) asksOfAbility() bool {
	return !f.listed && !f.hasPath() && f.s.with(f.clause.words, determiner|pronoun) == 0
}
