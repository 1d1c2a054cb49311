package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// maxCalls is the most steps that one message can ask for.
const maxCalls = 16

// reading is one message being read as a request.
type reading struct {
	*Index
	*Context
	s       *sentence
	clauses []clause
	act     card.Act
}

// Request reads a message as a request. act is the router's view of it, or empty
// if it has none. It reports false if the message is no request, which it never
// does for an order. The query is the subject to keep in focus.
func (x *Index) Request(m *english.Message, act card.Act, c Context) (card.Request, card.Query, bool) {
	var request *card.Request
	if len(x.signatures) > 0 {
		x.build()
		if f := x.writtenCall(m.Text, &c); f != nil {
			request = written(f)
		} else {
			r := reading{Index: x, Context: &c, s: x.read(m, true), act: act}
			r.clauses = x.clauses(r.s)
			request = r.request()
		}
	}
	if request == nil && act != card.Order {
		return card.Request{}, card.Query{}, false
	} else if request == nil {
		request = &card.Request{Hold: card.HoldNoMatch}
	}
	return *request, subjectOf(request, &c.Focus), true
}

// IsOrder reports whether a message is plainly an order that a capability fits,
// with a verb that does not ask to be told something. It is then no question.
func (x *Index) IsOrder(m *english.Message, c Context) bool {
	if len(x.signatures) == 0 {
		return false
	}
	x.build()
	r := reading{Index: x, Context: &c, s: x.read(m, true)}
	r.clauses = x.clauses(r.s)
	at := slices.IndexFunc(r.clauses, func(c clause) bool { return c.mood != aside && c.mood != statement })
	if at < 0 || r.clauses[at].mood != order || r.s.question && !r.clauses[at].polite {
		return false
	}
	head := r.s.at(r.clauses[at].head)
	if r.s.at(r.clauses[at].head+1).text == "me" && !head.means(anAlarm|toRemind) || r.s.with(r.clauses[at].words, wh|outcome) != 0 && !head.isNoun() {
		return false
	}
	fits := r.rank(r.clauses[at], 0)
	if len(fits) == 0 {
		return false
	}
	f := fits[0]
	if head.means(toShow|toFind|toVerify) && head.text != "open" || head.is(wishing) || head.text == "remind" {
		return f.isClear() && !f.lacksValue() && !f.takesPath && f.object
	}
	return f.verbs.has(r.clauses[at].head) && (f.object || f.listed || f.hints&^head.parts != 0) || (f.nouns|f.hints).has(r.clauses[at].head) && f.object
}

func written(f *fit) *card.Request {
	if f.lacksValue() {
		return offer([]*fit{f})
	}
	return &card.Request{Calls: f.calls(), Reading: "the message names " + f.Name + " itself"}
}

// request returns nil for a message that is none.
func (r *reading) request() *card.Request {
	var orders []clause
	for _, c := range r.clauses {
		if c.mood == watch {
			return r.watch(c)
		}
		if c.mood == order {
			orders = append(orders, c)
		}
	}
	hold, note := r.objection()
	if hold == "" {
		if request := r.followUp(); request != nil {
			return request
		}
	}
	if orders == nil {
		orders = slices.DeleteFunc(slices.Clone(r.clauses), func(c clause) bool { return c.mood != fragment })
	}
	if len(orders) == 0 {
		return r.withoutOrder()
	}
	return r.plan(orders, hold, note)
}

// plan makes one request of all the orders, or none if any of them is in doubt.
func (r *reading) plan(orders []clause, hold card.Hold, note string) *card.Request {
	request := new(card.Request)
	var readings []string
	var first, doubted []*fit
	var doubt *clause
	when := r.scheduleBeside(orders)
	for i, c := range orders {
		fits := r.rank(c, r.background(c))
		if r.isVacuous(c, fits) && len(orders) > 1 {
			continue
		}
		if len(fits) > 0 && fits[0].schedule.words != 0 {
			when = fits[0].schedule
		} else if len(fits) == 0 && c.mood == order && when.words == 0 {
			when = readSchedule(r.s, c.words)
		}
		if f := choose(fits); f != nil {
			request.Calls, readings = append(request.Calls, f.calls()...), append(readings, f.reading())
			if first == nil {
				first = []*fit{f}
			}
		} else if doubt == nil || len(fits) > 0 && (len(doubted) == 0 || fits[0].score > doubted[0].score) {
			doubt, doubted = &orders[i], fits
		}
	}
	if doubt != nil {
		if undo := r.undo(*doubt); undo != nil && hold == "" && len(orders) == 1 && when.words == 0 {
			return undo
		}
		if first != nil && hold == "" && when.words == 0 && (len(doubted) == 0 || !doubted[0].acts) {
			note := "No registered capability matches " + quote(r.s.typed(doubt.words)) + ", so the rest was not staged either."
			return &card.Request{Hold: card.HoldUnsure, Note: note, Candidates: candidates(first)}
		}
		return r.unsure(doubted, *doubt, when, hold, note)
	}
	switch {
	case request.Calls == nil:
		return nil
	case hold == card.HoldNotAnOrder && r.act != card.Order:
		return nil
	case hold != "":
		return &card.Request{Hold: hold, Note: note, Candidates: candidates(first)}
	case when.words != 0:
		note, cron := when.explain(request.Calls)
		return &card.Request{Hold: card.HoldSchedule, Note: note, Cron: cron, Candidates: candidates(first)}
	case len(request.Calls) > maxCalls || r.s.truncated:
		return &card.Request{Hold: card.HoldUnsure, Note: "That is too much for one message.", Candidates: candidates(first)}
	}
	request.Reading = strings.Join(readings, "; ")
	return request
}

// isVacuous recognises an order that only urges another on: "be quick", "do it".
func (r *reading) isVacuous(c clause, fits []*fit) bool {
	return c.words&^r.s.with(c.words, empty|lightVerb) == 0 || c.mood == fragment && len(fits) == 0 && !r.s.at(c.words.first()).is(joiner)
}

// objection finds what, anywhere in the message, keeps its orders from being meant now.
func (r *reading) objection() (card.Hold, string) {
	const notAnOrder = "That does not read as an order."
	if r.act == card.Forbid || r.act == card.Suppose || strings.ContainsAny(r.s.text, "👎❌🚫⛔🛑🙅🤔") {
		return card.HoldNotAnOrder, notAnOrder
	}
	ordered := false
	for _, c := range r.clauses {
		asks := c.mood == order || c.mood == fragment
		switch {
		case r.s.with(c.words, hypothesis|retraction) != 0 && (ordered || r.s.with(c.words, hypothesis) != 0),
			ordered && (c.mood == denial || c.mood == question && r.s.with(c.words, wh|auxiliary) != 0),
			!ordered && c.mood != order && r.s.with(c.words, speech) != 0 && r.s.at(c.words.end()).gap < english.Stop && r.reportsSpeech(c):
			return card.HoldNotAnOrder, notAnOrder
		case !ordered && len(r.clauses) > 1 && (r.deniesWhatFollows(c) || r.namesASpeaker(c)):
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

// namesASpeaker finds the start of "Sam: open the door".
func (r *reading) namesASpeaker(c clause) bool {
	last := r.s.at(c.words.end() - 1)
	return c.mood == fragment && strings.HasPrefix(r.s.text[last.end:], ":") && !r.namesSomething(r.s, c.words)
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

// background is the rest of the message, in which "it" may find its meaning.
func (r *reading) background(c clause) (words mask) {
	for _, other := range r.clauses {
		if other != c && other.mood != denial && (other.mood != order || other.head < c.head) {
			words |= other.words
		}
	}
	return words
}

// rank fits the likeliest capabilities to a clause, best first.
func (r *reading) rank(c clause, background mask) []*fit {
	shortlist, rarity := r.shortlist(r.s, c.words|background, r.Context)
	for _, i := range r.topic(c).positions() {
		rarity[i] /= 3
	}
	refers := r.refers(c)
	if refers {
		for _, name := range r.Focus.Capabilities {
			if capability := r.named(name); r.allows(capability) && !slices.Contains(shortlist, capability) {
				shortlist = append(shortlist, capability)
			}
		}
	}
	var fits []*fit
	for _, capability := range shortlist {
		f := newFit(capability, r.s, c)
		f.read(rarity)
		f.borrow(background, refers, rarity)
		if refers && !f.listed && !f.hasPath() {
			r.recall(f)
		}
		if f.judge(); f.score >= minOffered {
			fits = ranked(fits, f)
		}
	}
	return fits
}

// ranked adds f to fits that are in order, after those that are as good.
func ranked(fits []*fit, f *fit) []*fit {
	fits = append(fits, f)
	for i := len(fits) - 1; i > 0 && fits[i-1].score < f.score; i-- {
		fits[i], fits[i-1] = fits[i-1], f
	}
	return fits
}

// topic returns the words that say what a message or reminder is about, and so little of the capability.
func (r *reading) topic(c clause) mask {
	for _, i := range (c.words &^ span(0, c.head+1)).positions() {
		w, next := r.s.words[i], r.s.at(i+1)
		if w.text == "about" && r.s.at(i-1).class == 0 || w.text == "that" && next.is(determiner|subject) ||
			w.text == "to" && next.isVerb() && r.s.at(c.head).means(toRemind|toMessage|anEmail|toPost|toNotify) {
			return c.words &^ span(0, i)
		}
	}
	return 0
}

// read matches the clause's own words.
func (f *fit) read(rarity *[maxWords]int) {
	f.bindListed(f.clause.words, false)
	f.matchFeatures(rarity)
	if f.clause.mood == question && f.s.at(f.clause.head).is(wh) && f.does(toShow|toFind) && f.verbs == 0 {
		f.acts = true
	}
	f.bindNumbers()
	f.bindFlags()
	f.bindPaths(f.clause.words)
	f.bindTime()
	f.bindTexts()
}

// refers reports whether a clause has a pronoun for its object.
func (r *reading) refers(c clause) bool {
	for _, i := range r.s.with(c.words, pronoun).positions() {
		if next := r.s.at(i + 1); !r.s.words[i].is(determiner) || !c.words.has(i+1) || next.class != 0 || next.isNumber() || next.text == "one" {
			return true
		}
	}
	return false
}

// borrow takes the object from the rest of the message: "caddy has hung, restart it".
func (f *fit) borrow(background mask, refers bool, rarity *[maxWords]int) {
	if background == 0 {
		return
	}
	other := newFit(f.capability, f.s, clause{words: background, head: -1, mood: statement})
	other.bindListed(background, true)
	other.bindPaths(background)
	other.matchFeatures(rarity)
	if !refers && (f.listed || f.hasPath() || f.object && !f.lacksValue()) {
		f.score += other.score / 8
		return
	}
	f.score += other.score / 2
	f.object, f.matched = f.object || other.object, f.matched|other.matched
	f.nouns |= other.nouns
	for p, arguments := range other.arguments {
		// Which of two things "it" is cannot be told.
		if len(f.arguments[p]) == 0 && len(arguments) > 0 && !other.namesAnother(p) {
			f.arguments[p], f.listed = arguments, f.listed || f.parameters[p].values != nil
		}
	}
}

// namesAnother reports whether the clause names more values of parameter p than "it" can stand for.
func (f *fit) namesAnother(p int) bool {
	for _, i := range f.free().positions() {
		if v, _ := f.spelledValue(f.parameters[p], i); v != nil || f.s.words[i].path && f.parameters[p].Type == card.PathValue {
			return true
		}
	}
	return len(f.arguments[p]) > 1 && !slices.ContainsFunc(f.s.words, func(w *word) bool { return w.text == "them" || w.text == "both" })
}

// choose returns the fit that is surely meant, or nil.
func choose(fits []*fit) *fit {
	at := slices.IndexFunc(fits, func(f *fit) bool { return f.isClear() && !f.lacksValue() })
	if at < 0 {
		return nil
	}
	f := fits[at]
	if f.calls() == nil || at > 0 && f.score < fits[0].score*3/4 || f.clause.mood == fragment && !f.isCommand() {
		return nil
	}
	if slices.ContainsFunc(fits, func(other *fit) bool { return other != f && other.rivals(f) }) {
		return nil
	}
	return f
}

// rivals reports whether f is about as likely as other.
func (f *fit) rivals(other *fit) bool {
	margin := 12
	if f.lacksValue() && !other.lacksValue() {
		margin = -10
	}
	return f.isClear() && f.score > other.score-margin
}

// isCommand reports whether a clause without a leading verb still says what to do: "hall light off", "heating to 20".
func (f *fit) isCommand() bool {
	for _, i := range f.used.positions() {
		if w := f.s.words[i]; f.clause.words.has(i) && (w.is(particle) || w.isNumber() || w.text == "to" && f.listed) {
			return true
		}
	}
	for _, i := range f.listedWords().positions() {
		if f.s.at(i-1).text == "to" {
			return true
		}
	}
	return f.clause.polite || slices.ContainsFunc(f.s.words, func(w *word) bool { return w.text == "please" || w.text == "pls" || w.text == "plz" })
}

func offer(fits []*fit) *card.Request {
	hold, note := doubt(fits)
	return &card.Request{Hold: hold, Note: note, Candidates: candidates(fits)}
}

// unsure answers an order that no capability surely fits.
func (r *reading) unsure(fits []*fit, c clause, when schedule, hold card.Hold, note string) *card.Request {
	if len(r.clauses) > 1 && (len(fits) == 0 || !fits[0].acts || !fits[0].object && !fits[0].listed) {
		if whole := r.rank(r.whole(), 0); len(whole) > 0 && (len(fits) == 0 || whole[0].score > fits[0].score) {
			return r.suggest(whole)
		}
	}
	if r.act != card.Order && (len(fits) == 0 || hold == card.HoldNotAnOrder || !fits[0].isPlausible(c.mood == order)) {
		return nil
	}
	request := &card.Request{Hold: card.HoldNoMatch}
	if len(fits) > 0 {
		request = offer(fits)
	}
	if hold != "" {
		request.Hold, request.Note = hold, note
	} else if when.words != 0 && (when.repeats || len(fits) > 0 && fits[0].acts && (fits[0].object || fits[0].listed)) {
		var calls []card.Call
		if len(fits) > 0 && fits[0].acts && !fits[0].opposed {
			calls = fits[0].template()
		}
		request.Hold = card.HoldSchedule
		request.Note, request.Cron = when.explain(calls)
	}
	return request
}

// template is the call, with each missing value's name in capitals.
func (f *fit) template() []card.Call {
	call := card.Call{Capability: f.Name, Params: f.params()}
	for _, missing := range f.candidate().Missing {
		call.Params = append(call.Params, card.Param{Name: missing.Name, Value: strings.ToUpper(missing.Name)})
	}
	return []card.Call{call}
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
	proposes := slices.Contains([]string{"shall", "have", "may"}, head.text) || head.text == "do" && r.s.at(c.head+2).text == "want" || head.class == 0 && f.acts
	return !past && !f.takesPath && !f.listed && (proposes || f.concerns(aRecipe) || f.does(toShow|toFind) && f.object && !f.ReadOnly)
}

// isSettled reports whether a remark forbids the action, or says that it has been done.
func (r *reading) isSettled(f *fit) bool {
	for _, c := range r.clauses {
		for _, i := range (f.verbs & c.words).positions() {
			w := r.s.words[i]
			if c.mood == denial && !w.is(negation) || w.isPlain() && r.isInflected(w) && !isGerund(w) && r.s.with(c.words, subject) != 0 && r.s.with(c.words, auxiliary) == 0 {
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
		Candidates: candidates(slices.DeleteFunc(r.rank(r.whole(), 0), func(f *fit) bool { return !f.concerns(timed) })),
	}
}
