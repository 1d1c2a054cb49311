package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// schedule is a time that a clause puts its request off until.
type schedule struct {
	words   mask
	repeats bool
	// clock is the minute of the day, or -1.
	clock int
	// part is the part of the day that is named, as its usual hour, or -1.
	part     int
	weekdays []string
	monthly  bool
	// every and delay are in seconds.
	every, delay int
	// skips is set for "every other Monday" or "every 2 months", which no field can say.
	skips bool
}

var (
	weekdays   = strings.Fields("sunday monday tuesday wednesday thursday friday saturday")
	partsOfDay = map[string]int{
		"midnight": 0, "morning": 8, "noon": 12, "midday": 12, "lunchtime": 12, "afternoon": 15, "evening": 19,
		"tonight": 23, "night": 23, "nightly": 23, "overnight": 3, "bedtime": 22,
	}
)

// readSchedule finds the words of time among the given ones.
func readSchedule(s *sentence, words mask) schedule {
	t := schedule{clock: -1, part: -1}
	unmarked := false // the clock has no am or pm
	for _, i := range (words & s.times).positions() {
		w := s.words[i]
		if w.class&timing == 0 && w.number.digits == "" && (i == 0 || s.words[i-1].class&determiner == 0 && s.words[i-1].text != "other") {
			continue
		}
		before := s.at(i - 1).text
		every := before == "every" || before == "each" || before == "other" && s.at(i-2).text == "every"
		milliseconds, lasts := w.number.in("second")
		seconds := milliseconds / 1000
		switch {
		case w.isNumber() && (w.number.isClock() || w.number.unit == "" && (before == "at" || before == "around" || before == "until")):
			t.clock, unmarked = minuteOfDay(w.number), w.number.unit != "am" && w.number.unit != "pm"
		case w.isNumber() && lasts && w.number.unit != "" && every:
			t.every = int(seconds)
		case w.isNumber() && lasts && w.number.unit != "" && (before == "in" || before == "after"):
			t.delay = int(seconds)
		case w.isNumber() && before == "once":
			t.every, t.repeats = int(seconds), true
		case every && secondsIn[units[w.text]] != 0:
			if t.every = int(secondsIn[units[w.text]]); before == "other" {
				t.every *= 2
			}
		case w.is(timing) || every && w.text == "month":
			t.add(w.text)
			t.skips = t.skips || every && before == "other"
		default:
			t.skips = t.skips || every && w.isNumber()
			continue
		}
		t.words, t.repeats = t.words|w.parts, t.repeats || every
		for j := i - 1; words.has(j) && j >= i-2 && slices.Contains(timeLeads, s.words[j].text); j-- {
			t.words |= span(j, j+1)
		}
	}
	if unmarked && t.clock >= 60 && t.clock < 12*60 && t.part > 12 && (t.part < 23 || t.clock >= 6*60) {
		t.clock += 12 * 60 // "at 7 in the evening", but not "at 3 every night"
	} else if unmarked && t.clock/60 == 12 && t.part == 23 {
		t.clock -= 12 * 60 // "at 12 at night"
	}
	return t
}

var timeLeads = strings.Fields("at around until in after on every each other once this next the")

func (t *schedule) add(text string) {
	single := strings.TrimSuffix(text, "s")
	if hour, ok := partsOfDay[single]; ok {
		t.part = hour
	}
	if day := slices.Index(weekdays, single); day >= 0 {
		t.weekdays = append(t.weekdays, strconv.Itoa(day))
	}
	switch single {
	case "weekday":
		t.weekdays = append(t.weekdays, "1-5")
	case "weekend":
		t.weekdays = append(t.weekdays, "6,0")
	case "hourly":
		t.every = 3600
	case "weekly":
		t.every = 7 * 86400
	case "month", "monthly":
		t.monthly = true
	}
	t.repeats = t.repeats || single != text || strings.HasSuffix(text, "ly")
}

// minuteOfDay returns -1 for what is no time of day.
func minuteOfDay(q quantity) int {
	hours, minutes, _ := strings.Cut(strings.ReplaceAll(q.digits, ".", ":"), ":")
	hour, err := strconv.Atoi(hours)
	minute, _ := strconv.Atoi(minutes) // there may be none
	if err != nil || hour < 0 || hour > 24 || minute > 59 {
		return -1
	}
	if q.unit == "am" || q.unit == "pm" {
		hour %= 12
	}
	if q.unit == "pm" {
		hour += 12
	}
	return hour%24*60 + minute
}

// fields returns the five time fields of a crontab line, and whether the words gave the time of day.
func (t *schedule) fields() (fields string, exact bool) {
	days := "*"
	if t.weekdays != nil {
		days = strings.Join(t.weekdays, ",")
	} else if t.every >= 7*86400 {
		days = "0"
	}
	switch {
	case t.every > 0 && t.every < 3600:
		return "*/" + strconv.Itoa(max(t.every/60, 1)) + " * * * " + days, t.every >= 60 && 3600%t.every == 0
	case t.every == 3600:
		return "0 * * * " + days, true
	case t.every > 0 && t.every < 86400:
		return "0 */" + strconv.Itoa(t.every/3600) + " * * " + days, t.every%3600 == 0 && 86400%t.every == 0
	}
	clock, date := t.clock, "*"
	exact = clock >= 0 || t.part == 0 || t.part == 12
	if clock < 0 && t.part >= 0 {
		clock = t.part * 60
	} else if clock < 0 {
		clock = 3 * 60
	}
	if t.monthly {
		date = "1"
	} else if t.every > 86400 && t.every < 7*86400 {
		date = "*/" + strconv.Itoa(t.every/86400)
	}
	exact = exact && (date == "*" || days == "*") // given both, cron does not wait for both
	return strconv.Itoa(clock%60) + " " + strconv.Itoa(clock/60) + " " + date + " * " + days, exact && t.every <= 7*86400
}

const startsNothing = "Ancient schedules and watches nothing by itself. "

// explain says how cron, or the shell, would make the calls at this time.
func (t *schedule) explain(calls []card.Call) (note, cron string) {
	command := shellCommand(calls)
	if t.delay > 0 {
		return startsNothing + "Cron or a timer can ask later, and so can a shell: sleep " + strconv.Itoa(t.delay) + " && " + command, ""
	}
	fields, exact := t.fields()
	note = startsNothing + "This cron line (`crontab -e`) would ask for it"
	if !exact || t.skips {
		note += ", once you have checked its time"
	}
	if !t.repeats {
		note += "; it repeats until you remove it"
	}
	return note + ".", cronLine(fields, command)
}

// cronLine escapes per cent signs, which cron reads as line breaks.
func cronLine(fields, command string) string {
	return fields + " " + strings.NewReplacer("%", `\%`, "\n", " ", "\r", " ").Replace(command)
}

func shellCommand(calls []card.Call) string {
	if len(calls) == 0 {
		return "ancient do CAPABILITY"
	}
	commands := make([]string, len(calls))
	for i, call := range calls {
		commands[i] = "ancient do " + call.Capability
		for _, param := range call.Params {
			commands[i] += " " + shellQuote(param.Name+"="+param.Value)
		}
	}
	return strings.Join(commands, " && ")
}

func shellQuote(text string) string {
	if text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > 127 || !isLetter(byte(r)) && !isDigit(byte(r)) && !strings.ContainsRune("_-=./:,@+", r)
	}) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
