package query

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
	"github.com/ancientos/ancient/wasm/route/model"
)

// maxCount is the most matches that "the last N" keeps.
const maxCount = 100

// Kind returns the likeliest kind of a sentence that has been described, and its odds in thousandths.
func (s *Sentence) Kind() (Kind, int32) {
	scores := weigh(kindWeights, s.features)
	kind := Kinds.pick(&scores)
	return Kind(kind), scores.Odds()[kind]
}

// Read fills in the query of a sentence of some kind, from its own words alone.
// It also reports whether the words refer to an earlier message. mentions looks
// in the registry for the words that it is not told to skip.
func (s *Sentence) Read(kind Kind, mentions func(skip []bool) match.Mentions) (q card.Query, refers bool) {
	q = card.Query{Act: card.Ask, Period: s.period}
	standing := weigh(standingWeights, s.features)
	switch kind {
	case History, Ellipsis:
		scores := weigh(historyWeights, s.features)
		if kind == History {
			q.Domain, q.Want = card.History, card.Want(HistoryWants.label(&scores))
		}
		q.Standing, q.Changes = card.Standing(Standings.label(&standing)), Changes.pick(&scores) > 0
		switch Extents.label(&scores) {
		case "latest":
			q.Latest = 1
		case "earliest":
			q.Earliest = 1
		}
	case Rules:
		scores := weigh(rulesWeights, s.features)
		q.Domain, q.Want = card.Rules, card.Want(RulesWants.label(&scores))
	case State:
		q.Domain, q.Want = card.Present, card.WantReading
	case Health:
		if q.Domain = card.Health; Standings.label(&standing) == string(card.Waiting) {
			q.Standing = card.Waiting
		}
		return q, false
	}
	s.tag()
	s.readParties(&q)
	s.readSubject(&q, mentions)
	return q, References.pick(&standing) > 0
}

func (s *Sentence) tag() {
	s.tags = s.tags[:0]
	for i := range s.Terms {
		tag := Frame
		if form := s.Terms[i].form; form != period && form != actionID {
			scores := weigh(tagWeights, s.DescribeTerm(i))
			if tag = Tag(Tags.pick(&scores)); form == literal && tag != Deed && tag != Requester {
				tag = Name
			}
		}
		s.tags = append(s.tags, tag)
	}
}

// readParties fills in who asked, who decided, which action and how many.
func (s *Sentence) readParties(q *card.Query) {
	for i, tag := range s.tags {
		switch t := &s.Terms[i]; {
		case t.form == actionID && q.Action == "":
			q.Action = s.m.Term(t.From, 1)
		case tag == Requester && (q.Requester == "" || t.form == principal):
			q.Requester = s.party(t)
		case tag == Decider && q.Decider == "":
			q.Decider = s.party(t)
		case tag == Count && t.form == number && q.Earliest > 0:
			q.Earliest = min(t.value, maxCount)
		case tag == Count && t.form == number:
			q.Latest = min(t.value, maxCount)
		}
	}
}

// party returns the name of a principal, card.Self, or an unknown name as it was typed.
func (s *Sentence) party(t *Term) string {
	if t.form == principal {
		return s.principals[t.value]
	}
	switch w := &s.m.Words[t.From]; string(s.m.Letters(w)) {
	case "i", "ive", "im", "id", "me", "my", "mine", "myself":
		return card.Self
	default:
		if w.Is(english.Subject|english.Pronoun|english.Determiner|english.Wh) || w.Concepts[0].IsOwn() {
			return ""
		}
	}
	return strings.TrimPrefix(withoutPossessive(s.typed(t.From, t.To)), "@")
}

func withoutPossessive(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "'s"), "’s")
}

// readSubject finds the capabilities and values that the subject words name.
// The names that are left over are the target.
func (s *Sentence) readSubject(q *card.Query, mentions func(skip []bool) match.Mentions) {
	isTarget := func(i int) bool { return s.tags[i] == Name && !s.Terms[i].named }
	hasTarget := false
	for i := range s.Terms {
		hasTarget = hasTarget || isTarget(i)
	}
	// "The tax file" is about whatever touched it, and not only the capabilities that speak of files.
	skip := s.mark(func(i int) bool {
		tag := s.tags[i]
		return tag != Deed && tag != Name && (tag != Category || hasTarget) || s.Terms[i].form == literal && isTarget(i)
	})
	found := mentions(skip)
	q.Capabilities, q.Values = found.Capabilities, found.Values
	unused := func(tag Tag) string {
		var words []string
		for i := range s.Terms {
			t := &s.Terms[i]
			if s.tags[i] != tag || found.Used != nil && found.Used[t.From] || t.form == ordinary && s.m.Words[t.From].Is(english.Determiner|english.Pronoun|english.Wh) {
				continue
			}
			if word := withoutPossessive(s.typed(t.From, t.To)); len(words) > 0 && s.m.Text[s.m.Words[t.From].Start-1] == '-' {
				words[len(words)-1] += "-" + word
			} else {
				words = append(words, word)
			}
		}
		return strings.Join(words, " ")
	}
	q.Target = unused(Name)
	if q.Verb = found.Verb; q.Verb == "" && len(q.Capabilities) == 0 && q.Domain != card.Present {
		q.Verb = unused(Deed)
	}
}

// Drivers returns the words that did most to give the sentence its kind.
func (s *Sentence) Drivers(kind Kind) []string {
	weigh(kindWeights, s.features)
	return model.Table(kindWeights).Drivers(s.m, s.features, int(kind), int(Unrelated))
}

// Trace shows the terms with their tags.
func (s *Sentence) Trace() string {
	var parts []string
	s.tag()
	for i, t := range s.Terms {
		text := s.typed(t.From, t.To)
		switch {
		case t.form == period:
			parts = append(parts, text+" (time)")
		case s.tags[i] != Frame:
			parts = append(parts, text+" ("+Tags.Labels[s.tags[i]]+")")
		}
	}
	return strings.Join(parts, ", ")
}
