package match

import (
	"slices"

	"github.com/ancientos/ancient/wasm/card"
)

// openTexts returns the parameters of free text that have no value. The list must not be changed.
func (f *fit) openTexts() []int {
	for _, p := range f.texts {
		if len(f.arguments[p]) > 0 {
			return slices.DeleteFunc(slices.Clone(f.texts), func(p int) bool { return len(f.arguments[p]) > 0 })
		}
	}
	return f.texts
}

// bindTime gives the words of a time to a parameter that takes one, and otherwise keeps them as a schedule.
func (f *fit) bindTime() {
	if f.schedule = readSchedule(f.s, f.free()); f.schedule.words == 0 {
		return
	}
	for _, p := range f.order {
		if parameter := f.parameters[p]; parameter.Type == card.TextValue && parameter.values == nil && parameter.isNamed(aTime) {
			words := f.schedule.words
			if first := f.s.words[words.first()].text; first == "at" || first == "on" {
				words &= words - 1
			}
			f.used |= f.schedule.words
			f.bind(p, f.s.spell(words), words)
			f.score, f.schedule = f.score+completionScore, schedule{}
			return
		}
	}
	if f.concerns(timed) { // the time is part of what is asked for
		f.score, f.schedule = f.score+completionScore/2, schedule{}
		return
	}
	f.used |= f.schedule.words
}

// timed are the things that have a time of their own.
const timed = anAlarm | anEvent | toRemind | toBook

// bindTexts gives the stretches of words that are left to the parameters of free text.
func (f *fit) bindTexts() {
	open := f.openTexts()
	if len(open) == 0 {
		return
	}
	stretches := f.stretches(len(open) > 1)
	if len(open) > 1 && len(stretches) > 0 {
		open, stretches = f.bindMarkedTexts(slices.Clone(open), stretches)
	}
	if len(open) == 1 && len(stretches) == 1 {
		f.bindText(open[0], stretches[0])
	}
}

// bindMarkedTexts binds the stretches that say which of several parameters they are for, and returns what is left of both.
func (f *fit) bindMarkedTexts(open []int, stretches []mask) ([]int, []mask) {
	// "To Sam" is for a recipient, and a quotation for the text itself.
	for _, p := range slices.Clone(open) {
		parameter := f.parameters[p]
		at := slices.IndexFunc(stretches, func(words mask) bool {
			first, lead := f.s.at(words.first()), f.prepositionBefore(words.first())
			before := f.s.at(words.first() - 1)
			if before.is(filler | preposition) {
				before = f.s.at(words.first() - 2)
			}
			return parameter.isDestination() && !first.quoted &&
				(lead == "to" || words.first() == f.s.after(f.clause.head) && f.does(toSend|toMessage)) ||
				parameter.isSource() && lead == "from" || parameter.Name == "new" && (lead == "with" || lead == "to") ||
				parameter.isNamed(aContent) && first.quoted ||
				!before.isVerb() && slices.ContainsFunc(parameter.names, func(name meaning) bool { return before.key == name.key })
		})
		if at >= 0 && len(open) > 1 {
			f.bindText(p, stretches[at])
			stretches, open = slices.Delete(stretches, at, at+1), slices.DeleteFunc(open, func(other int) bool { return other == p })
		}
	}
	if required := slices.DeleteFunc(slices.Clone(open), func(p int) bool { return !f.parameters[p].Required }); len(required) > 0 {
		open = required
	}
	return open, stretches
}

func (f *fit) bindText(p int, words mask) {
	// An unknown verb is not the text: "juggle the list".
	if words.has(f.clause.head) && (f.clause.mood == order && !f.clause.loose || f.clause.mood == question) {
		return
	}
	if f.s.words[words.first()].text == "it" && !f.object {
		return
	}
	// Without its noun, "play a joke on Sam" may be about anything.
	if !f.object && !f.listed && !f.hasPath() && f.s.with(words, preposition) != 0 && !f.does(toFind|toRemind|toPlay) {
		return
	}
	// What goes into a file is quoted, or comes before "to FILE".
	if f.hasPath() && !f.ReadOnly && !f.s.words[words.first()].quoted &&
		(!f.s.at(words.end()).is(preposition) || !f.s.at(f.clause.head).means(toWrite|toReplace)) {
		return
	}
	f.bind(p, f.s.typed(words), words)
	f.score += completionScore / 2
}

// stretches returns the runs of words that nothing has accounted for, without the empty words at their ends.
// With split, a preposition or a quotation ends a run.
func (f *fit) stretches(split bool) (list []mask) {
	var run mask
	end := func() {
		if run == 0 {
			return
		}
		content := run &^ f.s.with(run, empty|dictation|auxiliary|wh)
		if content != 0 && f.s.with(run, vague) != content {
			list = append(list, span(f.textStart(run, content), content.end()))
		}
		run = 0
	}
	for _, i := range (f.clause.words &^ span(0, f.clause.head)).positions() {
		w := f.s.words[i]
		// A word of the capability may stand inside the text, or end it: "water the plants" for a list of tasks.
		used := f.used>>i&1 != 0
		inside := used && run&^f.s.with(run, empty) != 0 && !f.isValue(i) && !f.schedule.words.has(i) && !f.s.at(i-1).is(empty) && f.free().has(i+1) &&
			!f.s.at(i+1).is(empty)
		if used && !inside || i == f.clause.head && (w.is(lightVerb|wishing) || w.parts.count() > 1 && w.is(empty)) ||
			w.parts == 0 && !run.has(i-1) {
			end()
			continue
		}
		if w.quoted || split && w.is(preposition|dictation) {
			end()
		}
		if run |= 1 << i; w.quoted {
			end()
		}
	}
	end()
	return list
}

// textStart keeps the start of a title or a sentence: "The Wall", "that dinner is ready".
func (f *fit) textStart(run, content mask) int {
	start := content.first()
	if before := f.s.at(start - 1); run.has(start-1) && before.is(determiner) && (before.typed[0] < 'a' || f.s.with(run, auxiliary) != 0) &&
		before.text != "that" {
		start--
	}
	for run.has(start-1) && (f.s.at(start-1).is(subject|auxiliary|wh|needing) || f.s.at(start-1).parts == 0) {
		start--
	}
	if run.has(start-1) && f.s.at(start-1).parts.has(start) { // the rest of a term
		start--
	}
	return start
}
