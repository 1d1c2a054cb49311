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

// longestName is the most words in the name of a report.
const longestName = 3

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
	return w.Is(english.Function|english.Show) && w.Concepts[0] != english.Everyday || w.Shape == english.Emoji
}

// subjectKey sums the stems of the words that are not frame, and counts them.
func subjectKey(words []english.Word) (key uint64, count int) {
	for i := 0; i < len(words); {
		if w := &words[i]; isFrame(w) && !(w.Is(english.Show) && count > 0 && w.Span == 1) {
			i += int(w.Span)
			continue
		}
		key += words[i].Stem
		count++
		i++
	}
	return key, count
}

// reportOf returns the class of the report that the words name, or -1.
func reportOf(words []english.Word) int {
	if key, count := subjectKey(words); count > 0 && count <= longestName {
		if class, ok := reportNames()[key]; ok {
			return class
		}
	}
	return -1
}

// namedReport is the inspection grammar.
func namedReport(m *english.Message, route *card.Route) bool {
	class := reportOf(m.Words)
	if class < 0 || !isPlainlyAsked(m) {
		return false
	}
	settleClass(route, class, byInspection)
	route.MatchedTerms = subjectTerms(m)
	return true
}

// isPlainlyAsked excludes the frames that ask for more than the report: "why",
// "who", "should", "review".
func isPlainlyAsked(m *english.Message) bool {
	for i := range m.Clauses {
		c := &m.Clauses[i]
		if c.Mood == english.Aside {
			continue
		}
		switch string(m.Letters(&m.Words[c.Head])) {
		case "who", "whos", "why", "when", "how", "should", "can", "could", "may", "does", "did", "do",
			"review", "critique", "assess", "evaluate", "analyze", "analyse", "compare":
			return false
		}
	}
	return true
}

func subjectTerms(m *english.Message) []string {
	terms := make([]string, 0, maxTerms)
	for i := 0; i < len(m.Words) && len(terms) < maxTerms; i++ {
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
		case !w.Is(english.Courtesy|english.Closing|english.Joiner) && w.Shape != english.Emoji:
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

// topic recognises the questions that have a narrower answer than their intent's report.
func topic(m *english.Message, route *card.Route) bool {
	var roles english.Role
	for i := range m.Words {
		roles |= m.Words[i].Role
	}
	var named english.Role
	switch keeper := roles&english.Keeper != 0; {
	case keeper && roles&english.KeeperRecords != 0:
		named, route.Topic = english.Keeper|english.KeeperRecords, card.TopicKeeperRecords
		settle(route, card.CapabilityInspection, byInspection, "It asks which Keeper capabilities are registered.")
	case keeper && roles&english.KeeperState != 0:
		named, route.Topic = english.Keeper|english.KeeperState, card.TopicKeeperState
		settle(route, card.CapabilityInspection, byInspection, "It asks about Keeper's own state.")
	case roles&english.Ontology != 0:
		named, route.Topic = english.Ontology, card.TopicOntology
		settle(route, card.CapabilityInspection, byInspection, "It asks what kinds of things exist.")
	case roles&english.Posture != 0:
		named, route.Topic = english.Posture, card.TopicPosture
		settle(route, card.OperationalAwareness, byInspection, "It asks about the cognitive mode or prompt profile.")
	case roles&english.Focus != 0:
		named, route.Topic = english.Focus, card.TopicFocus
		settle(route, card.OperationalAwareness, byInspection, "It asks what was last being looked at.")
	default:
		return false
	}
	for i := 0; i < len(m.Words) && len(route.MatchedTerms) < maxTerms; i++ {
		if m.Words[i].Is(named) {
			route.MatchedTerms = append(route.MatchedTerms, termAt(m, i))
		}
	}
	return true
}
