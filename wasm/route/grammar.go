package route

import (
	_ "embed" // the names of the reports
	"sync"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

//go:embed reports.txt
var reportList string

// The most words in the name of a report, and in a question that only names one.
const longestName, longestQuestion = 3, 12

// reportNames maps the subject key of each name to its class.
var reportNames = sync.OnceValue(func() map[uint64]int {
	names := map[uint64]int{}
	reader := english.NewReader()
	for intent, name := range english.Terms(reportList) {
		key, _ := subjectKey(reader.Read(name).Words)
		names[key] = classOf(card.Intent(intent))
	}
	return names
})

// isFrame reports whether a word is part of how a question is put, not of what it is about.
func isFrame(w *english.Word) bool {
	return w.Is(english.Function|english.Show) && (w.Concepts[0] != english.Everyday || w.Is(english.Address)) || w.Shape == english.Emoji
}

// subjectKey sums the stems of the words that are not frame, and counts them.
func subjectKey(words []english.Word) (key uint64, count int) {
	for i := 0; i < len(words); {
		w := &words[i]
		noun := w.Is(english.Show) && count > 0 && w.Span == 1 // "status report"
		if isFrame(w) && !noun {
			i += int(w.Span)
			continue
		}
		key += words[i].Stem
		count++
		i++
	}
	return key, count
}

// reportOf returns the class of the report that a clause names, or -1.
func reportOf(m *english.Message, c *english.Clause) int {
	if c.Mood != english.Statement && !c.Asks() || c.To-c.Head > longestQuestion {
		return -1
	}
	key, count := subjectKey(m.Words[c.From:c.To])
	if count == 0 || count > longestName {
		return -1
	}
	class, ok := reportNames()[key]
	if !ok || c.Roles&(english.Modal|english.Do) != 0 && c.Roles&english.Wh == 0 {
		return -1
	}
	// These ask for more than the report.
	switch string(m.Letters(&m.Words[c.Head])) {
	case "who", "whos", "why", "when", "how", "review", "critique", "assess", "evaluate", "analyze", "analyse", "compare":
		return -1
	}
	return class
}

// namedReport is the inspection grammar: one clause names a report, and any
// others are courtesy or say what not to do.
func namedReport(m *english.Message, route *card.Route) bool {
	var only *english.Clause
	for i := range m.Clauses {
		if c := &m.Clauses[i]; c.Mood != english.Aside && !c.SetAside() {
			if only != nil {
				return false
			}
			only = c
		}
	}
	if only == nil {
		return false
	}
	class := reportOf(m, only)
	if class < 0 {
		return false
	}
	settleClass(route, class, byInspection)
	route.MatchedTerms = subjectTerms(m, only.From, only.To)
	return true
}

// subjectTerms spells the first few words from up to to that are not frame.
func subjectTerms(m *english.Message, from, to int) []string {
	terms := make([]string, 0, maxTerms)
	for i := from; i < to && len(terms) < maxTerms; i++ {
		if w := &m.Words[i]; isFrame(w) {
			i += int(w.Span) - 1
		} else {
			terms = append(terms, m.Term(i, 1))
		}
	}
	return terms
}

// bareAssent recognises a message that is nothing but agreement and courtesy.
func bareAssent(m *english.Message, route *card.Route) bool {
	agreed := -1
	for i := 0; i < len(m.Words); i += int(m.Words[i].Span) {
		switch w := &m.Words[i]; {
		case w.Is(english.Assent):
			agreed = i
		case !w.Is(english.Courtesy|english.Closing|english.Joiner|english.Address) && w.Shape != english.Emoji:
			return false
		}
	}
	if agreed < 0 {
		return false
	}
	settleClass(route, model.Assent, byPolicy)
	route.MatchedTerms = []string{termAt(m, agreed)}
	return true
}

// termAt spells the term that starts at word i.
func termAt(m *english.Message, i int) string { return m.Term(i, int(m.Words[i].Span)) }
