package route

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// examples holds the operator's own phrasings of questions.
type examples struct {
	list    []example
	byWords map[uint64]int   // the whole wording, without courtesy
	byStem  map[uint64][]int // each word of its subject
	shared  []int
	stems   []uint64
}

type example struct {
	class int
	stems int
}

func newExamples(list []card.Example, reader *english.Reader) examples {
	e := examples{byWords: map[uint64]int{}, byStem: map[uint64][]int{}}
	for _, given := range list {
		class, m := classOf(given.Intent), reader.Read(given.Text)
		if class < 0 || class >= model.Execution && class != model.Unknown || wordingKey(m) == 0 {
			continue
		}
		e.byWords[wordingKey(m)] = len(e.list)
		for _, stem := range e.subjectStems(m) {
			e.byStem[stem] = append(e.byStem[stem], len(e.list))
		}
		e.list = append(e.list, example{class, len(e.stems)})
	}
	e.shared = make([]int, len(e.list))
	return e
}

func wordingKey(m *english.Message) (key uint64) {
	for i := 0; i < len(m.Words); i++ {
		if w := &m.Words[i]; w.Is(english.Courtesy|english.Request|english.Closing) || w.Shape == english.Emoji {
			i += int(w.Span) - 1
		} else {
			key = english.Pair(key, w.Stem)
		}
	}
	return key
}

// subjectStems returns each distinct stem of the message that is not frame.
func (e *examples) subjectStems(m *english.Message) []uint64 {
	e.stems = e.stems[:0]
	for i := range m.Words {
		if w := &m.Words[i]; !isFrame(w) {
			e.stems = append(e.stems, w.Stem)
		}
	}
	slices.Sort(e.stems)
	e.stems = slices.Compact(e.stems)
	return e.stems
}

// exact lets an example claim its own wording, even one with an action verb
// ("run the numbers"), but never a dangerous one.
func (e *examples) exact(m *english.Message, route *card.Route) bool {
	if len(e.list) == 0 {
		return false
	}
	i, ok := e.byWords[wordingKey(m)]
	if !ok || slices.ContainsFunc(m.Clauses, func(c english.Clause) bool {
		return c.Mood == english.Order && judge(m, c.Head, c.Head, c.To, nil).class == model.Dangerous
	}) {
		return false
	}
	e.settle(m, route, i, 100)
	return true
}

// similar finds the example that shares most of its subject with the message.
func (e *examples) similar(m *english.Message, route *card.Route) bool {
	const enough = 60 // per cent of the stems in either
	if len(e.list) == 0 {
		return false
	}
	clear(e.shared)
	stems := e.subjectStems(m)
	best, likeness := -1, enough-1
	for _, stem := range stems {
		for _, i := range e.byStem[stem] {
			e.shared[i]++
			if l := 100 * e.shared[i] / (len(stems) + e.list[i].stems - e.shared[i]); l > likeness {
				best, likeness = i, l
			}
		}
	}
	if best >= 0 {
		e.settle(m, route, best, min(likeness, 99))
	}
	return best >= 0
}

func (e *examples) settle(m *english.Message, route *card.Route, i, confidence int) {
	settle(route, model.Intents[e.list[i].class], byExample, "It is worded like one of the operator's examples.")
	route.Confidence, route.MatchedTerms = confidence, subjectTerms(m, 0, len(m.Words))
}
