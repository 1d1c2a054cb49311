package match

import (
	"slices"
	"strconv"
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
	for _, find := range []func(*parameter, int) (*value, mask){f.spelledValue, f.describedValue} {
		for _, p := range f.order {
			parameter := f.parameters[p]
			if parameter.values == nil || len(f.arguments[p]) > 0 && (things || !f.clause.hasList(f.s)) {
				continue
			}
			for _, i := range words.positions() {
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
		for k := range p.values {
			v := p.values[k]
			// The "on" of "on the porch" and the "up" of "back up" are not values.
			if v.key != key && v.joinedKey != key || j == i && v.isAction() && w.key != key || w.isNumber() && w.number.unit != "" && !p.isNumeric() {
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
	for k := range p.values {
		v := p.values[k]
		synonym := w.likeness(&v.meaning) >= synonymous && (v.isAction() || !own && w.isNoun())
		if synonym || !own && !w.is(particle|timing) && i != f.clause.head && slices.ContainsFunc(v.parts, func(part valuePart) bool { return part.key == w.key }) ||
			!own && w.is(particle) && w.text == "back" && slices.ContainsFunc(v.parts, func(part valuePart) bool { return part.key == w.key }) {
			if found != nil {
				return nil, 0
			}
			found = v
		}
	}
	return found, w.parts
}

// bindNumbers gives each number to the parameter that it is named with, has the unit of, or is left for.
func (f *fit) bindNumbers() {
	if !slices.ContainsFunc(f.s.words, (*word).isNumber) {
		return
	}
	for _, named := range []bool{true, false} {
		for _, i := range f.free().positions() {
			w, before := f.s.words[i], f.s.at(i-1)
			if !w.isNumber() || before.text == "every" || before.text == "in" && !f.concerns(timed) || before.text == "after" {
				continue
			}
			if p := f.parameterFor(i, named); p >= 0 && (before.text != "by" || f.parameters[p].isNamed(anAmount)) {
				f.bindNumber(p, i)
			}
		}
	}
}

// parameterFor returns the numeric parameter that the number at word i is for, or -1.
func (f *fit) parameterFor(i int, named bool) int {
	q, found := f.s.words[i].number, -1
	for _, p := range f.order {
		parameter := f.parameters[p]
		_, convertible := q.in(parameter.unit)
		if !parameter.isNumeric() || !convertible || len(f.arguments[p]) > 0 && !f.isListed(f.arguments[p][0].words, span(i, i+1)) {
			continue
		}
		if named {
			before := f.s.at(i - 1)
			if before.text == "to" || before.text == "of" {
				before = f.s.at(i - 2)
			}
			if q.unit != "" && parameter.unit != "" || slices.ContainsFunc(parameter.names, func(name meaning) bool {
				return before.likeness(&name) >= synonymous || f.s.at(i+1).likeness(&name) >= synonymous && !f.s.at(i+2).isNumber()
			}) {
				return p
			}
			continue
		}
		if f.s.at(i-1).text == "at" && q.unit == "" && (!parameter.Required || secondsIn[parameter.unit] != 0) {
			continue // a time of day
		}
		if found >= 0 {
			if f.parameters[found].Required && !parameter.Required {
				break
			}
			return -1
		}
		found = p
	}
	return found
}

func (f *fit) bindNumber(p, i int) {
	parameter, w := f.parameters[p], f.s.words[i]
	n, _ := w.number.in(parameter.unit)
	least, noLeast := strconv.ParseFloat(parameter.Min, 64)
	most, noMost := strconv.ParseFloat(parameter.Max, 64)
	text := w.number.digits
	if secondsIn[w.number.unit] != 0 {
		text = decimal(n)
	}
	f.score += completionScore
	if w.number.unit != "" && w.number.unit == parameter.unit {
		f.score += completionScore
	}
	if noLeast == nil && n < least || noMost == nil && n > most || parameter.Type == card.IntegerValue && strings.Contains(text, ".") ||
		parameter.values != nil && !slices.Contains(parameter.Values, text) {
		f.used, f.problem = f.used|w.parts, parameter.rejects(w.typed)
		return
	}
	f.bind(p, text, w.parts)
}

// bindFlags sets the optional booleans that the clause names.
func (f *fit) bindFlags() {
	for p := range f.parameters {
		parameter := f.parameters[p]
		if parameter.Type != card.BooleanValue || parameter.Required {
			continue
		}
		for _, i := range (f.clause.words &^ f.verbs).positions() {
			w := f.s.words[i]
			if len(parameter.names) > 0 && (w.likeness(&parameter.names[0]) >= synonymous || w.text == strings.ToLower(parameter.Name)+"ly") {
				f.bind(p, "true", w.parts)
			}
		}
	}
}

// bindPaths gives the paths to their parameters, in order unless a preposition says otherwise.
func (f *fit) bindPaths(words mask) {
	if !f.takesPath {
		return
	}
	for _, i := range (words &^ f.used).positions() {
		path, folder := f.pathAt(i)
		if path == 0 || f.used.has(i) {
			continue
		}
		text := f.s.typed(path)
		file := !folder && f.s.words[i].path && strings.Contains(text[strings.LastIndexByte(text, '/')+1:], ".")
		for _, p := range f.order {
			parameter, bound := f.parameters[p], f.arguments[p]
			if parameter.Type != card.PathValue || parameter.file && folder || parameter.folder && !parameter.file && file || !f.suits(p, i) ||
				len(bound) > 0 && (f.prepositionBefore(i) != "" || !f.isListed(bound[len(bound)-1].words, path)) ||
				parameter.isSource() && f.prepositionBefore(i) == "in" {
				continue
			}
			f.bind(p, text, path)
			f.score += valueScore
			break
		}
	}
}

// pathAt returns the words of a path that starts at word i, and whether it is said to be a folder.
// A bare word is a path only beside "file" or "folder", or as where another path goes.
func (f *fit) pathAt(i int) (words mask, folder bool) {
	w, before := f.s.words[i], f.s.at(i-1)
	if before.text == "called" || before.text == "named" {
		before = f.s.at(i - 2)
	}
	folder = strings.HasSuffix(w.typed, "/") || before.means(aFolder) || f.s.at(i+1).means(aFolder)
	if w.path && !strings.Contains(w.typed, "://") && !strings.Contains(w.typed, "@") || w.quoted && (f.s.at(i-1).class&dictation == 0 && !f.awaitsText(i)) {
		return w.parts, folder
	}
	if w.parts.count() != 1 || w.class&^timing != 0 || w.path || w.quoted || i == f.clause.head && f.clause.mood != fragment || w.means(aFile|aFolder) {
		return 0, false
	}
	last := i+1 == f.clause.words.end() || f.s.at(i+1).is(empty)
	beside := f.s.at(i+1).means(aFolder) || f.s.at(i+1).text == "file" || (before.means(aFolder) || before.text == "file") && last
	goesTo := f.hasPath() && last && slices.Contains([]string{"to", "into", "in", "under"}, f.prepositionBefore(i))
	if beside || goesTo {
		return w.parts, folder
	}
	return 0, false
}

// awaitsText reports whether the quotation at word i is better taken for text, because another word is the path.
func (f *fit) awaitsText(i int) bool {
	return len(f.openTexts()) > 0 && (f.hasPath() || slices.ContainsFunc(f.s.words[i+1:], func(w *word) bool { return w.path || w.quoted }) || f.does(toFind))
}

// openTexts returns the parameters of free text that have no value. Optional ones count only if none is required.
func (f *fit) openTexts() (open []int) {
	required := slices.ContainsFunc(f.parameters, func(p *parameter) bool {
		return p.Required && p.values == nil && (p.Type == card.TextValue || p.Type == card.PathValue)
	})
	for i := range f.parameters {
		if p := f.parameters[i]; p.Type == card.TextValue && p.values == nil && len(f.arguments[i]) == 0 && (p.Required || !required) && !p.isNamed(aTime) {
			open = append(open, i)
		}
	}
	return open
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
	// "To Sam" is for a recipient, and a quotation for the text itself.
	for _, p := range slices.Clone(open) {
		parameter := f.parameters[p]
		at := slices.IndexFunc(stretches, func(words mask) bool {
			first, lead := f.s.at(words.first()), f.prepositionBefore(words.first())
			before := f.s.at(words.first() - 1)
			if before.is(filler | preposition) {
				before = f.s.at(words.first() - 2)
			}
			return parameter.isDestination() && !first.quoted && (lead == "to" || words.first() == f.s.after(f.clause.head) && f.does(toSend|toMessage)) ||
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
	if len(open) == 1 && len(stretches) == 1 {
		f.bindText(open[0], stretches[0])
	}
}

func (f *fit) bindText(p int, words mask) {
	// An unknown verb is not the text: "juggle the list".
	if words.has(f.clause.head) && f.clause.mood == order && !f.clause.loose {
		return
	}
	// Without its noun, "play a joke on Sam" may be about anything.
	if !f.object && !f.listed && !f.hasPath() && f.s.with(words, preposition) != 0 && !f.does(toFind|toRemind|toPlay) {
		return
	}
	// What goes into a file is quoted, or comes before "to FILE".
	if f.hasPath() && !f.ReadOnly && !f.s.words[words.first()].quoted && (!f.s.at(words.end()).is(preposition) || !f.s.at(f.clause.head).means(toWrite|toReplace)) {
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
		content := run &^ f.s.with(run, empty|dictation|auxiliary|wh)
		if content != 0 && f.s.with(run, vague) != content {
			list = append(list, span(f.textStart(run, content), content.end()))
		}
		run = 0
	}
	for _, i := range (f.clause.words &^ span(0, f.clause.head)).positions() {
		w := f.s.words[i]
		// A word of the capability may stand inside the text, or end it: "water the plants" for a list of tasks.
		inside := run&^f.s.with(run, empty) != 0 && !f.isText(i) && !f.schedule.words.has(i) && !f.s.at(i-1).is(empty) && f.free().has(i+1) && !f.s.at(i+1).is(empty)
		if f.used.has(i) && !inside || i == f.clause.head && (w.is(lightVerb|wishing) || w.parts.count() > 1 && w.is(empty)) || w.parts == 0 && !run.has(i-1) {
			end()
			continue
		}
		if w.quoted || split && w.is(preposition|dictation) {
			end()
		}
		if run |= span(i, i+1); w.quoted {
			end()
		}
	}
	end()
	return list
}

// textStart keeps the start of a title or a sentence: "The Wall", "that dinner is ready".
func (f *fit) textStart(run, content mask) int {
	start := content.first()
	if before := f.s.at(start - 1); run.has(start-1) && before.is(determiner) && (before.typed[0] < 'a' || f.s.with(run, auxiliary) != 0) && before.text != "that" {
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
