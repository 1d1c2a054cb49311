package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

const (
	maxNotes   = 50
	maxRows    = 200
	maxRowText = 300
)

// matches returns the note's lines that hold the call's query.
func (n *note) matches(call guest.Call) (rows []guest.Row) {
	query, lower := folded(call.Text("query")), strings.ToLower(n.content)
	if query == "" || !strings.Contains(lower, query) {
		return nil
	}
	lines := strings.Split(n.content, "\n")
	for i, line := range strings.Split(lower, "\n") {
		if strings.Contains(line, query) {
			rows = append(rows, guest.Row{Label: n.path + ":" + strconv.Itoa(i+1), Value: strings.Clone(strings.TrimSpace(lines[i]))})
		}
	}
	return rows
}

func search(call guest.Call) (guest.Reading, error) {
	var rows []guest.Row
	unread := walk(".", func(n *note) { rows = append(rows, n.matches(call)...) })
	return reading("Matching lines", rows, unread), nil
}

// planSearch picks the notes, since all that an action reads is kept as evidence.
func planSearch(call guest.Call) (guest.Step, error) {
	var paths []string
	unread := walk(".", func(n *note) {
		if len(n.matches(call)) > 0 {
			paths = append(paths, n.path)
		}
	})
	step := guest.Step{Summary: "Show the matching lines of " + strconv.Itoa(len(paths)) + " notes"}
	if len(paths) == 1 {
		step.Summary = "Show the matching lines of " + paths[0]
	}
	if len(paths) > maxNotes {
		return step, errors.New("more than " + strconv.Itoa(maxNotes) + " notes have that text: add a word")
	}
	for i, path := range paths {
		step.Facts = append(step.Facts, guest.Fact{Subject: "note " + strconv.Itoa(i+1), Value: path})
	}
	if len(unread) > 0 {
		step.Summary += " (" + strconv.Itoa(len(unread)) + " could not be read)"
	}
	return step, nil
}

func executeSearch(call guest.Call) (string, error) {
	var rows []guest.Row
	for _, fact := range call.Facts {
		content, err := folder.Read(fact.Value)
		if err != nil {
			return "", err
		}
		rows = append(rows, (&note{fact.Value, content}).matches(call)...)
	}
	found := reading("Matching lines", rows, nil)
	lines := []string{found.Summary}
	for _, row := range found.Rows {
		lines = append(lines, row.Label+": "+row.Value)
	}
	return strings.Join(lines, "\n"), nil
}

// reading counts rows, and says what it leaves out.
func reading(title string, rows []guest.Row, unread []string) guest.Reading {
	summary := title + ": " + strconv.Itoa(len(rows)) + "."
	if len(rows) > maxRows {
		rows, summary = rows[:maxRows], summary+" These are the first "+strconv.Itoa(maxRows)+"."
	}
	if len(unread) > 0 {
		summary += " Files not read: " + strconv.Itoa(len(unread)) + ", such as " + unread[0] + "."
	}
	for i, row := range rows {
		if len(row.Value) > maxRowText {
			rows[i].Value = strings.ToValidUTF8(row.Value[:maxRowText], "") + "…"
		}
	}
	return guest.Reading{Summary: summary, Rows: rows}
}
