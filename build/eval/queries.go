package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// querySets are the files of questions with their readings.
var querySets = []string{"plain", "loose"}

// principals are those of the household that asks them.
var principals = []string{"operator", "wren", "basil", "night-owl"}

// reading is what the router made of one line of a query set.
type reading struct {
	line   int
	text   string
	group  string // the domain that was expected, follow_up or other
	faults []string
	trace  []string
}

func readQueries(set string) ([]reading, error) {
	dir := filepath.Join(corpus.Dir, "queries")
	var vocabulary card.Vocabulary
	household, err := os.ReadFile(filepath.Join(dir, "household.json"))
	if err == nil {
		err = json.Unmarshal(household, &vocabulary)
	}
	if err != nil {
		return nil, err
	}
	lines, err := os.ReadFile(filepath.Join(dir, set+".tsv"))
	router := route.New(vocabulary)
	var readings []reading
	for i, line := range strings.Split(string(lines), "\n") {
		want, text, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		var got card.Route
		for message := range strings.SplitSeq(text, " >> ") {
			got = router.Explain(message, &card.Context{Principals: principals, Focus: got.Query, Observations: got.Observations})
		}
		wanted := parseReading(want)
		r := reading{line: i + 1, text: text, group: wanted["kind"], faults: compare(fieldsOf(&got), wanted), trace: got.Trace}
		if !slices.Contains([]string{"history", "rules", "state", "health"}, r.group) {
			r.group = "other"
		} else if strings.Contains(text, " >> ") {
			r.group = "follow_up"
		}
		readings = append(readings, r)
	}
	return readings, err
}

// parseReading reads "history/who|whether by=wren".
func parseReading(text string) map[string]string {
	fields := strings.Fields(text)
	wanted := map[string]string{}
	wanted["kind"], wanted["want"], _ = strings.Cut(fields[0], "/")
	for _, field := range fields[1:] {
		name, value, _ := strings.Cut(field, "=")
		wanted[name] = value
	}
	return wanted
}

func fieldsOf(r *card.Route) map[string]string {
	q := &r.Query
	if q.Domain == "" {
		return map[string]string{"kind": string(q.Act)}
	}
	var values []string
	for _, value := range q.Values {
		values = append(values, value.Value)
	}
	fields := map[string]string{
		"kind": string(q.Domain), "want": string(q.Want), "cap": strings.Join(slices.Sorted(slices.Values(q.Capabilities)), ","),
		"value": strings.Join(values, ","), "target": strings.ReplaceAll(q.Target, " ", "_"), "verb": q.Verb, "by": q.Requester,
		"standing": string(q.Standing), "period": periodText(q.Period), "observe": strings.Join(r.Observations, ","),
		"latest": strconv.Itoa(q.Latest), "earliest": strconv.Itoa(q.Earliest),
	}
	if q.Want == card.WantReading {
		fields["want"] = ""
	}
	return fields
}

// periodText writes yesterday as day-1, and the last three hours as hour~3.
func periodText(p card.Period) string {
	var span string
	switch {
	case p.Last > 0:
		span = fmt.Sprint(p.Unit, "~", p.Last)
	case p.Unit != "":
		span = fmt.Sprint(p.Unit, "-", p.Ago)
	case p.Weekday > 0:
		span = fmt.Sprint("weekday", p.Weekday)
	case p.Month > 0:
		span = fmt.Sprint("month", p.Month)
	}
	return strings.Join(strings.Fields(strings.Join([]string{p.Bound, span, p.Part, p.Clock}, " ")), "/")
}

// compare lists the fields that are not as wanted. One that is not mentioned has
// to be empty, unless an answer is still right with it.
func compare(got, wanted map[string]string) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(got)) {
		want, mentioned := wanted[name]
		optional := name == "earliest" || name == "latest" && (got["want"] != "list" && got["want"] != "count" || got[name] == "0" || wanted["standing"] == "failed") ||
			name == "verb" && got["kind"] != "history"
		if want != "?" && (mentioned || !optional) && !slices.Contains(strings.Split(want, "|"), got[name]) {
			faults = append(faults, name+"="+got[name])
		}
	}
	return faults
}

// printQueries writes each group's share of readings that are right in every field.
func printQueries(set string, readings []reading, errors bool) {
	fmt.Printf("%s.tsv:", set)
	for _, group := range []string{"history", "rules", "state", "health", "follow_up", "other"} {
		right, all := tallyReadings(readings, group)
		fmt.Printf("  %s %d/%d", group, right, all)
	}
	right, all := tallyReadings(readings, "")
	fmt.Printf("  all %.1f%%\n", 100*float64(right)/float64(all))
	for _, r := range readings {
		if errors && r.faults != nil {
			fmt.Printf("%s:%d %q: %s\n\t%s\n", set, r.line, r.text, strings.Join(r.faults, " "), strings.Join(r.trace[1:], " | "))
		}
	}
}

// tallyReadings counts one group, or all if group is empty.
func tallyReadings(readings []reading, group string) (right, all int) {
	for _, r := range readings {
		if group == "" || r.group == group {
			if all++; r.faults == nil {
				right++
			}
		}
	}
	return right, all
}
