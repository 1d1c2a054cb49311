package match

import "slices"

// judge decides, once the values are bound, whether the clause asks for the
// capability's action and which words are left, and completes the score.
func (f *fit) judge() {
	f.acts = (f.acts || f.impliesAction()) && !f.asksForNoChange()
	f.left = f.free() &^ f.s.with(f.clause.words, empty|lightVerb|dictation)
	for rest := f.free(); rest != 0; rest &= rest - 1 {
		i := rest.first()
		switch w := f.s.words[i]; {
		case f.left>>i&1 != 0 && w.parts != 0 && f.excuses(i):
			f.left &^= w.parts
		case (w.text == "all" || w.text == "every") && f.does(toRemove) && (f.concerns(aLeftover) || f.hasPath()):
			f.left |= w.parts // all of them is more than the old ones
		}
	}
	f.weighOtherVerbs()
	f.total()
}

// impliesAction reports whether a clause that lacks the capability's own verb asks for it all the same.
func (f *fit) impliesAction() bool {
	head, number := f.s.at(f.clause.head), f.has((*parameter).isNumeric)
	setting := f.listed && f.prepositionBefore(f.listedWords().first()) == "to"
	if !f.generic { // "give the cat two portions", "set the alarm to away", "desk lamp to 40"
		return f.object && (number || setting && head.means(toSet)) && (!f.does(negative) || f.does(toLower) && f.setsTarget())
	}
	leads := head.isVerb() && f.nouns.has(f.clause.head) // "vacuum the hall"
	switch {
	case number, setting, f.listed && f.object: // "set the dinner scene", but not "do caddy"
		return true
	case f.isFullyNamed():
		return leads || head.is(lightVerb|wishing) || f.verbs != 0 || f.clause.polite || f.lacksValue()
	}
	return leads && f.lacksValue()
}

// asksForNoChange finds "keep it shut", and "open my calendar" or "I need the list", which ask to see a thing.
func (f *fit) asksForNoChange() bool {
	head := f.s.at(f.clause.head)
	if f.has((*parameter).isNumeric) {
		return false
	}
	return head.text == "keep" || (head.is(wishing) || head.means(toShow)) && !f.listed && f.makesSomething() && !f.isIndefinite()
}

// weighOtherVerbs counts the verbs that are not the capability's against it.
func (f *fit) weighOtherVerbs() {
	for _, i := range f.clause.words.positions() {
		w := f.s.words[i]
		if w.tags&anyVerb == 0 || w.is(lightVerb) || f.isValue(i) {
			continue
		}
		// "Add milk to list.txt" must not replace the file, though to add is also to create.
		suspect := f.left.has(i) || f.takesPath && !f.hasTerm(w)
		if suspect && slices.ContainsFunc(f.features, func(own *feature) bool { return own.verb && w.opposes(&own.meaning) }) {
			f.opposed = true
		} else if f.left.has(i) && !w.isNoun() && !f.hints.has(i) {
			f.score -= min(strayVerbScore, f.score/4)
		}
	}
}

// hasTerm reports whether the capability has the very word, and not only a synonym.
func (c *capability) hasTerm(w *word) bool {
	return slices.ContainsFunc(c.features, func(own *feature) bool { return own.key == w.key })
}

// negative are the verbs that end or take away, which no other word implies.
const negative = toStop | toRemove | toCancel | toDisable | toPause | toLower | toMute | toBlock | toClear | toShow

func (f *fit) makesSomething() bool {
	return f.generic && !f.does(toStart|toEnable|toPlay) || f.does(toAdd|toCreate|toBook|toBuy) && !f.does(toShow|toOpen)
}

// isIndefinite reports whether the clause speaks of a new thing: "an alarm", "some coffee".
func (f *fit) isIndefinite() bool {
	return slices.Contains([]string{"a", "an", "some", "another"}, f.s.at(f.s.after(f.clause.head)).text) ||
		f.verbs&^f.s.at(f.clause.head).parts != 0
}

// isFullyNamed reports whether the clause has every word of the name, or the capability's whole object.
func (f *fit) isFullyNamed() bool {
	named, described := true, true
	for i, own := range f.features {
		if !own.verb && !f.matched.has(i) {
			named = named && own.weight != inName
			described = described && (own.weight < inSummary || own.weight == inName && !own.isVerb())
		}
	}
	return f.nouns != 0 && (named || described)
}

// excuses reports whether a word that the capability lacks changes nothing about the request.
func (f *fit) excuses(i int) bool {
	w := f.s.words[i]
	if w.class == 0 && w.tags == 0 && w.text != "on" && f.clause.mood != question {
		return f.describesObject(i)
	}
	number := f.has((*parameter).isNumeric)
	switch {
	case w.is(auxiliary | subject):
		return f.clause.loose || i < f.clause.head || f.clause.mood == question
	case w.is(wh):
		return i == f.clause.head
	case f.clause.mood == question && slices.Contains([]string{"say", "contain", "hold"}, w.text):
		return true
	case w.means(aContent) && f.does(toShow) && f.hasPath():
		return true // "the contents of plan.md"
	case w.is(vague):
		return w.text == "everything" && f.does(toShow) || w.text != "something" && f.listedWords().has(i-1)
	case w.text == "on" && f.listedWords().has(i+1):
		return true // "put the fan on low"
	case w.is(particle) && (w.text == "up" || w.text == "out" || w.text == "back") && f.acts && f.verbs&span(0, i) != 0 && !f.does(toLower|toStop):
		return w.text != "back" || f.s.at(i+1).is(empty) || i+1 == len(f.s.words) // "lock up", but not "lock the back door"
	case w.means(toAdjust|toLower) && !w.is(subject):
		return number && f.setsTarget() // "up to 21"
	case w.means(enacting):
		starts := w.means(toStart) && !w.means(toCreate)
		return number && starts || f.acts && i == f.clause.head && (f.verbs|f.nouns)&^span(0, i+1) != 0 && f.namesActivity()
	}
	return f.describesObject(i)
}

// describesObject reports whether word i only says more of the thing that is acted on.
func (f *fit) describesObject(i int) bool {
	w := f.s.words[i]
	if w.isVerb() || w.class != 0 || !w.isPlain() {
		return false
	}
	// "The caddy web server": a listed value has said which one.
	if f.listed && f.listedWords().has(i-1) && (f.nouns | f.hints).has(i+1) && f.s.at(i+1).class == 0 {
		return true
	}
	// A hint may be what an activity is done to, as in "mow the lawn", or the kind of a listed thing.
	return f.isActedOn(w) || f.hints.has(i) && f.listed && (f.object || f.concerns(aProgram))
}

func (f *fit) isActedOn(w *word) bool {
	head := f.s.at(f.clause.head)
	return !f.lacksValue() && (f.verbs | f.nouns).has(f.clause.head) &&
		slices.ContainsFunc(w.senses, func(s sense) bool { return s.verb && s.noun && head.isSynonymIn(s.name) })
}

// namesActivity reports whether the action is named by a noun: "start a restart of caddy".
func (f *fit) namesActivity() bool {
	for _, i := range (f.verbs | f.nouns).positions() {
		if w := f.s.words[i]; i > f.clause.head && w.isVerb() && !w.is(particle) {
			return true
		}
	}
	return f.generic && !f.does(toEnable) && !f.has((*parameter).isNumeric)
}

// setsTarget reports whether a number follows "to", and so is a level and not a step.
func (f *fit) setsTarget() bool {
	for i, arguments := range f.arguments {
		if len(arguments) > 0 && f.parameters[i].isNumeric() && arguments[0].words != 0 {
			before := f.s.at(arguments[0].words.first() - 1).text
			return before == "to" || before == "at"
		}
	}
	return false
}

// isClear reports whether the clause asks for this capability and says nothing else. It may still lack a value.
func (f *fit) isClear() bool {
	return f.acts && !f.opposed && f.left == 0 && f.problem == "" && (f.hasObject() || f.lacksValue())
}

// hasObject reports whether the clause says what the capability is to act on.
func (f *fit) hasObject() bool {
	if f.takesPath && f.concerns(aFile|aFolder) {
		return f.hasPath() || f.namesFile()
	}
	if f.object || f.hasPath() {
		return !f.does(toRemove|toClear) || f.namesWhatItRemoves()
	}
	exact := f.hasExactVerb()
	if f.listed { // "delete the photos" is not "prune the snapshots of the photos"
		return !f.does(toRemove) || f.listsItsObject() || exact && f.s.words[f.verbs.first()].means(toTidy)
	}
	if f.has((*parameter).isNumeric) {
		return f.verbs != 0 && !f.s.words[f.verbs.first()].is(lightVerb|particle) || f.has(func(p *parameter) bool { return p.unit == "degree" })
	}
	if f.verbs == 0 {
		return false
	}
	if !f.has(func(p *parameter) bool { return p.values == nil }) {
		return !slices.ContainsFunc(f.features, func(own *feature) bool { return own.object })
	}
	// Free text is an object only of a verb that means one thing: "play", not "add".
	verb := f.s.words[f.verbs.first()]
	return !verb.is(lightVerb) && !f.does(toAdd|toRemove|toCreate|toFind|toShow|toSend) &&
		(exact || f.hints != 0 || f.takesName() || f.does(toPlay) && !verb.is(particle))
}

// namesWhatItRemoves tells "delete the temporary files" and "prune the images" from
// "delete my files" and "delete the images", which ask for more than the capability removes.
func (f *fit) namesWhatItRemoves() bool {
	tidies := f.verbs != 0 && f.s.words[f.verbs.first()].means(toTidy)
	for i, own := range f.features {
		if own.weight >= inSummary && own.means(aLeftover) && !f.matched.has(i) && (!tidies || f.concerns(aFile)) {
			return false
		}
	}
	return true
}

// takesName reports whether the free text is one bare word: "bounce nginx".
func (f *fit) takesName() bool {
	return f.does(toRestart|toStop|toStart) && (f.clause.words&^f.verbs&^f.s.with(f.clause.words, empty&^determiner)).count() == 1
}

// listsItsObject reports whether a parameter with listed values is named for what the capability acts on.
func (f *fit) listsItsObject() bool {
	return f.has(func(p *parameter) bool {
		return p.values != nil && slices.ContainsFunc(p.names, func(name meaning) bool {
			return name.means(aName|anItem) ||
				slices.ContainsFunc(f.features, func(own *feature) bool { return own.object && name.likeness(&own.meaning) >= synonymous })
		})
	})
}
