package match

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// fit is how well one capability accounts for one clause.
type fit struct {
	*capability
	s      *sentence
	clause clause
	score  int
	// used are the words that it accounts for, and left the others that say something.
	used, left mask
	// verbs and nouns are the words that are synonyms of its own; hints only suggest it.
	verbs, nouns, hints mask
	// matched marks the features that the clause names.
	matched mask
	// arguments holds the values of each parameter. Several make several calls.
	arguments [][]argument
	// acts is set if the clause asks for what the capability does; object, if it names what it does it to.
	acts, object bool
	opposed      bool
	// listed is set if the clause names a listed value that is a thing.
	listed bool
	// problem says what is wrong with a value.
	problem  string
	schedule schedule
}

// argument is one value of a parameter. It has no words if it came from the focus.
type argument struct {
	text  string
	words mask
}

// What a fit scores, besides the likeness of its words.
const (
	valueScore      = 95
	completionScore = 25
	pairScore       = 45 // for both the verb and the object
	// These are taken off.
	opposedScore   = 70
	strayVerbScore = 22
	unnamedScore   = 9 // for each word of the name that the clause lacks
)

func newFit(c *capability, s *sentence, cl clause) *fit {
	return &fit{capability: c, s: s, clause: cl, arguments: make([][]argument, len(c.parameters))}
}

// free are the words of the clause that nothing has accounted for.
func (f *fit) free() mask { return f.clause.words &^ f.used }

// matchFeatures pairs each word with the capability's likest verb and likest noun.
func (f *fit) matchFeatures(rarity *[maxWords]int) {
	var credited [maxWords]int // for each feature
	for _, i := range f.clause.words.positions() {
		w := f.s.words[i]
		if w.key == 0 || !w.isPlain() && w.senses == nil {
			continue
		}
		total := 0
		for _, verb := range []bool{true, false} {
			at, likeness := f.likest(w, verb)
			if at < 0 {
				continue
			}
			if before := f.s.at(i - 1).text; verb && likeness < identical && !f.features[at].isNoun() && (before == "my" || before == "the") {
				likeness = related // a noun that is also a synonym of the verb
			}
			f.note(i, at, likeness)
			score := likeness * f.features[at].weight * rarity[i] / 10000 * f.suitability(i, f.features[at], likeness) / 100
			// A second word for the same feature adds little.
			gain := max(score-credited[at], 0) + min(score, credited[at])/4
			credited[at] = max(credited[at], score)
			total = max(total, gain) + min(total, gain)*2/3
		}
		if !f.listedWords().has(i) {
			f.score += total
		}
	}
}

func (f *fit) likest(w *word, verb bool) (at, likeness int) {
	at, best := -1, 0
	for i := range f.features[:min(len(f.features), maxWords)] {
		if feature := f.features[i]; feature.verb == verb && (feature.key == w.key || feature.filter&w.filter != 0) {
			l := w.likeness(&feature.meaning)
			if l >= synonymous {
				f.matched |= 1 << i
			}
			if l*feature.weight > best {
				at, likeness, best = i, l, l*feature.weight
			}
		}
	}
	return at, likeness
}

// note records that word i is like a feature.
func (f *fit) note(i, at, likeness int) {
	w, feature := f.s.words[i], f.features[at]
	switch {
	case likeness < synonymous:
		if likeness == hinted && feature.weight >= inSummary && !feature.light {
			f.hints |= w.parts
		}
		return
	case feature.verb:
		if !feature.light || !w.is(lightVerb) || likeness == identical && feature.means(enacting) {
			f.verbs |= w.parts
			f.acts = f.acts || !feature.light || f.generic && feature.means(enacting)
		}
		f.object = f.object || feature.isNoun() && w.isNoun()
	case feature.isVerb() && !feature.isNoun() && likeness < identical: // the "new" of "a new issue"
		return
	case feature.weight >= inParameter:
		f.nouns |= w.parts
		f.object = f.object || feature.object || feature.weight == inParameter || !f.does(toRemove) || len(f.openTexts()) > 0 || f.clause.head < 0
	}
	f.used |= w.parts
}

// suitability discounts, in per cent, a verb that fits anything and a word in the wrong part of speech.
func (f *fit) suitability(i int, feature *feature, likeness int) int {
	w, before := f.s.words[i], f.s.at(i-1)
	switch {
	case feature.light || w.is(lightVerb):
		return 40
	case feature.verb && before.is(determiner) && !feature.isNoun() && !f.s.at(f.clause.head).is(lightVerb):
		return 45
	case feature.verb && i > f.clause.head && f.clause.mood == order && !w.is(particle) && !feature.isNoun() && !f.s.at(i+1).is(determiner) &&
		f.s.at(f.clause.head).isVerb():
		return 55
	case feature.verb && !feature.isNoun():
		return 80
	case !feature.verb && i == f.clause.head && w.isVerb() && f.s.at(f.s.after(i)).is(determiner) && likeness < identical && !feature.isVerb():
		return 45
	}
	return 100
}

func (f *fit) listedWords() (words mask) {
	for i, arguments := range f.arguments {
		for _, a := range arguments {
			if f.parameters[i].values != nil {
				words |= a.words
			}
		}
	}
	return words
}

// has reports whether any parameter of which is is true has a value.
func (f *fit) has(is func(*parameter) bool) bool {
	for i := range f.parameters {
		if len(f.arguments[i]) > 0 && is(f.parameters[i]) {
			return true
		}
	}
	return false
}

func (f *fit) hasPath() bool {
	return f.has(func(p *parameter) bool { return p.Type == card.PathValue })
}

// judge decides, once the values are bound, whether the clause asks for the capability's action.
func (f *fit) judge() {
	head := f.s.at(f.clause.head)
	number := f.has((*parameter).isNumeric)
	// "Do caddy" says nothing, but "set it to eco" and "set the dinner scene" do.
	set := number || f.listed && (f.object || f.prepositionBefore(f.listedWords().first()) == "to")
	if !f.acts && f.generic && (set || f.isFullyNamed() || head.isVerb() && f.nouns.has(f.clause.head) && f.lacksValue()) {
		f.acts = set || f.nouns.has(f.clause.head) && head.isVerb() || head.is(lightVerb|wishing) || f.verbs != 0 || f.clause.polite || f.lacksValue()
	}
	// An amount or a setting implies the verb: "give the cat two portions", "set the alarm to away".
	f.acts = f.acts || f.object && !f.does(negative) && (number || f.listed && f.prepositionBefore(f.listedWords().first()) == "to" && head.means(toSet))
	// "Open my calendar" and "I need the list" ask to see a thing, and "keep it shut" for no change.
	if (head.is(wishing) || head.means(toShow)) && !set && f.makesSomething() && !f.isIndefinite() || head.text == "keep" && !number {
		f.acts = false
	}
	f.left = f.free() &^ f.s.with(f.clause.words, empty|lightVerb|dictation)
	for _, i := range f.free().positions() {
		switch w := f.s.words[i]; {
		case f.left.has(i) && w.parts != 0 && f.excuses(i):
			f.left &^= w.parts
		case (w.text == "all" || w.text == "every") && f.does(toRemove) && (f.concerns(aLeftover) || f.hasPath()):
			f.left |= w.parts // all of them is more than the old ones
		}
	}
	for _, i := range f.clause.words.positions() {
		w := f.s.words[i]
		if !w.isSpecificVerb() || f.listedWords().has(i) || f.isText(i) {
			continue
		}
		// "Add milk to list.txt" must not replace the file, though to add is also to create.
		suspect := f.left.has(i) || f.takesPath && !slices.ContainsFunc(f.features, func(own *feature) bool { return own.key == w.key })
		if suspect && slices.ContainsFunc(f.features, func(own *feature) bool { return own.verb && w.opposes(&own.meaning) }) {
			f.opposed = true
		} else if f.left.has(i) && !w.isNoun() && !f.hints.has(i) {
			f.score -= min(strayVerbScore, f.score/4)
		}
	}
	f.total()
}

// negative are the verbs that end or take away, which no other word implies.
const negative = toStop | toRemove | toCancel | toDisable | toPause | toLower | toMute | toBlock | toClear | toShow

func (f *fit) makesSomething() bool {
	return f.generic && !f.does(toStart|toEnable|toPlay) || f.does(toAdd|toCreate|toBook|toBuy) && !f.does(toShow|toOpen)
}

// isIndefinite reports whether the clause speaks of a new thing: "an alarm", "some coffee".
func (f *fit) isIndefinite() bool {
	return slices.Contains([]string{"a", "an", "some", "another"}, f.s.at(f.s.after(f.clause.head)).text) || f.verbs&^f.s.at(f.clause.head).parts != 0
}

// isText reports whether word i is part of a value of free text.
func (f *fit) isText(i int) bool {
	return slices.ContainsFunc(f.arguments, func(list []argument) bool {
		return slices.ContainsFunc(list, func(a argument) bool { return a.words.has(i) })
	})
}

// isFullyNamed reports whether the clause has every word of the name, or the capability's whole object.
func (f *fit) isFullyNamed() bool {
	named, described := true, true
	for i, feature := range f.features {
		if !feature.verb && !f.matched.has(i) {
			named, described = named && feature.weight != inName, described && (feature.weight < inSummary || feature.weight == inName && !feature.isVerb())
		}
	}
	return f.nouns != 0 && (named || described)
}

// excuses reports whether a word that the capability lacks changes nothing about the request.
func (f *fit) excuses(i int) bool {
	w := f.s.words[i]
	number := f.has((*parameter).isNumeric)
	switch {
	case w.is(auxiliary | subject):
		return f.clause.loose || i < f.clause.head || f.clause.mood == question
	case w.is(wh):
		return i == f.clause.head
	case f.clause.mood == question && slices.Contains([]string{"say", "contain", "hold"}, w.text):
		return true
	case w.is(vague):
		return w.text == "everything" && f.does(toShow) || w.text != "something" && f.listedWords().has(i-1)
	case w.text == "on" && f.listedWords().has(i+1):
		return true // "put the fan on low"
	case w.is(particle) && w.text != "on" && w.text != "off" && w.text != "down" && w.text != "away" && f.verbs&span(0, i) != 0 && f.acts &&
		!f.does(toLower|toStop) && (w.text != "back" || f.s.at(i+1).is(particle|preposition|empty) || i+1 == len(f.s.words)):
		return true // "lock up"
	case w.text == "back" && f.s.at(i+1).is(particle|preposition):
		return true // "turn it back on"
	case w.means(toAdjust|toLower) && !w.is(subject):
		return number && f.setsTarget() // "up to 21"
	case w.means(enacting):
		return number && w.means(toStart) && !w.means(toCreate) || f.acts && i == f.clause.head && (f.verbs|f.nouns)&^span(0, i+1) != 0 && f.namesActivity()
	}
	if w.isVerb() && !w.isNoun() || w.class != 0 || !w.isPlain() {
		return false
	}
	// "The caddy web server": a listed value has said which one.
	listed := f.listedWords()
	if f.listed && listed.has(i-1) && !w.isVerb() && (f.nouns | f.hints).has(i+1) && f.s.at(i+1).class == 0 {
		return true
	}
	if !f.hints.has(i) && !f.isActedOn(w) || w.isVerb() {
		return false
	}
	// A hint may be what an activity is done to, as in "mow the lawn", or the kind of a listed thing.
	return f.listed && (f.object || f.concerns(aProgram)) || f.isActedOn(w)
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

func (f *fit) total() {
	named, complete := f.object || f.listed || f.hasPath(), f.isClear() && !f.lacksValue()
	if !named && !complete && (f.hints&^f.s.at(f.clause.head).parts == 0 || f.lacksValue()) { // a verb alone says little, and any words can be free text
		f.score = f.score * 2 / 5
	}
	// "No alarm tomorrow", "I won't need it".
	if f.clause.mood == statement && f.does(toRemove|toCancel|toStop|toDisable|toMute) && slices.ContainsFunc(f.s.words, isNegative) {
		f.score += f.score / 2
	}
	head, shows := f.s.at(f.clause.head), f.ReadOnly || f.does(toShow|toFind)
	if f.clause.mood == question && head.is(wh) && !shows || f.ReadOnly && f.clause.mood == order && !f.acts && !f.hints.has(f.clause.head) {
		f.score = f.score * 3 / 5
	}
	if (f.acts || f.verbs != 0) && named && f.used&^f.s.at(f.clause.head).parts != 0 {
		f.score += pairScore
	} else if (f.verbs != 0 || f.object) && f.hints&^(f.verbs|f.nouns) != 0 {
		f.score += pairScore / 3
	}
	for i, feature := range f.features {
		if feature.weight == inName && !feature.light && !f.matched.has(i) {
			f.score -= min(unnamedScore, f.score/8)
		}
	}
	if complete {
		f.score += completionScore
	}
	if f.opposed {
		f.score = max(f.score-opposedScore, f.score/3)
	}
	// The file capabilities have the commonest verbs, and are meant only if a file is.
	if f.takesPath && !f.hasPath() && !f.namesFile() {
		f.score /= 4
	}
}

func isNegative(w *word) bool { return w.is(negation) || w.text == "wont" }

func (f *fit) namesFile() bool {
	for _, i := range f.nouns.positions() {
		if f.s.words[i].means(aFile|aFolder) || !f.concerns(aFile|aFolder) {
			return true
		}
	}
	return false
}

func (f *fit) lacksValue() bool {
	for i := range f.parameters {
		if f.parameters[i].Required && len(f.arguments[i]) == 0 {
			return true
		}
	}
	return false
}

// isClear reports whether the clause asks for this capability and says nothing else. It may still lack a value.
func (f *fit) isClear() bool {
	return f.acts && !f.opposed && f.left == 0 && f.problem == "" && (f.hasObject() || f.lacksValue())
}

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
	// Free text is an object only of a verb that means one thing: "play", not "add".
	text := f.has(func(p *parameter) bool { return p.values == nil })
	return f.verbs != 0 && (text && !f.does(toAdd|toRemove|toCreate|toFind|toShow|toSend) && (exact || f.hints != 0 || f.takesName() || f.does(toPlay) && !f.s.words[f.verbs.first()].is(particle)) ||
		!slices.ContainsFunc(f.features, func(own *feature) bool { return own.object }))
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
	return f.does(toRestart|toStop|toStart) && f.clause.words&^f.verbs&^f.s.with(f.clause.words, empty&^determiner) != 0 &&
		(f.clause.words&^f.verbs&^f.s.with(f.clause.words, empty&^determiner)).count() == 1
}

// listsItsObject reports whether a parameter with listed values is named for what the capability acts on.
func (f *fit) listsItsObject() bool {
	return f.has(func(p *parameter) bool {
		return p.values != nil && slices.ContainsFunc(p.names, func(name meaning) bool {
			return name.means(aName|anItem) || slices.ContainsFunc(f.features, func(own *feature) bool { return own.object && name.likeness(&own.meaning) >= synonymous })
		})
	})
}

// calls returns one call for each value that the clause lists, or nil if the lists do not pair up.
func (f *fit) calls() []card.Call {
	n := 1
	for _, arguments := range f.arguments {
		if len(arguments) > 1 && n > 1 && len(arguments) != n {
			return nil
		}
		n = max(n, len(arguments))
	}
	calls := make([]card.Call, n)
	for i := range calls {
		calls[i].Capability = f.Name
		for j, arguments := range f.arguments {
			if len(arguments) > 0 {
				calls[i].Params = append(calls[i].Params, card.Param{Name: f.parameters[j].Name, Value: arguments[i%len(arguments)].text})
			}
		}
	}
	return calls
}
