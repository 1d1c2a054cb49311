package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/route/english"
)

// quantity is a number as it was said.
type quantity struct {
	// digits is a decimal number, or a time of day such as 7:30.
	digits string
	// unit is a name from units, or empty.
	unit string
}

// units maps each spelling to the unit's name.
var units = map[string]string{
	"s": "second", "sec": "second", "secs": "second", "second": "second", "seconds": "second",
	"m": "minute", "min": "minute", "mins": "minute", "minute": "minute", "minutes": "minute",
	"h": "hour", "hr": "hour", "hrs": "hour", "hour": "hour", "hours": "hour",
	"d": "day", "day": "day", "days": "day", "week": "week", "weeks": "week",
	"percent": "percent", "percentage": "percent", "pct": "percent",
	"c": "degree", "deg": "degree", "degree": "degree", "degrees": "degree", "celsius": "degree",
	"temperature": "degree", "centigrade": "degree",
	"f": "fahrenheit", "fahrenheit": "fahrenheit", "kb": "kilobyte", "mb": "megabyte", "gb": "gigabyte", "tb": "terabyte",
	"am": "am", "a.m": "am", "pm": "pm", "p.m": "pm", "oclock": "clock",
}

var secondsIn = map[string]int64{"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}

var (
	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
		"fifteen sixteen seventeen eighteen nineteen")
	tens = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
)

// opensNumber has the words that a quantity can start with.
var opensNumber = func() (s sieve) {
	for _, list := range [][]string{smallNumbers, tens, {"a", "an", "half", "quarter", "minus", "hundred"}} {
		for _, text := range list {
			s.add(text)
		}
	}
	return s
}()

func (q quantity) isClock() bool {
	return q.unit == "am" || q.unit == "pm" || q.unit == "clock" || strings.Contains(q.digits, ":")
}

// in converts the quantity to thousandths of a unit, which is empty where a parameter names none.
func (q quantity) in(unit string) (value int64, ok bool) {
	value, ok = thousandths(q.digits)
	switch {
	case !ok || q.isClock():
		return 0, false
	case secondsIn[q.unit] != 0 && secondsIn[unit] != 0:
		return value * secondsIn[q.unit] / secondsIn[unit], value < 1e12
	}
	return value, q.unit == "" || q.unit == unit || unit == "" && (q.unit == "percent" || q.unit == "degree") ||
		unit == "fahrenheit" && q.unit == "degree"
}

// thousandths reads a decimal number. Floating point would add 35 KB to the core.
func thousandths(digits string) (int64, bool) {
	whole, fraction, _ := strings.Cut(digits, ".")
	n, err := strconv.ParseInt(whole+(fraction + "000")[:3], 10, 64)
	return n, err == nil && whole != ""
}

func decimal(thousandths int64) string {
	sign := ""
	if thousandths < 0 {
		sign, thousandths = "-", -thousandths
	}
	digits := sign + strconv.FormatInt(thousandths/1000, 10) + "." + strconv.FormatInt(1000+thousandths%1000, 10)[1:]
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

// joinNumbers makes one word of each number, with its sign and its unit.
func (s *sentence) joinNumbers() {
	for i := 0; i < len(s.words); i++ {
		if text := s.words[i].text; text == "" || text[0]-'0' >= 10 && !opensNumber.mayHave(text) {
			continue
		}
		q, end := s.quantityAt(i)
		if end == i {
			continue
		}
		w, last := s.words[i], s.words[end-1]
		w.end, w.lastToken = last.end, last.lastToken
		if strings.HasSuffix(s.text[:w.start], " -") || s.text[:w.start] == "-" {
			q.digits, w.start = "-"+q.digits, w.start-1
		}
		if strings.HasPrefix(strings.TrimLeft(s.text[w.end:], " "), "%") {
			q.unit = "percent"
		}
		w.number, w.typed, w.text, w.stem = q, s.text[w.start:w.end], q.digits, q.digits
		s.words = slices.Delete(s.words, i+1, end)
	}
}

// quantityAt reads the quantity that starts at word i and returns where it ends, which is i if there is none.
func (s *sentence) quantityAt(i int) (q quantity, end int) {
	w := s.words[i]
	text := func(j int) string {
		if next := s.at(j); j == i || next.gap == english.NoGap && !next.quoted {
			return next.text
		}
		return ""
	}
	switch end = i + 1; {
	case w.quoted || w.path || w.text == "":
		return q, i
	case isDigit(w.text[0]):
		suffix := strings.TrimLeft(w.text, "0123456789.:")
		if q = (quantity{strings.TrimSuffix(w.text, suffix), units[suffix]}); suffix != "" && q.unit == "" {
			return q, i
		}
	case w.text == "minus" && end < len(s.words):
		if q, end = s.quantityAt(end); end == i+1 {
			return q, i
		}
		q.digits = "-" + q.digits
		return q, end
	case w.text == "half" && text(i+1) == "an" && text(i+2) == "hour":
		return quantity{"30", "minute"}, i + 3
	case w.text == "quarter" && text(i+1) == "of" && text(i+3) == "hour":
		return quantity{"15", "minute"}, i + 4
	case w.text == "half" && text(i+1) != "past":
		return quantity{"50", "percent"}, end
	case (w.text == "a" || w.text == "an") && secondsIn[text(i+1)] > 1:
		q.digits = "1"
	default:
		var n int
		if n, end = spelledNumber(text, i); end == i {
			return q, i
		}
		// "The first one" counts nothing.
		counts := units[text(end)] != "" || text(end) == "copy" || len(s.words) == 1 || slices.Contains([]string{"to", "at", "for"}, s.at(i-1).text)
		if n == 1 && !counts {
			return q, i
		}
		q.digits = strconv.Itoa(n)
	}
	if text(end) == "and" && text(end+1) == "a" && text(end+2) == "half" {
		q.digits, end = q.digits+".5", end+3
	} else if digit := slices.Index(smallNumbers[:10], text(end+1)); text(end) == "point" && digit >= 0 {
		q.digits, end = q.digits+"."+strconv.Itoa(digit), end+2
	}
	if text(end) == "per" && text(end+1) == "cent" {
		return quantity{q.digits, "percent"}, end + 2
	}
	for unit := units[text(end)]; unit != "" && (q.unit == "" || q.unit == "degree"); unit = units[text(end)] {
		q.unit, end = unit, end+1
	}
	if q.unit == "hour" && text(end) == "and" && text(end+1) == "a" && text(end+2) == "half" {
		q.digits, end = q.digits+".5", end+3
	}
	return q, end
}

// spelledNumber reads "twenty one" or "a hundred and five" from word i on.
func spelledNumber(text func(int) string, i int) (n, end int) {
	end = i
	if first := text(i); (first == "a" || first == "an") && text(i+1) != "hundred" {
		return 0, i
	}
	if hundreds := slices.Index(smallNumbers, text(i)); text(i+1) == "hundred" && (hundreds > 0 || text(i) == "a") {
		n, end = 100*max(hundreds, 1), i+2
	} else if text(i) == "hundred" {
		n, end = 100, i+1
	}
	if n > 0 && text(end) == "and" && (slices.Contains(smallNumbers, text(end+1)) || slices.Contains(tens, text(end+1))) {
		end++
	}
	below := smallNumbers
	if ten := slices.Index(tens, text(end)); ten >= 0 {
		n, end, below = n+20+10*ten, end+1, smallNumbers[:10]
	}
	if small := slices.Index(below, text(end)); small >= 0 {
		n, end = n+small, end+1
	}
	return n, end
}
