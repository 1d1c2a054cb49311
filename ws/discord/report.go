package discord

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

// markdown lays out a card that only informs, from the card's own words.
func markdown(c card.Card) string {
	var lines []string
	switch c := c.(type) {
	case *card.HistoryPage:
		for _, row := range c.Rows {
			lines = append(lines, bold(row.Title), joinSet(" · ", escape(row.Status), escape(row.Requester), timestamp(row.UpdatedAt), escape(row.ID)))
			if cause := joinSet(" ", row.Error, row.Reason); cause != "" {
				lines = append(lines, "> "+escape(card.Clip(card.VisibleLine(cause), 200)))
			}
		}
		if c.Total > len(c.Rows) && len(c.Rows) > 0 {
			lines = append(lines, fmt.Sprintf("These are the latest %d of %d.", len(c.Rows), c.Total))
		}
	case *card.Report:
		for _, section := range c.Sections {
			lines = append(lines, "")
			if section.Title != "" {
				lines = append(lines, "__"+bold(section.Title)+"__")
			}
			for _, row := range section.Rows {
				value := joinSet(", ", strings.ReplaceAll(escape(row.Value), "\n", "\n> "), timestamp(row.At))
				lines = append(lines, joinSet(" · ", bold(row.Label), value))
			}
		}
		if lines != nil {
			return strings.TrimSpace(escape(c.Summary) + "\n" + strings.Join(lines, "\n"))
		}
	}
	if lines == nil {
		return escape(c.Head().Text)
	}
	return strings.Join(lines, "\n")
}

// overview stands in for a file plan that is too long: its summary and its folders.
func overview(review *card.Review) string {
	lines := []string{bold(review.Summary), "Requested by " + escape(review.Requester), ""}
	for _, folder := range review.Tree {
		lines = append(lines, escape(folder.Label))
	}
	return strings.Join(lines, "\n")
}

func bold(text string) string {
	if text = strings.TrimSpace(card.VisibleLine(text)); text == "" {
		return ""
	}
	return "**" + escape(text) + "**"
}

// timestamp makes Discord show an RFC 3339 time in each reader's own zone.
func timestamp(at string) string {
	parsed, err := time.Parse(time.RFC3339, at)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("<t:%d:f>", parsed.Unix())
}

// joinSet joins the parts that are not empty.
func joinSet(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
