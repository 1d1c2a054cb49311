package match

import (
	"math/bits"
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
	// outright is set if the clause has the capability's name itself.
	outright bool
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

// free are the words of the clause that nothing has accounted for.
func (f *fit) free() mask { return f.clause.words &^ f.used }

// matchFeatures pairs each word with the capability's likest verb and likest noun.
func (f *fit) matchFeatures(rarity *[maxWords]int) {
	var credited [maxWords]int // for each feature
	listed, features := f.listedWords(), f.features[:min(len(f.features), maxWords)]
	for rest := f.clause.words; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(uint64(rest))
		w := f.s.words[i]
		key, filter := w.key, w.filter
		if key == 0 {
			continue
		}
		var near mask
		for at, own := range features {
			if own.key == key || own.filter&filter != 0 {
				near |= 1 << (at & 63)
			}
		}
		if near == 0 {
			continue
		}
		numbered := w.isNumber() && w.number.unit == "" && f.nouns.has(i-1) // "lamp 2"
		if w.senses == nil && !w.isPlain() && !numbered {
			continue
		}
		total := 0
		for _, verb := range []bool{true, false} {
			at, likeness := f.likest(w, near, verb)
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
		if listed>>i&1 == 0 {
			f.score += total
		}
	}
}

// likest returns the verb, or the other feature, that is most like a word, of those that are near it.
func (f *fit) likest(w *word, near mask, verb bool) (at, likeness int) {
	at, best := -1, 0
	for ; near != 0; near &= near - 1 {
		i := bits.TrailingZeros64(uint64(near))
		if feature := f.features[i]; feature.verb == verb {
			l := w.likeness(&feature.meaning)
			if l >= synonymous {
				f.matched |= 1 << i
			}
			score := l * feature.weight
			if feature.light {
				score /= 2
			}
			if score > best {
				at, likeness, best = i, l, score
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
	for i, p := range f.parameters {
		if len(f.arguments[i]) > 0 && p.Type == card.PathValue {
			return true
		}
	}
	return false
}

// isValue reports whether word i is part of a value.
func (f *fit) isValue(i int) bool {
	for _, list := range f.arguments {
		for j := range list {
			if list[j].words.has(i) {
				return true
			}
		}
	}
	return false
}

func (f *fit) total() {
	named, complete := f.object || f.listed || f.hasPath(), f.isClear() && !f.lacksValue()
	if !named && !complete && (f.hints&^f.s.at(f.clause.head).parts == 0 ||
		f.lacksValue()) { // a verb alone says little, and any words can be free text
		f.score = f.score * 2 / 5
	}
	// "No alarm tomorrow", "I won't need it".
	if f.clause.mood == statement && f.does(toRemove|toCancel|toStop|toDisable|toMute) && slices.ContainsFunc(f.s.words, isNegative) {
		f.score += f.score / 2
	}
	head, shows := f.s.at(f.clause.head), f.ReadOnly || f.does(toShow|toFind)
	if f.clause.mood == question && head.is(wh) && !shows || f.ReadOnly && f.clause.mood == order && !f.acts {
		f.score = f.score * 3 / 5
	}
	if (f.acts || f.verbs != 0) && named && f.used&^f.s.at(f.clause.head).parts != 0 {
		f.score += pairScore
	} else if (f.verbs != 0 || f.object) && f.hints&^(f.verbs|f.nouns) != 0 {
		f.score += pairScore / 3
	}
	for i, feature := range f.features {
		if feature.weight == inName && !feature.light && f.matched>>i&1 == 0 {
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
	for rest := f.nouns; rest != 0; rest &= rest - 1 {
		i := rest.first()
		if f.s.words[i].means(aFile|aFolder) && (i != f.clause.head || f.clause.mood != order) || !f.concerns(aFile|aFolder) {
			return true
		}
	}
	return false
}

func (f *fit) lacksValue() bool { return f.firstMissing() != nil }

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
