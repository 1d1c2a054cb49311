package match

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// Mentions is what a sentence names, whatever it does with it.
type Mentions struct {
	// Capabilities are alternatives that fit equally well. A listed value alone names none.
	Capabilities []string
	// Values are the listed values that it names, of those capabilities if there are any.
	Values []card.Param
	// Verb is an activity that it names and no capability has.
	Verb string
	// Used marks the words of the message that these account for.
	Used []bool
}

// Mentions finds the capabilities and listed values in a message, in any verb
// form. It leaves out the words for which skip, if it is not nil, is true.
func (x *Index) Mentions(m *english.Message, skip []bool, c Context) Mentions {
	found := Mentions{Used: make([]bool, len(m.Words))}
	if len(x.signatures) == 0 {
		return found
	}
	x.build()
	s := x.read(m, true)
	words, verbs := x.mentionable(s, skip)
	fits := x.bestMentioned(s, words, verbs, &c)
	var used mask
	for _, f := range fits {
		if verbs&^f.used == 0 && f.isNamed() {
			found.Capabilities, used = append(found.Capabilities, f.Name), used|f.used
		}
	}
	for _, f := range fits {
		chosen := slices.Contains(found.Capabilities, f.Name)
		if !chosen && (!f.listed || f.listedWords()&used != 0 && found.Capabilities != nil) {
			continue
		}
		for p, arguments := range f.arguments {
			for _, a := range arguments {
				param := card.Param{Name: f.parameters[p].Name, Value: a.text}
				if f.parameters[p].values != nil && !slices.Contains(found.Values, param) {
					found.Values, used = append(found.Values, param), used|a.words
				}
			}
		}
	}
	if verbs &^= used; verbs != 0 && found.Capabilities == nil {
		verb := s.words[verbs.first()].parts
		found.Verb, used = s.spell(verb), used|verb
	}
	for _, i := range used.positions() {
		for token := s.words[i].firstToken; token <= s.words[i].lastToken; token++ {
			found.Used[token] = true
		}
	}
	return found
}

// mentionable returns the words that may name something, and those of them that can only be verbs.
func (x *Index) mentionable(s *sentence, skip []bool) (words, verbs mask) {
	for i := range s.words {
		w := s.words[i]
		// "Show me" and "tell me" are how a question is put.
		asks := w.means(toShow|toMessage|toFind) && !x.isInflected(w) && (i == 0 || s.at(i-1).is(courtesy|asking)) || w.is(wh)
		if skip != nil && skip[w.firstToken] || asks || w.parts == 0 {
			continue
		}
		words |= w.parts
		if w.isSpecificVerb() && !w.isNoun() && !w.is(particle|outcome|speech) {
			verbs |= w.parts
		}
	}
	return words, verbs
}

// bestMentioned returns the fits that account for the most words.
func (x *Index) bestMentioned(s *sentence, words, verbs mask, c *Context) (best []*fit) {
	shortlist, rarity := x.shortlist(s, words, c)
	for _, i := range words.positions() {
		if named := x.named(s.words[i].typed); c.allows(named) && !isLetters(s.words[i].text) {
			f := newFit(named, s, clause{words: words, head: -1, mood: question})
			f.bindListed(words, false)
			f.nouns, f.object, f.used = s.words[i].parts, true, f.used|s.words[i].parts|verbs
			return []*fit{f}
		}
	}
	most := 1
	for _, capability := range shortlist {
		f := newFit(capability, s, clause{words: words, head: -1, mood: question})
		f.bindListed(words, false)
		f.matchFeatures(rarity)
		f.used = f.verbs | f.nouns | f.listedWords()
		if f.verbs != 0 {
			f.used |= s.with(words, lightVerb)
		}
		count := 2 * (f.used &^ s.with(words, lightVerb)).count()
		if f.verbs != 0 && f.takesPath && slices.ContainsFunc(s.words, func(w *word) bool { return w.path }) {
			count++
		}
		if count > most {
			most, best = count, best[:0]
		}
		if count == most {
			best = append(best, f)
		}
	}
	// A verb as it was typed beats its synonyms: "stopped" is not "disabled" where both exist.
	if exact := slices.DeleteFunc(slices.Clone(best), func(f *fit) bool { return !f.hasExactVerb() }); len(exact) > 0 && verbs != 0 &&
		(exact[0].listed || exact[0].object) {
		return exact
	}
	return best
}

func (f *fit) hasExactVerb() bool {
	for _, i := range f.verbs.positions() {
		if f.hasTerm(f.s.words[i]) {
			return true
		}
	}
	return false
}

// isNamed reports whether the words name the capability, and not only one of its values or a bare "up" or "on".
func (f *fit) isNamed() bool {
	return f.verbs&^f.s.with(f.verbs, particle|lightVerb) != 0 || f.nouns != 0 && f.object ||
		f.acts && f.listed && (f.verbs == 0 || f.generic || f.s.with(f.clause.words, lightVerb) != 0)
}
