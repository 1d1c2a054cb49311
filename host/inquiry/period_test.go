package inquiry

import (
	"testing"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// tuesday is two days after the clocks went forward in Berlin.
func tuesday(t testing.TB) time.Time {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2026, time.March, 31, 10, 30, 0, 0, zone)
}

func (s span) String() string {
	end := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.Format("06-01-02 15:04")
	}
	return end(s.from) + ".." + end(s.until)
}

func TestPeriodsFollowTheCalendarOfTheZone(t *testing.T) {
	for period, want := range map[card.Period]string{
		{}:                                     "..",
		{Unit: "day"}:                          "26-03-31 00:00..26-04-01 00:00",
		{Unit: "day", Ago: 2}:                  "26-03-29 00:00..26-03-30 00:00",
		{Unit: "day", Ago: 1, Part: "night"}:   "26-03-30 18:00..26-03-31 06:00",
		{Part: "night"}:                        "26-03-30 18:00..26-03-31 06:00",
		{Part: "morning"}:                      "26-03-31 00:00..26-03-31 12:00",
		{Unit: "hour", Last: 3}:                "26-03-31 07:30..",
		{Unit: "week"}:                         "26-03-30 00:00..26-04-06 00:00",
		{Unit: "week", Ago: 1}:                 "26-03-23 00:00..26-03-30 00:00",
		{Unit: "weekend", Ago: 1}:              "26-03-28 00:00..26-03-30 00:00",
		{Unit: "month", Ago: 1}:                "26-02-01 00:00..26-03-01 00:00",
		{Weekday: 7}:                           "26-03-29 00:00..26-03-30 00:00",
		{Weekday: 2, Ago: 1}:                   "26-03-24 00:00..26-03-25 00:00",
		{Weekday: 1, Bound: "since"}:           "26-03-30 00:00..",
		{Month: 12}:                            "25-12-01 00:00..26-01-01 00:00",
		{Month: 3, Day: 14}:                    "26-03-14 00:00..26-03-15 00:00",
		{Clock: "15:00", Bound: "since"}:       "26-03-30 15:00..",
		{Unit: "day", Ago: 1, Bound: "before"}: "..26-03-30 00:00",
	} {
		if got := resolve(period, tuesday(t)).String(); got != want {
			t.Errorf("%+v is %s, want %s", period, got, want)
		}
	}
}

func TestTimesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		" Yesterday ":          "26-03-30 00:00..26-03-31 00:00",
		"sun":                  "26-03-29 00:00..26-03-30 00:00",
		"last  week":           "26-03-23 00:00..26-03-30 00:00",
		"February":             "26-02-01 00:00..26-03-01 00:00",
		"14 mar":               "26-03-14 00:00..26-03-15 00:00",
		"90m":                  "26-03-31 09:00..26-03-31 09:00",
		"2 days ago":           "26-03-29 10:30..26-03-29 10:30",
		"last 3 hours":         "26-03-31 07:30..26-03-31 07:30",
		"9 AM":                 "26-03-31 09:00..26-03-31 09:00",
		"2026-01-02":           "26-01-02 00:00..26-01-03 00:00",
		"2026-01-02 03:04":     "26-01-02 03:04..26-01-02 03:04",
		"2026-01-02T03:04:05Z": "26-01-02 03:04..26-01-02 03:04",
	} {
		if got, err := parseSpan(typed, tuesday(t)); err != nil || got.String() != want {
			t.Errorf("%q is %s (%v), want %s", typed, got, err, want)
		}
	}
	for _, typed := range []string{"soon", "3", "0h", "-3h", "2026-13-01", "1/2/2026", "99999999999999999999d"} {
		if got, err := parseSpan(typed, tuesday(t)); err == nil {
			t.Errorf("%q was read as %s", typed, got)
		}
	}
}

func FuzzParseSpan(f *testing.F) {
	for _, seed := range []string{"last monday", "3h", "14:30", "2026-03", "2 weeks ago"} {
		f.Add(seed)
	}
	now := tuesday(f)
	f.Fuzz(func(t *testing.T, typed string) {
		if s, err := parseSpan(typed, now); err == nil && s.until.Before(s.from) {
			t.Errorf("%q ends before it begins: %s", typed, s)
		}
	})
}

func TestAProgramIsFoundByTheNameThatPeopleUse(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"sshd", "ssh"}: true, {"redis-server", "Redis"}: true, {"node_exporter", "node exporter"}: true, {"postgres", "postgresql"}: true,
		{"python3.12", "python"}: true, {"transmission-da", "transmission-daemon"}: true,
		{"node", "node exporter"}: false, {"node_exporter", "node"}: false, {"ssh-agent", "ssh"}: false, {"dnsmasq", "dns"}: false, {"bash", "?"}: false,
	} {
		if isProgram(pair[0], pair[1]) != want {
			t.Errorf("the process %s for %q: want %v", pair[0], pair[1], want)
		}
	}
}

func TestADayThatLastMonthLacksIsInTheMonthBefore(t *testing.T) {
	got := resolve(card.Period{Day: 31}, time.Date(2026, time.May, 15, 10, 0, 0, 0, time.UTC)).String()
	if want := "26-03-31 00:00..26-04-01 00:00"; got != want {
		t.Errorf("the 31st is %s, want %s", got, want)
	}
}
