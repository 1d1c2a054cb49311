package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// bind gives parameter p a value.
func (f *fit) bind(p int, text string, words mask) {
	f.used |= words
	list := f.arguments[p]
	if n := len(list); n > 0 && !f.isListed(list[n-1].words, words) && !f.isListed(words, list[0].words) {
		if list[n-1].text != text {
			f.used &^= words // two values with no "and" between them leave a doubt
		}
		return
	}
	// The values stay in the order of the words, by which two lists pair up.
	list = append(list, argument{text, words})
	for i := len(list) - 1; i > 0 && list[i-1].words > words; i-- {
		list[i], list[i-1] = list[i-1], list[i]
	}
	f.arguments[p] = list
}

// isListed reports whether "and" or a comma stands between two values.
func (f *fit) isListed(a, b mask) bool {
	if a == 0 || b == 0 || a.end() > b.first() {
		return false
	}
	for i := a.end(); i <= b.first(); i++ {
		if f.s.words[i].is(joiner) || f.s.words[i].gap != english.NoGap {
			return true
		}
	}
	return false
}

// bindListed finds the listed values that the words name: spelled out first, then by a synonym or a part.
func (f *fit) bindListed(words mask, things bool) {
	if !f.hasValues {
		return
	}
	for _, find := range []func(*parameter, int) (*value, mask){f.spelledValue, f.describedValue} {
		for _, p := range f.order {
			parameter := f.parameters[p]
			if parameter.values == nil || len(f.arguments[p]) > 0 && (things || !f.clause.hasList(f.s)) {
				continue
			}
			for rest := words; rest != 0; rest &= rest - 1 {
				i := rest.first()
				if f.used.has(i) {
					continue
				}
				v, found := find(parameter, i)
				if v == nil || things && v.isAction() || !f.suits(p, i) {
					continue
				}
				f.bind(p, v.text, found)
				action := v.isAction() || v.isVerb() && i == f.clause.head
				f.acts, f.listed = f.acts || action, f.listed || !action
				if f.score += valueScore; action {
					f.score -= valueScore / 3
				}
			}
		}
	}
}

func (c *clause) hasList(s *sentence) bool { return s.with(c.words&^span(0, c.head), joiner) != 0 }

// suits keeps a value after "to" from a parameter named "from", and the reverse.
func (f *fit) suits(p, i int) bool {
	switch f.prepositionBefore(i) {
	case "to", "into", "onto":
		return !f.parameters[p].isSource()
	case "from":
		return !f.parameters[p].isDestination()
	}
	return true
}

func (p *parameter) isSource() bool      { return p.Name == "from" || p.isNamed(aSource) }
func (p *parameter) isDestination() bool { return p.Name == "to" || p.isNamed(aDestination) }

func (f *fit) prepositionBefore(i int) string {
	for i--; f.s.at(i).is(determiner) || f.s.at(i).means(aFile|aFolder); {
		i--
	}
	if f.s.at(i).is(preposition) {
		return f.s.words[i].text
	}
	return ""
}

// spelledValue returns the longest value whose words start at word i.
func (f *fit) spelledValue(p *parameter, i int) (found *value, words mask) {
	if stem := f.s.words[i].stem; stem == "" || p.initials>>(stem[0]&63)&1 == 0 {
		return nil, 0
	}
	key := uint64(hashSeed)
	for j := i; j < min(i+5, len(f.s.words)) && !f.used.has(j) && (j == i || f.s.words[j].gap == english.NoGap); j++ {
		w := f.s.words[j]
		key = hashOn(key, w.stem)
		for _, v := range p.values {
			// The "on" of "on the porch" and the "up" of "back up" are not values.
			if v.key != key && v.joinedKey != key || j == i && v.isAction() && w.key != key ||
				w.isNumber() && w.number.unit != "" && !p.isNumeric() {
				continue
			}
			if j == i && w.key == 0 && w.parts != 0 && w.text != v.joined {
				continue
			}
			// Of two values with one stem, the one that was typed wins.
			if words != span(i, j+1) || strings.EqualFold(f.s.typed(words), v.text) {
				found, words = v, span(i, j+1)
			}
		}
	}
	return found, words
}

// describedValue returns the only value that word i is a synonym or a part of.
func (f *fit) describedValue(p *parameter, i int) (found *value, words mask) {
	w := f.s.words[i]
	if w.key == 0 || w.filter&p.filter == 0 && !p.hasParts || !w.isPlain() || w.is(lightVerb) {
		return nil, 0
	}
	own := slices.ContainsFunc(f.features, func(own *feature) bool { return !own.verb && own.key == w.key })
	mayBePart := !own && i != f.clause.head && (!w.is(particle|timing) || w.text == "back")
	for _, v := range p.values {
		synonym := w.likeness(&v.meaning) >= synonymous && (v.isAction() || !own && w.isNoun())
		if synonym || mayBePart && slices.ContainsFunc(v.parts, func(part valuePart) bool { return part.key == w.key }) {
			if found != nil {
				return nil, 0
			}
			found = v
		}
	}
	return found, w.parts
}

// bindFlags sets the optional booleans that the clause names.
func (f *fit) bindFlags() {
	if !f.hasFlags {
		return
	}
	for p := range f.parameters {
		parameter := f.parameters[p]
		if parameter.Type != card.BooleanValue || parameter.Required {
			continue
		}
		for rest := f.clause.words &^ f.verbs; rest != 0; rest &= rest - 1 {
			i := rest.first()
			w := f.s.words[i]
			if len(parameter.names) > 0 && (w.likeness(&parameter.names[0]) >= synonymous || strings.HasSuffix(w.text, "ly") && w.text == strings.ToLower(parameter.Name)+"ly") {
				f.bind(p, "true", w.parts)
			}
		}
	}
}
