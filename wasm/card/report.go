package card

import "strings"

// Tone says how a row should draw the eye. Its words say the same.
type Tone string

// The tones; the empty one is neutral.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
)

// Report is a card that only informs. Text holds its summary and sections.
type Report struct {
	Header
	Summary  string    `json:"summary,omitempty"`
	Sections []Section `json:"sections,omitempty"`
	// Nodes are the components of a topology report.
	Nodes []Node `json:"nodes,omitempty"`
	// Candidates are the readings of a request that a preview offers, best first.
	Candidates []Candidate `json:"candidates,omitempty"`
	// Suggestions are messages that a client may offer to send next. None of
	// them is a decision.
	Suggestions []string `json:"suggestions,omitempty"`
}

// Section is a titled list of rows.
type Section struct {
	Title string `json:"title,omitempty"`
	Rows  []Row  `json:"rows"`
}

// Row is one fact of a report.
type Row struct {
	Label string `json:"label,omitempty"`
	Value string `json:"value"`
	Tone  Tone   `json:"tone,omitempty"`
	// At is an RFC 3339 time that follows the value, after a comma. Show it in the reader's time zone.
	At string `json:"at,omitempty"`
}

// Node is one component and its links.
type Node struct {
	Name string `json:"name"`
	// Layer is transport, kernel, authority, storage, adapter or provider.
	Layer  string `json:"layer"`
	Detail string `json:"detail,omitempty"`
	// Problem is empty when the component is ready.
	Problem string `json:"problem,omitempty"`
	// Uses names the nodes that this one calls.
	Uses []string `json:"uses,omitempty"`
}

// NewReport builds a report and its text, leaving out empty sections. It makes
// the rows' words Visible in place, so callers pass them as they came.
func NewReport(kind Kind, title, summary string, sections ...Section) *Report {
	report := &Report{Summary: Visible(summary), Sections: make([]Section, 0, len(sections))}
	var text strings.Builder
	text.WriteString(report.Summary)
	for _, section := range sections {
		if len(section.Rows) == 0 {
			continue
		}
		section.Title = VisibleLine(section.Title)
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		if section.Title != "" {
			text.WriteString("\n")
			text.WriteString(section.Title)
		}
		for i := range section.Rows {
			section.Rows[i].writeTo(&text)
		}
		report.Sections = append(report.Sections, section)
	}
	report.Header = NewHeader(kind, VisibleLine(title), strings.TrimLeft(text.String(), "\n"))
	return report
}

func (r *Row) writeTo(text *strings.Builder) {
	r.Label, r.Value = VisibleLine(r.Label), Visible(r.Value)
	text.WriteString("\n- ")
	if r.Label != "" {
		text.WriteString(r.Label)
		text.WriteString(": ")
	}
	text.WriteString(strings.ReplaceAll(r.Value, "\n", "\n  | "))
}
