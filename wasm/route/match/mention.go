package match

import (
	"slices"
	"strings"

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
	s := x.message(m)
	words, verbs := x.mentionable(s, skip)
	fits := x.mentioned(s, words, &c)
	named, used := bestNamed(fits, verbs), mask(0)
	for _, f := range named {
		found.Capabilities, used = append(found.Capabilities, f.Name), used|f.used
	}
	if named != nil {
		fits = named
	} else if verbs != 0 {
		used = s.words[verbs.first()].parts
		found.Verb = s.spell(used)
	}
	for _, f := range fits {
		for p, arguments := range f.arguments {
			for _, a := range arguments {
				param := card.Param{Name: f.parameters[p].Name, Value: a.text}
				if (f.listed || named != nil) && !slices.Contains(found.Values, param) && (named != nil || a.words&verbs == 0) {
					found.Values, used = append(found.Values, param), used|a.words
				}
			}
		}
	}
	for rest := used; rest != 0; rest &= rest - 1 {
		i := rest.first()
		for token := s.words[i].firstToken; token <= s.words[i].lastToken; token++ {
			found.Used[token] = true
		}
	}
	return found
}

// mentionable returns the words that may name something, and those of them that are used as verbs.
func (x *Index) mentionable(s *sentence, skip []bool) (words, verbs mask) {
	for i, w := range s.words {
		if w.parts == 0 {
			continue
		}
		before := s.at(i - 1)
		// "Show me" and "tell me" are how a question is put.
		asks := w.tags&(toShow|toMessage|toFind) != 0 && (i == 0 || before.is(courtesy|asking)) && !x.isInflected(w) || w.class&wh != 0
		if skip != nil && skip[w.firstToken] && skip[s.at(s.after(i)-1).lastToken] || asks {
			continue
		}
		words |= w.parts
		if !w.isSpecificVerb() || w.is(particle|outcome|speech) || before.is(determiner) {
			continue
		}
		next := s.at(s.after(i))
		transitive := next.path || next.is(determiner|pronoun|vague) || next.text == "anyone" || before.text == "to" ||
			x.isInflected(w) && !isGerund(w)
		nominal := s.at(i-2).is(determiner) && !x.isInflected(w) // "the sauna request"
		if transitive && (w.means(anyActivity) || !nominal) || !w.isNoun() && !nominal {
			verbs |= w.parts
		}
	}
	return words, verbs
}

// mentioned fits the words to the capabilities that share any, or to the one that is named outright.
func (x *Index) mentioned(s *sentence, words mask, c *Context) (fits []*fit) {
	about := clause{words: words, head: -1, mood: question}
	for rest := words; rest != 0; rest &= rest - 1 {
		i := rest.first()
		if w := s.words[i]; !isWord(w.typed) && strings.ContainsAny(w.typed, "_.-") && c.allows(x.named(w.typed)) {
			f := newFit(x.named(w.typed), s, about)
			f.bindListed(words, false)
			f.nouns, f.object, f.used, f.outright = w.parts, true, f.used|w.parts, true
			return []*fit{f}
		}
	}
	shortlist, rarity := x.shortlist(s, words, c)
	for _, capability := range shortlist {
		f := newFit(capability, s, about)
		f.bindListed(words, false)
		f.matchFeatures(rarity)
		f.used = f.verbs | f.nouns | f.listedWords()
		fits = append(fits, f)
	}
	return fits
}

// bestNamed returns the fits that have the sentence's verbs and its object, and account for the most words.
func bestNamed(fits []*fit, verbs mask) (best []*fit) {
	var values, objects mask
	for _, f := range fits {
		if f.listed {
			values |= f.listedWords()
		}
		if f.object {
			objects |= f.nouns
		}
	}
	most := 0
	for _, f := range fits {
		// A file may have any name, so only "delete containers" is not about files.
		elsewhere := !f.listed && f.nouns&^verbs == 0 && (values&^f.used != 0 && !f.takesPath || objects&^f.used&^values != 0)
		if verbs&^f.used != 0 && !f.outright || elsewhere || !f.isNamed() {
			continue
		}
		count := 2 * (f.used &^ f.s.with(f.used, lightVerb)).count()
		if f.takesPath && f.verbs != 0 && slices.ContainsFunc(f.s.words, func(w *word) bool { return w.path }) {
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
	if verbs != 0 && slices.ContainsFunc(best, (*fit).hasExactVerb) {
		return slices.DeleteFunc(best, func(f *fit) bool { return !f.hasExactVerb() && (!f.takesPath || values|objects != 0) })
	}
	return best
}

func (f *fit) hasExactVerb() bool {
	for rest := f.verbs; rest != 0; rest &= rest - 1 {
		i := rest.first()
		if f.hasTerm(f.s.words[i]) {
			return true
		}
	}
	return false
}

// isNamed reports whether the words name the capability, and not only one of its values or a bare "up" or "on".
func (f *fit) isNamed() bool {
	return f.verbs&^f.s.with(f.verbs, particle|lightVerb) != 0 || f.nouns != 0 && f.object ||
		f.acts && f.listed && (f.verbs == 0 || f.s.with(f.verbs, particle) != 0 && f.s.with(f.clause.words, lightVerb) != 0)
}
