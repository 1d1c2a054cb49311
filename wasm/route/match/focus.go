package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/fold"
)

// subjectOf returns what the next message's "it" stands for.
func subjectOf(request *card.Request, focus *card.Query) card.Query {
	q := card.Query{Act: card.Order, Target: request.Target}
	switch {
	case request.Undo && request.Target == "", request.Repeat:
		q.Capabilities, q.Values, q.Action, q.FollowUp = focus.Capabilities, focus.Values, focus.Action, true
	case len(request.Calls) > 0:
		last := request.Calls[len(request.Calls)-1]
		q.Capabilities, q.Values = []string{last.Capability}, last.Params
	case slices.Contains([]card.Hold{card.HoldIncomplete, card.HoldBadValue, card.HoldUnsure, card.HoldRemark}, request.Hold):
		q.Want = card.WantValues
		offered := request.Candidates
		if request.Hold == card.HoldIncomplete || request.Hold == card.HoldBadValue {
			offered = offered[:1] // the question was about the first
		}
		for _, c := range offered {
			q.Capabilities = append(q.Capabilities, c.Capability)
			for _, param := range c.Params {
				if !slices.ContainsFunc(q.Values, func(kept card.Param) bool { return kept.Name == param.Name }) {
					q.Values = append(q.Values, param)
				}
			}
		}
	}
	return q
}

// awaitsAnswer reports whether the last reply offered candidates.
func (c *Context) awaitsAnswer() bool {
	return c.Focus.Act == card.Order && c.Focus.Want == card.WantValues
}

// recall takes the object of "restart it" from the focus.
func (r *reading) recall(f *fit) {
	if f.object && !f.lacksValue() {
		return
	}
	things := slices.Clone(r.Focus.Values)
	if r.Focus.Target != "" {
		things = append(things, card.Param{Value: r.Focus.Target})
	}
	if len(things) == 0 {
		things = r.Focus.Answered.Params
	}
	focused := r.isInFocus(f)
	for p := range f.parameters {
		parameter := f.parameters[p]
		if !parameter.Required || len(f.arguments[p]) > 0 {
			continue
		}
		var found []string
		for _, thing := range things {
			if text := r.asValue(parameter, thing); text != "" && !slices.Contains(found, text) {
				found = append(found, text)
			}
		}
		if len(found) == 0 || len(found) > 1 && parameter.Type != card.PathValue || f.hasPath() {
			continue
		}
		// A file that was moved is at its last path.
		f.arguments[p], f.listed = []argument{{text: found[len(found)-1]}}, parameter.values != nil || f.listed
		f.score += valueScore / 2
		f.object = f.object || parameter.Type == card.TextValue && parameter.values == nil && focused
	}
	if focused || slices.ContainsFunc(r.Focus.Capabilities, func(name string) bool { return f.sharesObject(r.named(name)) }) {
		f.object, f.score = f.object || len(r.Focus.Values) == 0 || f.listed || !f.lacksValue(), f.score+valueScore/3
	}
}

// asValue returns a thing in focus as a value of the parameter, or "".
func (r *reading) asValue(p *parameter, thing card.Param) string {
	switch {
	case p.values != nil:
		key := hashOn(hashSeed, r.lexicon.joinedStems(fold.String(thing.Value)))
		if at := slices.IndexFunc(p.values, func(v *value) bool { return v.key == key && !v.isAction() }); at >= 0 {
			return p.values[at].text
		}
	case p.Type == card.PathValue:
		if !p.isDestination() && thing.Name != "content" && (looksLikePath(thing.Value) || thing.Name == "path") &&
			!strings.HasSuffix(thing.Value, "/") {
			return thing.Value
		}
	case p.Type == card.TextValue:
		if thing.Name == p.Name || thing.Name == "" && !strings.Contains(thing.Value, " ") && !p.isNamed(aContent) {
			return thing.Value
		}
	}
	return ""
}

func (c *capability) sharesObject(other *capability) bool {
	return other != nil && slices.ContainsFunc(c.features, func(a *feature) bool {
		return a.object && slices.ContainsFunc(other.features, func(b *feature) bool { return b.object && a.key == b.key })
	})
}

// followUp reads the messages that mean nothing without the one before.
func (r *reading) followUp() *card.Request {
	c := clause{mood: fragment, loose: true, polite: true, head: -1}
	ordered := false
	for _, part := range r.clauses {
		if part.mood == statement && r.awaitsAnswer() && !r.s.question {
			return r.dictated()
		}
		if part.mood != aside && part.mood != fragment && part.mood != order {
			return nil
		}
		if c.words |= part.words; c.head < 0 && part.mood != aside {
			c.head = part.head
		}
		ordered = ordered || part.mood == order
	}
	content := c.words &^ r.s.with(c.words, empty|lightVerb|assent)
	if r.s.with(c.words, again) != 0 && (content == 0 || content.count() == 1 && r.s.at(content.first()).means(anItem|aDeed)) {
		return r.repeat()
	}
	first := r.s.at(0).text
	same := r.s.with(c.words, likewise) != 0 || !ordered &&
		(first == "and" || first == "now" || first == "actually" || r.s.at(1).text == "meant" || first == "make")
	if r.Focus.Act != card.Order || content == 0 && r.s.with(c.words, determiner) == 0 || !same && !r.awaitsAnswer() {
		return nil
	}
	names := r.Focus.Capabilities
	picked := r.ordinal(content, len(names))
	if picked >= 0 && r.awaitsAnswer() {
		names, c.words = names[picked:picked+1], 0
	}
	var fits []*fit
	for _, name := range names {
		if capability := r.named(name); r.allows(capability) {
			if f := r.complete(capability, c, ordered, len(names) == 1 || len(fits) == 0 && r.isOnlyOpen(capability)); f != nil {
				fits = ranked(fits, f)
			}
		}
	}
	if len(fits) == 0 || !fits[0].isClear() && fits[0].problem == "" && (ordered || !same) {
		return nil
	}
	if fits[0].schedule.words != 0 {
		return nil
	}
	if f := choose(fits); f != nil {
		return &card.Request{Calls: f.calls(), Reading: f.reading()}
	}
	return offer(fits)
}

// dictated offers a whole statement as the free text that was asked for. It may
// as well be a remark, so it is not staged.
func (r *reading) dictated() *card.Request {
	if len(r.Focus.Capabilities) != 1 || !r.allows(r.named(r.Focus.Capabilities[0])) {
		return nil
	}
	f, all := r.complete(r.named(r.Focus.Capabilities[0]), clause{mood: order, head: -1}, false, false), span(0, len(r.s.words))
	open := f.openTexts()
	if len(open) != 1 {
		return nil
	}
	f.bind(open[0], r.s.typed(all), all)
	return &card.Request{Hold: card.HoldUnsure, Note: "If that is the " + f.parameters[open[0]].Name + ", pick it.", Candidates: candidates([]*fit{f})}
}

// isOnlyOpen reports whether the capability is the first candidate, and so the one that a question was asked about.
func (r *reading) isOnlyOpen(c *capability) bool { return r.Focus.Capabilities[0] == c.Name }

// complete fits new words to a capability in focus, and takes its other values from there.
// Any words at all can be free text, so only the capability that was asked about may take them so.
func (r *reading) complete(c *capability, cl clause, ordered, takesText bool) *fit {
	f := newFit(c, r.s, cl)
	var rarity [maxWords]int
	for i := range rarity {
		rarity[i] = 100
	}
	open := r.awaitsAnswer()
	keep := func() {
		for _, param := range r.Focus.Values {
			p := slices.IndexFunc(f.parameters, func(p *parameter) bool { return p.Name == param.Name })
			if p >= 0 && len(f.arguments[p]) == 0 && (f.parameters[p].Values == nil || slices.Contains(f.parameters[p].Values, param.Value)) {
				f.arguments[p] = []argument{{text: param.Value}}
			}
		}
	}
	if open {
		keep()
	}
	f.object = true
	f.read(&rarity)
	if missing := f.firstMissing(); open && takesText && missing != nil && missing.Type == card.PathValue {
		if bare := f.free() &^ r.s.with(cl.words, empty); bare.count() == 1 {
			f.bind(slices.IndexFunc(f.parameters, func(p *parameter) bool { return p.Name == missing.Name }), r.s.typed(bare), bare)
		}
	}
	text := false
	for i, arguments := range f.arguments {
		text = text || len(arguments) > 0 && arguments[0].words != 0 && f.parameters[i].Type == card.TextValue && f.parameters[i].values == nil
	}
	if text && (!takesText || ordered && open || r.act == card.Ask || open && r.namesAnotherCapability(c, cl)) {
		return nil
	}
	// An answer gives a value or picks a verb. A noun alone does neither.
	if cl.words != 0 && !f.acts && f.problem == "" && !f.has(f.wasJustGiven) {
		return nil
	}
	if f.problem == "" && f.free()&^r.s.with(cl.words, empty|lightVerb|assent|because) == 0 {
		keep()
	}
	f.acts, f.used = true, f.used|r.s.with(cl.words, assent|because)
	f.judge()
	return f
}

func (f *fit) wasJustGiven(p *parameter) bool {
	return f.arguments[slices.Index(f.parameters, p)][0].words != 0
}

// namesAnotherCapability tells a new request from the answer to a question.
func (r *reading) namesAnotherCapability(asked *capability, c clause) bool {
	fits := r.rank(c, 0)
	return len(fits) > 0 && fits[0].capability != asked && fits[0].acts && (fits[0].object || fits[0].listed)
}

// ordinal reads "the second one" as a position among n candidates, or returns -1.
func (r *reading) ordinal(content mask, n int) int {
	if content.count() > 1 {
		return -1
	}
	for _, w := range r.s.words {
		at := slices.Index([]string{"first", "second", "third"}, w.text)
		if w.text == "last" {
			at = n - 1
		}
		if at >= 0 && at < n {
			return at
		}
	}
	return -1
}

// repeat reads "try that again".
func (r *reading) repeat() *card.Request {
	if r.Focus.Action != "" {
		return &card.Request{Repeat: true}
	}
	if len(r.Focus.Capabilities) == 1 && !r.awaitsAnswer() && r.allows(r.named(r.Focus.Capabilities[0])) {
		f := r.complete(r.named(r.Focus.Capabilities[0]), clause{mood: order, head: -1}, false, false)
		if f.lacksValue() {
			return offer([]*fit{f})
		}
		return &card.Request{Calls: f.calls(), Reading: f.reading()}
	}
	return &card.Request{Hold: card.HoldNoMatch, Note: "There is no one action in focus to try again. Say what to do."}
}
