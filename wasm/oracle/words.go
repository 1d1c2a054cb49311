package oracle

import (
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// maxDetail bounds, in bytes, what a report quotes of one job or problem.
const maxDetail = 240

// count writes n with the wording that agrees with it.
func count[N int | int64](n N, singular, plural string) string {
	return strconv.FormatInt(int64(n), 10) + " " + agree(n, singular, plural)
}

func agree[N int | int64](n N, singular, plural string) string {
	if n == 1 {
		return singular
	}
	return plural
}

// span words a number of seconds, rounded down to one unit.
func span(seconds int64) string {
	const minute, hour, day = 60, 3600, 86400
	switch {
	case seconds < minute:
		return "under a minute"
	case seconds < 2*hour:
		return count(seconds/minute, "minute", "minutes")
	case seconds < 2*day:
		return count(seconds/hour, "hour", "hours")
	}
	return count(seconds/day, "day", "days")
}

func (in *Inquiry) ago(at int64) string {
	if in.Now-at < 60 {
		return "just now"
	}
	return span(in.Now-at) + " ago"
}

// series joins items as "a, b and c".
func series(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// some joins the names that are known of total things.
func some(names []string, total int) string {
	if total > len(names) && len(names) > 0 {
		return strings.Join(names, ", ") + " and " + strconv.Itoa(total-len(names)) + " more"
	}
	return series(names)
}

// sentence clips words from elsewhere and ends them with a full stop.
func sentence(s string) string {
	if strings.IndexByte(s, '\n') >= 0 {
		s = strings.Join(strings.Fields(s), " ")
	}
	return withStop(card.Clip(strings.TrimSpace(s), maxDetail))
}

func withStop(s string) string {
	if s == "" || strings.ContainsAny(s[len(s)-1:], ".!?") || strings.HasSuffix(s, "…") {
		return s
	}
	return s + "."
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	kept := all[:0]
	for _, s := range all {
		if s != "" {
			kept = append(kept, s)
		}
	}
	return strings.Join(kept, " ")
}

// andMore closes a list of shown rows that stands for total things.
func andMore(rows []card.Row, total int) []card.Row {
	if total <= len(rows) {
		return rows
	}
	return append(rows, card.Row{Value: strconv.Itoa(total-len(rows)) + " not shown here."})
}

// sortBy is a stable insertion sort for short lists. Each use of the library's
// sort would add up to 10 KB to the core.
func sortBy[T any](list []T, key func(*T) int64) {
	for i := 1; i < len(list); i++ {
		for j := i; j > 0 && key(&list[j]) < key(&list[j-1]); j-- {
			list[j], list[j-1] = list[j-1], list[j]
		}
	}
}
