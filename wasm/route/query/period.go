package query

import (
	"strings"
	"sync"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

// timeKind is the part that a word can play in a period.
type timeKind uint8

const (
	unitWord  timeKind = iota + 1 // week
	dayWord                       // yesterday; its value is how many days ago
	nightWord                     // tonight; likewise
	partWord                      // morning
	weekdayWord
	monthWord
	clockWord // noon
	countWord // three
	thisWord
	lastWord
	pastWord
	agoWord
	boundWord // since
	linkWord  // during
)

type timeWord struct {
	kind  timeKind
	value int
	text  string // its name in a card.Period
	size  int    // of its spelling
}

var noTimeWord timeWord

// timeTable finds a word by its stem, which covers plurals, possessives and
// repaired typos. It is open-addressed, since a map is slow in WASM.
type timeTable [512]struct {
	stem uint64
	word *timeWord
}

// slot returns where a stem's word is, or belongs.
func (t *timeTable) slot(stem uint64) int {
	i := int(stem >> 55)
	for t[i].stem != stem && t[i].word != nil {
		i = (i + 1) % len(t)
	}
	return i
}

var timeWords = sync.OnceValue(func() *timeTable {
	words := new(timeTable)
	// Each entry is a name and its other spellings, and is worth one more than the entry before.
	add := func(kind timeKind, first int, entries string) {
		for i, entry := range strings.Fields(entries) {
			name, _, _ := strings.Cut(entry, "/")
			for spelling := range strings.SplitSeq(entry, "/") {
				stem := english.StemOf(spelling)
				slot := &words[words.slot(stem)]
				slot.stem, slot.word = stem, &timeWord{kind, first + i, name, len(spelling)}
			}
		}
	}
	add(unitWord, 0, "minute/min hour/hr/hrs/h day/d weekend week/wk/wks/w month year/yr fortnight")
	add(dayWord, 0, "today/2day/tday/todya/toady/tody yesterday/yday/yest/ystrday/yesturday")
	add(nightWord, 0, "tonight/tonite overnight")
	add(partWord, 0, "morning afternoon/arvo evening night/nite")
	add(weekdayWord, 1, "monday/mon tuesday/tue/tues wednesday/wed/weds thursday/thu/thur friday/fri saturday/sat sunday/sun")
	add(monthWord, 1, "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sep/sept october/oct november/nov december/dec")
	add(clockWord, 0, "00:00/midnight 08:00/breakfast 12:00/noon/midday/lunch/lunchtime 18:00/dinner/teatime")
	add(countWord, 1, "one two/couple three/few/several four five six seven eight nine ten eleven twelve thirteen fourteen fifteen")
	for i, name := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		add(countWord, 20+10*i, name)
	}
	add(thisWord, 0, "this/current")
	add(lastWord, 0, "last/previous/lst")
	add(pastWord, 0, "past")
	add(agoWord, 0, "ago/back")
	add(boundWord, 0, "since/after before/until/till")
	add(linkWord, 0, "in/during/over/within/from/for/earlier/throughout")
	return words
})

// periodParser reads a period at one place in a message.
type periodParser struct {
	m      *english.Message
	words  []*timeWord // one for each word
	at     int
	period card.Period
}

func (p *periodParser) reset(m *english.Message) (mayHavePeriod bool) {
	p.m, p.words = m, p.words[:0]
	known := timeWords()
	for i := range m.Words {
		w, word := &m.Words[i], &noTimeWord
		// "Wedding" is no Wednesday.
		if found := known[known.slot(w.Stem)].word; found != nil && !w.Quoted && len(m.Letters(w)) <= found.size+1 {
			word = found
		}
		mayHavePeriod = mayHavePeriod || word.kind != 0 && word.kind <= clockWord || w.Shape == english.Number && !w.Quoted
		p.words = append(p.words, word)
	}
	return mayHavePeriod
}

// parse returns the end of the period that starts at word from, or from if none does.
func (p *periodParser) parse(from int) int {
	if w := &p.m.Words[from]; p.words[from].kind == 0 && w.Shape != english.Number && w.End-w.Start > int32(len("around")) || w.Is(english.Wh|english.Auxiliary|english.Subject) {
		return from
	}
	p.at, p.period = from, card.Period{}
	bound, bounded := p.take(boundWord)
	introduced := bounded
	for p.is(linkWord) {
		p.at++
		introduced = true
	}
	found := p.clock(bounded)
	for first := true; first || found; first = false {
		start, before := p.at, p.period
		if !p.day(introduced || found) && !p.clock(false) && !p.part(found) {
			p.at, p.period = start, before
			break
		}
		found = true
	}
	if !found {
		return from
	}
	if p.period.Bound == "" {
		p.period.Bound = bound.text
	}
	return p.at
}

func (p *periodParser) is(kind timeKind) bool {
	return p.at < len(p.words) && p.words[p.at].kind == kind
}

func (p *periodParser) take(kind timeKind) (*timeWord, bool) {
	if !p.is(kind) {
		return &noTimeWord, false
	}
	p.at++
	return p.words[p.at-1], true
}

func (p *periodParser) letters() string {
	if p.at >= len(p.words) {
		return ""
	}
	return p.m.Term(p.at, 1)
}

func (p *periodParser) skip(word string) bool {
	found := p.at < len(p.words) && string(p.m.Letters(&p.m.Words[p.at])) == word
	if found {
		p.at++
	}
	return found
}

// digits splits the leading number from the rest of a word.
func digits(word string) (number int, rest string) {
	const longest = 4
	i := 0
	for ; i < min(len(word), longest) && word[i]-'0' < 10; i++ {
		number = number*10 + int(word[i]-'0')
	}
	return number, word[i:]
}

// number returns the digits of the next word and what follows them, without taking it.
func (p *periodParser) number() (value int, rest string, ok bool) {
	if p.at >= len(p.words) || p.m.Words[p.at].Shape != english.Number {
		return 0, "", false
	}
	value, rest = digits(p.letters())
	return value, rest, true
}

// day reads what names a day or a longer span. After a word such as "in" or
// "since", one that has other meanings is enough: "may", "sat".
func (p *periodParser) day(introduced bool) bool {
	if p.period.Unit != "" || p.period.Weekday+p.period.Month+p.period.Year != 0 {
		return false
	}
	introduced = p.skip("on") || p.skip("at") || introduced
	the := p.skip("the")
	start := p.at
	if p.skip("day") && p.skip("before") && p.is(dayWord) {
		p.period.Unit, p.period.Ago = "day", p.words[p.at].value+1
		p.at++
		return true
	}
	p.at = start
	if day, ok := p.take(dayWord); ok {
		p.period.Unit, p.period.Ago = "day", day.value
		return true
	}
	if night, ok := p.take(nightWord); ok {
		p.period.Unit, p.period.Ago, p.period.Part = "day", night.value, "night"
		if night.value == 0 {
			p.period.Part = "evening"
		}
		return true
	}
	if p.date(introduced) {
		return true
	}
	p.at = start
	return p.span(the, introduced)
}

// date reads "2026-03-14", "14 March", "March 14th 2026", "in March" or "in 2025".
func (p *periodParser) date(introduced bool) bool {
	var date card.Period
	if year, rest, ok := p.number(); ok && year >= 2000 && year < 2200 {
		date.Year = year
		p.at++
		date.Month = p.afterHyphen()
		date.Day = p.afterHyphen()
		if rest != "" || date.Month > 12 || date.Day > 31 || date.Month == 0 && !introduced {
			return false
		}
		p.period.Year, p.period.Month, p.period.Day = date.Year, date.Month, date.Day
		return true
	}
	if date.Day = p.dayOfMonth(); date.Day > 0 {
		p.skip("of")
	}
	_, last := p.take(lastWord)
	month, ok := p.take(monthWord)
	if !ok {
		return false
	}
	if date.Day == 0 {
		date.Day = p.dayOfMonth()
	}
	if year, rest, ok := p.number(); ok && rest == "" && year >= 2000 && year < 2200 {
		date.Year = year
		p.at++
	}
	if !introduced && !last && date.Day+date.Year == 0 && month.text == "may" {
		return false
	}
	p.period.Year, p.period.Month, p.period.Day = date.Year, month.value, date.Day
	return true
}

// afterHyphen reads the next number of 2026-03-14, or returns 0.
func (p *periodParser) afterHyphen() int {
	value, rest, ok := p.number()
	if !ok || rest != "" || p.m.Text[p.m.Words[p.at].Start-1] != '-' {
		return 0
	}
	p.at++
	return value
}

func (p *periodParser) dayOfMonth() int {
	start := p.at
	p.skip("the")
	if day, rest, ok := p.number(); ok && day >= 1 && day <= 31 && (rest == "" || rest == "st" || rest == "nd" || rest == "rd" || rest == "th") {
		p.at++
		return day
	}
	p.at = start
	return 0
}

// span reads "this week", "last night", "on Monday", "the past 3 hours" or "two days ago".
func (p *periodParser) span(the, introduced bool) bool {
	_, this := p.take(thisWord)
	_, last := p.take(lastWord)
	_, past := p.take(pastWord)
	if p.is(weekdayWord) && (introduced || this || last || len(p.letters()) > 3) {
		p.period.Weekday = p.words[p.at].value
		p.at++
		return true
	}
	if p.is(partWord) && (this || last || the && introduced) {
		p.period.Unit, p.period.Part = "day", p.words[p.at].text
		if last || p.period.Part == "night" {
			p.period.Ago = 1
		}
		p.at++
		return true
	}
	count, unit := p.length()
	_, ago := p.take(agoWord)
	switch {
	case unit == "":
		return false
	case ago && (unit == "minute" || unit == "hour"):
		p.period.Last = max(count, 1) * 2 // people say it roughly
	case ago:
		p.period.Ago = max(count, 1)
	case unit == "weekend" && (this || last || past || the):
	case this && !past && !last && count == 0:
	case last && count == 0 && !the && !this && unit != "hour" && unit != "minute":
		p.period.Ago = 1
	case last || past || introduced && count > 1:
		p.period.Last = max(count, 1)
	default:
		return false
	}
	p.period.Unit = unit
	return true
}

// length reads "3 days", "a couple of hours", "24h", "half an hour" or a bare unit, whose count is 0.
func (p *periodParser) length() (count int, unit string) {
	half := p.skip("half")
	_ = p.skip("a") || p.skip("an")
	if value, rest, ok := p.number(); ok {
		count = value
		p.at++
		if word := timeWords()[timeWords().slot(english.StemOf(rest))].word; word != nil && word.kind == unitWord {
			unit = word.text
		} else if rest != "" {
			return 0, ""
		}
	}
	for p.is(countWord) { // "twenty four"
		count += p.words[p.at].value
		p.at++
	}
	if count > 0 {
		p.skip("of")
	}
	if unit == "" {
		word, _ := p.take(unitWord)
		unit = word.text
	}
	switch {
	case half && unit == "hour":
		return 30, "minute"
	case unit == "fortnight":
		return 2 * max(count, 1), "week"
	}
	return count, unit
}

// part reads the "morning" of "yesterday morning".
func (p *periodParser) part(afterDay bool) bool {
	if !afterDay || p.period.Part != "" || p.period.Clock != "" {
		return false
	}
	part, ok := p.take(partWord)
	p.period.Part = part.text
	return ok
}

// clock reads "at 3pm", "14:30" or "since noon".
func (p *periodParser) clock(bounded bool) bool {
	start := p.at
	if bound, ok := p.take(boundWord); ok {
		bounded = true
		defer func() {
			if p.at > start {
				p.period.Bound = bound.text
			}
		}()
	}
	bounded = p.skip("at") || p.skip("around") || bounded
	if p.is(clockWord) && bounded && p.period.Clock == "" {
		p.period.Clock = p.words[p.at].text
		p.at++
		return true
	}
	hour, rest, ok := p.number()
	minute, exact := 0, strings.HasPrefix(rest, ":")
	if exact {
		minute, rest = digits(rest[1:])
	}
	if p.at++; ok && rest == "" && (p.letters() == "am" || p.letters() == "pm") {
		rest = p.letters()
		p.at++
	}
	switch {
	case !ok || p.period.Clock != "" || hour > 23 || minute > 59 || rest != "am" && rest != "pm" && (rest != "" || !exact):
		p.at = start
		return false
	case rest == "pm":
		hour = hour%12 + 12
	case rest == "am":
		hour %= 12
	}
	p.period.Clock = string([]byte{'0' + byte(hour/10), '0' + byte(hour%10), ':', '0' + byte(minute/10), '0' + byte(minute%10)})
	return true
}
