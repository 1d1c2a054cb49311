package inquiry

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// span is a stretch of time. An end that is zero is open, and until is excluded.
type span struct{ from, until time.Time }

func (s span) micros() (since, until int64) {
	if !s.from.IsZero() {
		since = s.from.UnixMicro()
	}
	if !s.until.IsZero() {
		until = s.until.UnixMicro()
	}
	return since, until
}

// partsOfDay are hours from midnight. A night runs into the next day.
var partsOfDay = map[string][2]int{"morning": {0, 12}, "afternoon": {12, 18}, "evening": {17, 24}, "night": {18, 30}}

// resolve places a period in the calendar of now's time zone.
func resolve(p card.Period, now time.Time) span {
	if p == (card.Period{}) {
		return span{}
	}
	s := wholeUnits(p, now)
	day := s.from
	if hours, ok := partsOfDay[p.Part]; ok && p.Last == 0 {
		if p.Part == "night" && at(day, hours[0], 0).After(now) {
			day = day.AddDate(0, 0, -1) // "overnight", asked by day
		}
		s = span{at(day, hours[0], 0), at(day, hours[1], 0)}
	}
	if clock, err := time.Parse("15:04", p.Clock); err == nil {
		moment := at(day, clock.Hour(), clock.Minute())
		if moment.After(now) && p.Bound != "before" {
			moment = moment.AddDate(0, 0, -1)
		}
		if s = (span{moment, moment}); p.Bound == "" {
			s = span{moment.Add(-time.Hour), moment.Add(time.Hour)}
		}
	}
	switch p.Bound {
	case "since":
		return span{from: s.from}
	case "before":
		return span{until: s.from}
	}
	return s
}

func at(day time.Time, hour, minute int) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), hour, minute, 0, 0, day.Location())
}

// wholeUnits is the period without its part of the day, its clock or its bound. Weeks begin on Monday.
func wholeUnits(p card.Period, now time.Time) span {
	today := at(now, 0, 0)
	date := func(year, month, day int) time.Time {
		return time.Date(year, time.Month(month), day, 0, 0, 0, 0, now.Location())
	}
	latest := func(weekday int) time.Time { return today.AddDate(0, 0, -(int(now.Weekday())-weekday%7+7)%7) }
	one := func(from time.Time, unit string) span { return span{from, shift(from, unit, 1)} }
	switch {
	case p.Month > 0:
		from := date(max(p.Year, 0), p.Month, max(p.Day, 1))
		if p.Year == 0 {
			if from = date(now.Year(), p.Month, max(p.Day, 1)); from.After(now) {
				from = from.AddDate(-1, 0, 0)
			}
		}
		if p.Day == 0 {
			return one(from, "month")
		}
		return one(from, "day")
	case p.Day > now.Day():
		from := date(now.Year(), int(now.Month())-1, p.Day)
		if from.Day() != p.Day { // last month had no such day, so the one before it had
			from = date(now.Year(), int(now.Month())-2, p.Day)
		}
		return one(from, "day")
	case p.Day > 0:
		return one(date(now.Year(), int(now.Month()), p.Day), "day")
	case p.Year > 0:
		return one(date(p.Year, 1, 1), "year")
	case p.Weekday > 0 && p.Ago > 0 && latest(p.Weekday).Equal(today): // "last Monday", on a Monday
		return one(today.AddDate(0, 0, -7), "day")
	case p.Weekday > 0:
		return one(latest(p.Weekday), "day")
	case p.Last > 0:
		return span{from: shift(now, p.Unit, -p.Last)}
	}
	switch p.Unit {
	case "minute", "hour":
		// "Two hours ago" is a guess, so it takes in a unit on either side.
		return span{shift(now, p.Unit, -p.Ago-1), shift(now, p.Unit, min(1-p.Ago, 1))}
	case "weekend":
		saturday, weeks := latest(int(time.Saturday)), p.Ago
		if weeks > 0 && !now.Before(saturday.AddDate(0, 0, 2)) {
			weeks-- // on a weekday, "last weekend" is the latest one
		}
		return span{saturday.AddDate(0, 0, -7*weeks), saturday.AddDate(0, 0, 2-7*weeks)}
	case "week":
		return one(shift(latest(int(time.Monday)), p.Unit, -p.Ago), p.Unit)
	case "month":
		return one(date(now.Year(), int(now.Month())-p.Ago, 1), p.Unit)
	case "year":
		return one(date(now.Year()-p.Ago, 1, 1), p.Unit)
	}
	return one(today.AddDate(0, 0, -p.Ago), "day")
}

func shift(t time.Time, unit string, n int) time.Time {
	const furthest = 100_000 // keeps a duration from overflowing
	switch n = min(max(n, -furthest), furthest); unit {
	case "minute":
		return t.Add(time.Duration(n) * time.Minute)
	case "hour":
		return t.Add(time.Duration(n) * time.Hour)
	case "week", "weekend":
		return t.AddDate(0, 0, 7*n)
	case "month":
		return t.AddDate(0, n, 0)
	case "year":
		return t.AddDate(n, 0, 0)
	}
	return t.AddDate(0, 0, n)
}

var unitNames = map[string]string{
	"m": "minute", "min": "minute", "minute": "minute", "h": "hour", "hr": "hour", "hour": "hour", "d": "day", "day": "day",
	"w": "week", "week": "week", "weekend": "weekend", "mo": "month", "month": "month", "y": "year", "year": "year",
}

// parseSpan reads the time of a filter: a date, a clock time, a day's or a
// month's name, "last week", or an age such as "3h" or "2 days ago".
func parseSpan(typed string, now time.Time) (span, error) {
	text := strings.ToLower(strings.Join(strings.Fields(typed), " "))
	if text == "" {
		return span{}, nil
	}
	for _, form := range [...]struct{ layout, unit string }{
		{time.RFC3339, ""}, {"2006-01-02T15:04:05", ""}, {"2006-01-02T15:04", ""}, {time.DateTime, ""}, {"2006-01-02 15:04", ""},
		{time.DateOnly, "day"}, {"2006-01", "month"}, {"2006", "year"},
	} {
		if t, err := time.ParseInLocation(form.layout, strings.ToUpper(text), now.Location()); err == nil && form.unit == "" {
			return span{t, t}, nil
		} else if err == nil {
			return span{t, shift(t, form.unit, 1)}, nil
		}
	}
	if period, ok := parsePeriod(text); ok {
		s := resolve(period, now)
		if s.until.IsZero() { // an age or a clock time is one moment
			s.until = s.from
		}
		return s, nil
	}
	return span{}, fmt.Errorf("%q is not a time: try yesterday, monday, march, last week, 3h, 2 days, 14:30 or 2026-03-14", card.Clip(typed, 80))
}

func parsePeriod(text string) (p card.Period, ok bool) {
	name, last := strings.CutPrefix(strings.TrimPrefix(text, "this "), "last ")
	if last {
		p.Ago = 1
	}
	if ago := slices.Index([]string{"today", "yesterday"}, text); ago >= 0 {
		return card.Period{Unit: "day", Ago: ago}, true
	}
	if name != text && len(name) > 2 && unitNames[name] != "" {
		p.Unit = unitNames[name]
		return p, true
	}
	for day := time.Monday; day <= 7; day++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower((day%7).String()), name) {
			p.Weekday = int(day)
			return p, true
		}
	}
	for _, layout := range [...]string{"January", "Jan", "2 January", "2 Jan", "January 2", "Jan 2"} {
		if t, err := time.Parse(layout, name); err == nil {
			if p = (card.Period{Month: int(t.Month())}); strings.Contains(layout, "2") {
				p.Day = t.Day()
			}
			return p, true
		}
	}
	for _, layout := range [...]string{"15:04", "3pm", "3:04pm"} {
		if t, err := time.Parse(layout, strings.ReplaceAll(name, " ", "")); err == nil {
			return card.Period{Clock: t.Format("15:04"), Bound: "since"}, true
		}
	}
	unit := strings.TrimLeft(strings.TrimSuffix(name, " ago"), "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSuffix(name, " ago"), unit))
	p = card.Period{Unit: unitNames[strings.TrimSuffix(strings.TrimSpace(unit), "s")], Last: n}
	return p, err == nil && n > 0 && p.Unit != ""
}
