package query

import (
	"bytes"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
	"github.com/ancientos/ancient/wasm/route/model"
)

// maxCount is the most matches that "the last N" keeps.
const maxCount = 100

// Kind returns the likeliest kind of a sentence that has been described, and
// its odds in thousandths. Set inside if something else says that it is about the runtime.
func (s *Sentence) Kind(inside bool) (Kind, int32) {
	scores := weigh(kindWeights, s.features)
	// The training sentences are of every sort. What is known of this one makes some kinds unlikely.
	grounded := s.IsGrounded()
	if s.m.HasMood(english.Question) {
		scores.Discount(int(Order), 3)
		scores.Discount(int(Remark), 3)
	}
	if grounded {
		scores.Discount(int(Report), 1)
	}
	if grounded || inside {
		scores.Discount(int(Unrelated), 2)
	}
	if Kind(Kinds.pick(&scores)) == Health && slices.ContainsFunc(s.Terms, s.isUnseen) {
		scores.Discount(int(Health), 2)
	}
	kind := Kinds.pick(&scores)
	return Kind(kind), scores.Odds()[kind]
}

// isUnseen reports whether a term is a word that neither the word lists nor the training sentences have.
func (s *Sentence) isUnseen(t Term) bool {
	if t.class != classOpen<<8 {
		return false
	}
	w, known := &s.m.Words[t.From], model.Table(kindWeights).Has
	return w.Role&^english.Address == 0 && !known(model.NewFeature(kindStem, t.stem, 0)) && !known(model.NewFeature(kindJumble, english.Jumble(s.m.Letters(w)), 0))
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
		} else if s.period != (card.Period{}) && s.period != (card.Period{Unit: "day"}) { // "any problems since Monday?"
			q.Domain, q.Want, q.Standing = card.History, card.WantWhether, card.WentWrong
		}
		return q, false
	}
	s.tag()
	// These kinds have a subject, if only a word that nobody has seen.
	if (kind == State || kind == Ellipsis) && !slices.ContainsFunc(s.tags, func(tag Tag) bool { return tag != Frame }) {
		if i := slices.IndexFunc(s.Terms, s.isUnseen); i >= 0 {
			s.tags[i] = Name
		}
	}
	s.readParties(&q)
	s.readSubject(&q, mentions)
	if (q.Want == card.WantList || q.Want == card.WantCount) && q.Standing == "" && len(q.Capabilities) > 0 && s.asksWhatWasDone() {
		q.Standing = card.Succeeded
	}
	return q, References.pick(&standing) > 0
}

// asksWhatWasDone tells "what did it delete?" from "what did it try to delete?" and "show the deletions".
func (s *Sentence) asksWhatWasDone() (done bool) {
	for i, tag := range s.tags {
		if w := &s.m.Words[s.Terms[i].From]; tag == Deed && !w.Is(english.Particle) {
			if i > 0 && s.m.Term(s.Terms[i-1].From, 1) == "to" {
				return false
			}
			done = done || s.m.IsPast(w) || i > 0 && (s.tags[i-1] == Requester || s.m.Words[s.Terms[i-1].From].Is(english.Auxiliary|english.Subject)) &&
				!strings.HasSuffix(s.m.Term(s.Terms[i].From, 1), "s") && !s.m.IsGerund(w)
		}
	}
	return done
}

func (s *Sentence) tag() {
	s.tags = s.tags[:0]
	for i := range s.Terms {
		s.tags = append(s.tags, s.tagOf(i))
		if i > 1 && s.tags[i] == Deed && s.tags[i-2] == Deed && s.tags[i-1] == Frame { // "got rid of"
			s.tags[i-1] = Deed
		}
	}
}

// NeedsTag reports whether a term could be more than frame.
func (s *Sentence) NeedsTag(i int) bool {
	t := &s.Terms[i]
	if t.form != ordinary {
		return t.form != period && t.form != actionID
	}
	w := &s.m.Words[t.From]
	return t.named || !w.Is(english.Wh|english.Auxiliary|english.Modal|english.Determiner|english.Filler|english.Pronoun|english.Subject) || s.isSelf(t)
}

// mustBeName overrules the tagger for a word that no question is put with.
// Dropping a name would answer a wider question than was asked.
func (s *Sentence) mustBeName(i int) bool {
	t := &s.Terms[i]
	w := &s.m.Words[t.From]
	if t.form != ordinary || w.Role&^english.Address != 0 || w.Verb != 0 || w.Concepts[0].IsOwn() {
		return false
	}
	object := i > 0 && !t.opens && (s.tags[i-1] == Deed || s.m.Words[t.From-1].Is(english.Determiner))
	if i > 0 && !t.opens && (i == len(s.Terms)-1 || s.Terms[i+1].form == period) && s.isUnseen(*t) {
		before := &s.m.Words[t.From-1]
		if s.tags[i-1] == Deed || s.tags[i-1] == Category || s.tags[i-1] == Name && s.Terms[i-1].class == classOpen<<8 || before.Verb != 0 || before.Is(english.Filler) || s.m.Term(t.From-1, 1) == "to" {
			return true
		}
	}
	return t.named && w.Concepts[0] == 0 || object && (t.named || w.Concepts[0] == english.Everyday)
}

func (s *Sentence) isSelf(t *Term) bool {
	switch string(s.m.Letters(&s.m.Words[t.From])) {
	case "i", "ive", "im", "id", "me", "my", "mine", "myself":
		return true
	}
	return false
}

func (s *Sentence) tagOf(i int) Tag {
	t := &s.Terms[i]
	if !s.NeedsTag(i) {
		return Frame
	}
	if t.form == ordinary && s.isSelf(t) && i+1 < len(s.Terms) && s.m.Term(s.Terms[i+1].From, 1) == "do" { // "what did I do?"
		return Requester
	}
	if w := &s.m.Words[t.From]; t.form == ordinary && w.Shape == english.Plain && bytes.ContainsAny(s.m.Letters(w), "0123456789") { // "nas01"
		return Name
	}
	scores := weigh(tagWeights, s.DescribeTerm(i))
	switch tag := Tag(Tags.pick(&scores)); {
	case t.form == principal && tag != Frame && tag != Decider && !t.named:
		return Requester
	case t.form == literal && tag != Requester, tag == Requester && t.form == ordinary && t.named && !s.isSelf(t), tag == Frame && s.mustBeName(i):
		return Name
	default:
		return tag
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
		case tag == Count && t.form == number && (q.Latest > 0 || q.Domain == ""):
			q.Latest = min(t.value, maxCount)
		}
	}
}

// party returns the name of a principal, card.Self, or an unknown name as it was typed.
func (s *Sentence) party(t *Term) string {
	if t.form == principal {
		return s.principals[t.value]
	}
	if s.isSelf(t) {
		return card.Self
	}
	if w := &s.m.Words[t.From]; w.Is(english.Function) && !w.Is(english.Courtesy) || w.Concepts[0].IsOwn() {
		return ""
	}
	return strings.TrimPrefix(withoutPossessive(s.typed(t.From, t.To)), "@")
}

func withoutPossessive(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, "'s"), "’s")
}

// readSubject finds the capabilities and values that the subject words name.
// A name that is left over is the target.
func (s *Sentence) readSubject(q *card.Query, mentions func(skip []bool) match.Mentions) {
	hasTarget := false
	for i := range s.Terms {
		hasTarget = hasTarget || s.tags[i] == Name && !s.Terms[i].named
	}
	// "The lease file" is about whatever touched it, and not only the capabilities that speak of files.
	found := mentions(s.mark(func(i int) bool {
		tag := s.tags[i]
		return tag != Deed && tag != Name && (tag != Category || hasTarget) || s.Terms[i].form == literal && !s.Terms[i].named
	}))
	q.Capabilities, q.Values = found.Capabilities, found.Values
	q.Target = s.leftover(Name, &found)
	if q.Domain == card.Present {
		return
	}
	// "Encrypt files" is not about the capabilities for files, if none of them encrypts.
	specific, deed := false, -1
	for i, tag := range s.tags {
		w := &s.m.Words[s.Terms[i].From]
		if found.Used != nil && found.Used[s.Terms[i].From] {
			specific = specific || (tag == Name || tag == Deed) && len(q.Capabilities) > 0
		} else if tag == Deed && deed < 0 && !w.Is(english.Particle|english.Function) && (q.Domain == card.Rules || w.Verb != 0 || q.Standing == "" && !s.m.IsGerund(w)) {
			deed = i
		}
	}
	if !specific && deed >= 0 {
		q.Capabilities, q.Verb = nil, s.leftover(Deed, &found)
	} else if len(q.Capabilities) == 0 && slices.Contains(s.tags, Deed) {
		q.Verb = found.Verb
	}
}

// leftover returns, as typed, the run of terms with a tag that the registry does
// not account for. A file name comes before any other run.
func (s *Sentence) leftover(tag Tag, found *match.Mentions) string {
	isLeft := func(i int) bool {
		t := &s.Terms[i]
		return s.tags[i] == tag && (found.Used == nil || !found.Used[t.From]) &&
			(t.form != ordinary || !s.m.Words[t.From].Is(english.Determiner|english.Pronoun|english.Wh|english.Negation))
	}
	var first string
	for from := 0; from < len(s.Terms); from++ {
		if !isLeft(from) {
			continue
		}
		to := from
		for ; to < len(s.Terms) && isLeft(to); to++ {
			if t := &s.Terms[to]; t.form == literal {
				return withoutPossessive(s.typed(t.From, t.To))
			}
		}
		// Beside a listed value, only a word that qualifies another is a name: "the garage light on".
		if first == "" && (len(found.Values) == 0 || to < len(s.Terms) && s.tags[to] != Frame) {
			first = withoutPossessive(s.typed(s.Terms[from].From, s.Terms[to-1].To))
		}
		from = to
	}
	return first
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
