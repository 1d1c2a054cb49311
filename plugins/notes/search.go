package main

import (
	"errors"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

const (
	maxRows    = 200
	maxRowText = 300
)

func search(call guest.Call) (guest.Reading, error) {
	query := folded(call.Text("query"))
	if query == "" {
		return guest.Reading{}, errors.New("there is no text to look for")
	}
	var rows []guest.Row
	unread := walk(".", func(n *note) {
		number := 0
		for line := range strings.Lines(n.content) {
			if number++; strings.Contains(strings.ToLower(line), query) {
				rows = append(rows, guest.Row{Label: n.path + ":" + strconv.Itoa(number), Value: strings.Clone(strings.TrimSpace(line))})
			}
		}
	})
	return reading("Matching lines", rows, unread), nil
}

func searchAsText(call guest.Call) (string, error) {
	found, err := search(call)
	lines := []string{found.Summary}
	for _, row := range found.Rows {
		lines = append(lines, row.Label+": "+row.Value)
	}
	return strings.Join(lines, "\n"), err
}

// reading counts rows, and says what it leaves out.
func reading(title string, rows []guest.Row, unread []string) guest.Reading {
	summary := title + ": " + strconv.Itoa(len(rows)) + "."
	if len(rows) > maxRows {
		rows, summary = rows[:maxRows], summary+" These are the first "+strconv.Itoa(maxRows)+"."
	}
	if len(unread) > 0 {
		summary += " Not read: " + unread[0] + " and " + strconv.Itoa(len(unread)-1) + " more."
	}
	for i, row := range rows {
		if len(row.Value) > maxRowText {
			rows[i].Value = strings.ToValidUTF8(row.Value[:maxRowText], "") + "…"
		}
	}
	return guest.Reading{Summary: summary, Rows: rows}
}
