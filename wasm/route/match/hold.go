package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// objection finds what, anywhere in the message, keeps its orders from being meant now.
func (r *reading) objection() (card.Hold, string) {
	const notAnOrder = "That does not read as an order."
	if r.act == card.Forbid || r.act == card.Suppose || strings.ContainsAny(r.s.text, "👎❌🚫⛔🛑🙅🤔") {
		return card.HoldNotAnOrder, notAnOrder
	}
	if r.s.truncated {
		return card.HoldUnsure, "That is too long to be sure of. Put the request in a short message."
	}
	ordered := false
	for _, c := range r.clauses {
		asks := c.mood == order || c.mood == fragment
		switch {
		case r.s.with(c.words, hypothesis|retraction) != 0 && (ordered || r.s.with(c.words, hypothesis) != 0),
			ordered && (c.mood == denial || c.mood == question && r.s.with(c.words, wh|auxiliary) != 0),
			!ordered && c.mood != order && r.s.with(c.words, speech) != 0 && r.s.at(c.words.end()).gap < english.Stop && r.reportsSpeech(c):
			return card.HoldNotAnOrder, notAnOrder
		case !ordered && len(r.clauses) > 1 && (r.deniesWhatFollows(c) || r.isLabel(c)):
			return card.HoldNotAnOrder, notAnOrder
		case c.mood == conditional:
			return card.HoldCondition, "Ancient schedules and watches nothing, so it cannot wait for or check " + quote(r.s.typed(c.words)) +
				". Ask when it holds, or have cron or a timer check it and call `ancient do`."
		}
		ordered = ordered || asks
	}
	return "", ""
}

// reportsSpeech tells "Sam said, stop it" from "it says error 5, restart it".
func (r *reading) reportsSpeech(c clause) bool {
	return c.words.end()-r.s.with(c.words, speech).end() <= 1 || len(r.clauses) == 1
}

// deniesWhatFollows finds a denial with no verb of its own: "do not, ever, stop it". A plain "no" corrects.
func (r *reading) deniesWhatFollows(c clause) bool {
	return c.mood == denial && r.s.with(c.words, retraction) == 0 && !slices.Contains([]string{"no", "nope", "nah"}, r.s.at(c.head).text) &&
		c.words&^r.s.with(c.words, negation|empty) == 0 || c.mood == denial && r.s.at(c.words.end()-1).text == "ever"
}

// isLabel finds the start of "Sam: open the door" and "to do: paint the fence".
func (r *reading) isLabel(c clause) bool {
	last := r.s.at(c.words.end() - 1)
	return (c.mood == fragment || c.mood == order && !last.quoted) && strings.HasPrefix(r.s.text[last.end:], ":")
}

// scheduleBeside finds a time that stands apart from the orders: "tomorrow at 3, restart it".
func (r *reading) scheduleBeside(orders []clause) schedule {
	var words mask
	for _, c := range r.clauses {
		if c.mood == fragment && !slices.Contains(orders, c) && (c.words.count() > 1 || !r.s.at(c.head).means(aGreeting)) {
			words |= c.words
		}
	}
	return readSchedule(r.s, words)
}

// isPlausible reports whether a fit is worth offering for a message that the router did not take for an order.
func (f *fit) isPlausible(ordered bool) bool {
	if f.takesPath && f.concerns(aFile|aFolder) {
		return f.acts && (f.hasPath() || f.namesFile() && f.left == 0)
	}
	return f.object || f.listed || f.hints != 0 || f.verbs != 0 && (ordered || f.left == 0 || !f.does(toShow))
}

func (r *reading) whole() clause {
	return clause{words: span(0, len(r.s.words)), head: r.clauses[0].head, mood: statement, loose: true}
}

func (r *reading) suggest(fits []*fit) *card.Request {
	if r.act != card.Order && (len(fits) == 0 || !fits[0].isPlausible(false)) {
		return nil
	}
	if len(fits) == 0 {
		return &card.Request{Hold: card.HoldNoMatch}
	}
	return &card.Request{Hold: card.HoldRemark, Note: "If you want something done, these are the nearest.", Candidates: candidates(fits)}
}

// withoutOrder reads a question or a remark. A question may read, and nothing else is staged.
func (r *reading) withoutOrder() *card.Request {
	if len(r.clauses) == 0 || r.act == card.Suppose || r.act == card.Greet || r.act == card.Agree {
		return nil
	}
	at := slices.IndexFunc(r.clauses, func(c clause) bool { return c.mood != aside })
	if at < 0 {
		return nil
	}
	c, all := r.clauses[at], r.whole()
	if c.mood == question && at == len(r.clauses)-1 {
		fits := r.rank(c, 0)
		if f := choose(fits); f != nil && f.ReadOnly && f.schedule.words == 0 && !r.s.truncated {
			return &card.Request{Calls: f.calls(), Reading: f.reading()}
		}
		// A question about an action is not a request for it.
		if len(fits) > 0 && r.act != card.Order && !r.isServedBy(c, fits[0]) {
			return nil
		}
		return r.suggest(fits)
	}
	fits := r.rank(all, 0)
	last := r.clauses[len(r.clauses)-1]
	if len(fits) > 0 && r.act != card.Order && last.mood == question && !r.isServedBy(last, fits[0]) {
		return nil
	}
	if len(fits) > 0 && r.isSettled(fits[0]) {
		if r.act != card.Order {
			return nil
		}
		return &card.Request{Hold: card.HoldNotAnOrder, Note: "That does not read as an order."}
	}
	return r.suggest(fits)
}

// isServedBy reports whether a capability could answer a question, as a recipe finder
// can "how do I cook rice?", or the question proposes it: "shall we play a game?".
func (r *reading) isServedBy(c clause, f *fit) bool {
	past := slices.ContainsFunc(r.s.words[c.head:], func(w *word) bool {
		return w.is(outcome) || slices.Contains([]string{"did", "didnt", "was", "were", "has", "who", "why"}, w.text)
	})
	head := r.s.at(c.head)
	proposes := slices.Contains([]string{"shall", "have", "may"}, head.text) || head.text == "do" && r.s.at(c.head+2).text == "want" ||
		head.class == 0 && f.acts
	return !past && !f.takesPath && !f.listed && (proposes || f.concerns(aRecipe) || f.does(toShow|toFind) && f.object && !f.ReadOnly)
}

// isSettled reports whether a remark forbids the action, or says that it has been done.
func (r *reading) isSettled(f *fit) bool {
	for _, c := range r.clauses {
		for _, i := range (f.verbs & c.words).positions() {
			w := r.s.words[i]
			if c.mood == denial && !w.is(negation) || w.isPlain() && r.isInflected(w) && !isGerund(w) && r.s.with(c.words, subject) != 0 &&
				r.s.with(c.words, auxiliary) == 0 {
				return true
			}
		}
	}
	return false
}

// watch answers "tell me when ...".
func (r *reading) watch(c clause) *card.Request {
	event := c.words &^ span(0, r.s.after(c.head))
	// "Tell me when the backup ran" asks about the past.
	if event == 0 || r.act == card.Ask && (r.tells(r.s, event) || r.s.at(c.head).text == "tell" && r.s.with(event, auxiliary|outcome) == 0) {
		return r.suggest(r.rank(r.whole(), 0))
	}
	return &card.Request{
		Hold: card.HoldSchedule, Cron: cronLine("*/15 * * * *", "ancient ask "+shellQuote(card.Clip(r.s.typed(event), 200)+"?")),
		Note:       startsNothing + "This cron line (`crontab -e`) would ask every 15 minutes, and cron mails you the answer.",
		Candidates: candidates(slices.DeleteFunc(slices.Clone(r.rank(r.whole(), 0)), func(f *fit) bool { return !f.concerns(timed) })),
	}
}
