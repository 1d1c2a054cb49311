package oracle

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

var (
	weekdays = [...]string{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	months   = [...]string{
		"December", "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
	}
)

func weekday(n int) string { return weekdays[uint(n)%7] }
func month(n int) string   { return months[uint(n)%12] }

// when words the time of an event's last change: "yesterday at 14:02".
func (e *Event) when() string {
	at := e.UpdatedAt
	if len(at) < len("2006-01-02T15:04") {
		return "at an unknown time"
	}
	day := "today"
	switch {
	case e.DaysAgo == 1:
		day = "yesterday"
	case e.DaysAgo > 1 && e.DaysAgo < 7:
		day = "on " + weekday(e.Weekday)
	case e.DaysAgo != 0:
		m, _ := strconv.Atoi(at[5:7]) // the host wrote it
		if day = "on " + strings.TrimPrefix(at[8:10], "0") + " " + month(m); e.DaysAgo > 180 {
			day += " " + at[:4]
		}
	}
	return day + " at " + at[11:16]
}

// periodWords says a period back as it was asked: "since Monday". It is empty for all time.
func periodWords(p card.Period) string {
	preposition, words := namePeriod(p)
	if p.Part != "" {
		switch words {
		case "", "today":
			if words = "this " + p.Part; p.Part == "night" {
				words = "overnight"
			}
		case "yesterday":
			if words += " " + p.Part; p.Part == "night" {
				words = "last night"
			}
		default:
			words += " in the " + p.Part
		}
	}
	switch {
	case p.Clock != "" && words == "":
		preposition, words = "around ", p.Clock
	case p.Clock != "":
		words += " at " + p.Clock
	}
	if p.Bound != "" && words != "" && p.Last == 0 {
		preposition = p.Bound + " "
	} else if p.Bound == "before" && p.Last > 0 {
		preposition = "before "
	}
	return preposition + words
}

func namePeriod(p card.Period) (preposition, words string) {
	year := ""
	if p.Year > 0 {
		year = " " + strconv.Itoa(p.Year)
	}
	switch {
	case p.Month > 0 && p.Day > 0:
		return "on ", strconv.Itoa(p.Day) + " " + month(p.Month) + year
	case p.Month > 0:
		return "in ", month(p.Month) + year
	case p.Day > 0:
		return "on ", "day " + strconv.Itoa(p.Day) + " of the month"
	case p.Year > 0:
		return "in ", year[1:]
	case p.Weekday > 0:
		return "on ", weekday(p.Weekday)
	case p.Unit == "":
		return "", ""
	case p.Last == 1:
		return "in ", "the last " + p.Unit
	case p.Last > 1:
		return "in ", "the last " + strconv.Itoa(p.Last) + " " + p.Unit + "s"
	case p.Unit == "day" && p.Ago == 0:
		return "", "today"
	case p.Unit == "day" && p.Ago == 1:
		return "", "yesterday"
	case p.Ago == 0:
		return "", "this " + p.Unit
	case p.Ago == 1 && p.Unit != "minute" && p.Unit != "hour":
		return "", "last " + p.Unit
	}
	return "", count(p.Ago, p.Unit, p.Unit+"s") + " ago"
}
