package match

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// background is the rest of the message, in which "it" may find its meaning.
func (r *reading) background(c clause) (words mask) {
	for _, other := range r.clauses {
		if other != c && other.mood != denial && (other.mood != order || other.head < c.head) {
			words |= other.words
		}
	}
	return words
}

// rank fits the likeliest capabilities to a clause, best first. A later call may return the same list.
func (r *reading) rank(c clause, background mask) []*fit {
	for i := range r.work.rankings {
		if done := &r.work.rankings[i]; done.clause == c && done.background == background {
			return done.fits
		}
	}
	fits := r.fitShortlist(c, background)
	r.work.rankings = append(r.work.rankings, ranking{c, background, fits})
	return fits
}

func (r *reading) fitShortlist(c clause, background mask) []*fit {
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
		if f.judge(); f.score >= minOffered && (!f.ReadOnly || f.acts || f.listed || f.hasPath() || f.namesMainObject()) {
			if fits == nil {
				fits = make([]*fit, 0, len(shortlist))
			}
			fits = ranked(fits, f)
		}
	}
	return fits
}

// namesMainObject reports whether the clause names a thing of the capability's name or summary, not only a parameter.
func (f *fit) namesMainObject() bool {
	for i, own := range f.features {
		if own.object && own.isNoun() && f.matched.has(i) {
			return true
		}
	}
	return f.nouns != 0 && f.clause.mood != order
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
	for rest := r.s.with(c.words, pronoun); rest != 0; rest &= rest - 1 {
		i := rest.first()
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
	if f.clause.polite || slices.ContainsFunc(f.s.words, func(w *word) bool { return w.text == "please" || w.text == "pls" || w.text == "plz" }) {
		return true
	}
	if f.s.with(f.clause.words, again) != 0 { // "light off again" is a complaint
		return false
	}
	for _, i := range (f.used & f.clause.words).positions() {
		w := f.s.words[i]
		status := (w.text == "up" || w.text == "down") && f.does(toStart|toStop) // "tunnel down"
		if w.is(particle) && !status || w.isNumber() || f.isValue(i) && f.s.at(i-1).text == "to" {
			return true
		}
	}
	return false
}
