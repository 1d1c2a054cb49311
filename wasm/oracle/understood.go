package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

var domainWords = map[card.Domain]string{
	card.History: "What was requested, and what came of it",
	card.Rules:   "The rules and the registry",
	card.Present: "The state of something now",
	card.Health:  "Whether anything is wrong or waiting",
}

// understood shows how the question was read, so that a misreading is visible.
func understood(in *Inquiry) *card.Report {
	q, f := &in.Query, &in.History
	rows := append([]card.Row{{Label: "About", Value: domainWords[q.Domain]}}, in.filterRows(q)...)
	if period := periodWords(q.Period); period != "" && f.From != "" && f.Until != "" {
		rows[len(rows)-1].Value = period + ", from " + f.From + " to " + f.Until
	}
	summary := ""
	switch {
	case in.ReadBy != "":
		summary = "The language model " + in.ReadBy + " read the question. The facts are from Ancient's own records."
	case q.FollowUp:
		summary = "It follows on from your last question."
	}
	return card.NewReport(card.KindAnswer, "How the question was read", summary, card.Section{Rows: rows})
}

// filterRows lists what a query holds, its period last.
func (in *Inquiry) filterRows(q *card.Query) []card.Row {
	values := make([]string, len(q.Values))
	for i, value := range q.Values {
		values[i] = value.Value
	}
	var only []string
	if q.Changes {
		only = append(only, "changes")
	}
	if q.Latest > 0 {
		only = append(only, "the latest "+strconv.Itoa(q.Latest))
	}
	if q.Earliest > 0 {
		only = append(only, "the first "+strconv.Itoa(q.Earliest))
	}
	principal := func(name string) string {
		if name == card.Self {
			return in.Viewer.Principal
		}
		return name
	}
	return slices.DeleteFunc([]card.Row{
		{Label: "Wanted", Value: string(q.Want)},
		{Label: "Action", Value: q.Action},
		{Label: "Capability", Value: strings.Join(q.Capabilities, " or ")},
		{Label: "Activity", Value: q.Verb},
		{Label: "Values", Value: strings.Join(values, ", ")},
		{Label: "Name", Value: q.Target},
		{Label: "Requester", Value: principal(q.Requester)},
		{Label: "Decided by", Value: principal(q.Decider)},
		{Label: "Outcome", Value: string(q.Standing)},
		{Label: "Only", Value: series(only)},
		{Label: "Time", Value: periodWords(q.Period)},
	}, func(row card.Row) bool { return row.Value == "" })
}
