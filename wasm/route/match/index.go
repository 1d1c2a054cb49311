// Package match reads a message against the registry: it finds the capabilities
// and values that the words name, with no training and no phrases.
//
// A message is split into clauses. Each order is fitted to a shortlist of
// capabilities, and becomes a call only if one of them accounts for its verb, its
// object and every other word. docs/requests.md has the rules.
package match

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// Index holds the capabilities of one installation. It is not safe for concurrent use.
type Index struct {
	signatures   []card.Signature
	lexicon      *lexicon
	reader       *english.Reader
	analysed     map[string]*sentence // while the index is being built
	capabilities []capability
	byName       map[string]*capability // in lower case
	// postings lists the capabilities that have each stem or concept.
	postings table[postings]
	speller  speller
	tallies  []tally
	work     *workspace
	// shared is set once the caller marks where each message begins.
	shared bool
}

type postings struct {
	list []posting
	verb bool // of any capability
}

type posting struct{ capability, weight int32 }

// tally is a capability's rough score, and the share of it from the word last counted.
type tally struct{ total, word, last int32 }

// Context is what a message is read with.
type Context struct {
	// Focus is the subject of the sender's last message.
	Focus card.Query
	// May reports whether the sender may use a capability; nil allows all.
	May func(capability string) bool
}

func (c *Context) allows(capability *capability) bool {
	return capability != nil && (c.May == nil || c.May(capability.Name))
}

// New returns an index of the signatures. It is built when it is first used.
func New(signatures []card.Signature) *Index { return &Index{signatures: signatures} }

func (x *Index) build() {
	if x.lexicon != nil {
		return
	}
	x.lexicon, x.reader, x.analysed = loadLexicon(), english.NewReader(), map[string]*sentence{}
	x.byName, x.work = map[string]*capability{}, new(workspace)
	x.capabilities, x.tallies = make([]capability, len(x.signatures)), make([]tally, len(x.signatures))
	for i := range x.signatures {
		c := &x.capabilities[i]
		x.describe(c, &x.signatures[i])
		x.byName[strings.ToLower(c.Name)] = c
		for _, f := range c.features {
			x.post(i, f.meaning, f.text, f.weight)
			if f.verb {
				x.postings.get(f.key).verb = true
			}
		}
		for _, p := range c.parameters {
			for _, v := range p.values {
				weight := inName
				if v.isAction() { // many capabilities have an "on"
					weight = inParameter
				}
				x.post(i, v.meaning, v.joined, weight)
				x.post(i, meaning{key: v.joinedKey}, "", weight)
				for _, part := range v.parts {
					x.post(i, meaning{key: part.key}, part.text, inParameter)
				}
			}
		}
	}
	x.analysed = nil
}

func (x *Index) post(capability int, m meaning, spelling string, weight int) {
	add := func(key uint64, weight int) {
		p := x.postings.get(key)
		if p == nil {
			p = new(postings)
			x.postings.add(key, p)
		}
		list := p.list
		if n := len(list); n > 0 && list[n-1].capability == int32(capability) {
			list[n-1].weight = max(list[n-1].weight, int32(weight))
		} else {
			p.list = append(list, posting{int32(capability), int32(weight)})
		}
	}
	if x.postings.get(m.key) == nil {
		x.speller.add(spelling)
	}
	add(m.key, weight)
	for _, s := range m.senses {
		if s.hint {
			add(s.key, weight*related/100)
		} else {
			add(s.key, weight*synonymous/100)
		}
	}
}

func (x *Index) named(name string) *capability { return x.byName[strings.ToLower(name)] }

// At most shortlistSize capabilities are fitted to a clause in full, and
// more than alwaysFitted only if they share nearly as much with it as the best.
const shortlistSize, alwaysFitted = 12, 5

// shortlist returns the capabilities that share the most with the words, and
// how much each word tells them apart, in per cent. Both last until its next call.
func (x *Index) shortlist(s *sentence, words mask, c *Context) (best []*capability, rarity *[maxWords]int) {
	clear(x.tallies)
	best, rarity = x.work.shortlist[:0], &x.work.rarity
	for rest := words; rest != 0; rest &= rest - 1 {
		i := rest.first()
		w := s.words[i]
		if w.key == 0 && w.parts != 0 {
			rarity[i] = 0
			continue
		}
		sharing := 0
		count := func(key uint64, likeness int) {
			found := x.postings.get(key)
			if found == nil {
				return
			}
			list := found.list
			sharing = max(sharing, len(list))
			if w.is(lightVerb) {
				likeness /= 3
			}
			likeness *= rarityAmong(len(list))
			for _, p := range list {
				t, score := &x.tallies[p.capability], p.weight*int32(likeness)
				if t.word != int32(i+1) {
					t.word, t.last = int32(i+1), 0
				}
				if score > t.last {
					t.total, t.last = t.total+score-t.last, score
				}
			}
		}
		count(w.key, identical)
		count(hashOn(hashOn(hashSeed, w.stem), s.at(i+1).stem), identical)
		if w.parts.count() != 1 {
			count(hashOn(hashSeed, w.stem), hinted)
		}
		if w.path {
			count(hashOn(hashSeed, "#file"), hinted)
		}
		for _, sense := range w.senses {
			if sense.hint {
				count(sense.key, hinted)
			} else {
				count(sense.key, identical)
			}
		}
		rarity[i] = rarityAmong(sharing)
	}
	var places [shortlistSize + 1]int
	top := places[:0]
	files := s.hasData || s.tags&(aFile|aFolder) != 0 || s.classes&pronoun != 0
	for i := range x.tallies {
		if !files && x.capabilities[i].takesPath {
			x.tallies[i].total /= 4
		}
		total := x.tallies[i].total
		if total == 0 || len(top) == shortlistSize && total <= x.tallies[top[shortlistSize-1]].total || !c.allows(&x.capabilities[i]) {
			continue
		}
		at := len(top)
		for ; at > 0 && x.tallies[places[at-1]].total < total; at-- {
			places[at] = places[at-1]
		}
		places[at] = i
		top = places[:min(len(top)+1, shortlistSize)]
	}
	for place, i := range top {
		if place >= alwaysFitted && x.tallies[i].total < x.tallies[top[0]].total*3/5 {
			break
		}
		best = append(best, &x.capabilities[i])
	}
	x.work.shortlist = best
	return best, rarity
}

// rarityAmong falls with the logarithm of how many capabilities share a word.
func rarityAmong(sharing int) int { return max(30, 110-10*mask(sharing).end()) }
