package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// bindNumbers gives each number to the parameter that it is named with, has the unit of, or is left for.
func (f *fit) bindNumbers() {
	if f.s.numbers == 0 {
		return
	}
	for _, named := range []bool{true, false} {
		for _, i := range (f.free() & f.s.numbers).positions() {
			before := f.s.at(i - 1)
			if before.text == "every" || before.text == "in" && !f.concerns(timed) || before.text == "after" {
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
	least, hasLeast := thousandths(parameter.Min)
	most, hasMost := thousandths(parameter.Max)
	text := w.number.digits
	if secondsIn[w.number.unit] != 0 {
		text = decimal(n)
	}
	f.score += completionScore
	if w.number.unit != "" && w.number.unit == parameter.unit {
		f.score += completionScore
	}
	if hasLeast && n < least || hasMost && n > most || parameter.Type == card.IntegerValue && strings.Contains(text, ".") ||
		parameter.values != nil && !slices.Contains(parameter.Values, text) {
		f.used, f.problem = f.used|w.parts, parameter.rejects(w.typed)
		return
	}
	f.bind(p, text, w.parts)
}
