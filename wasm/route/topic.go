package route

import (
	"bytes"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
)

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
	case keeper && (roles&english.KeeperState != 0 || len(m.Words) == 2 && m.Clauses[0].Mood == english.Enquiry): // "check Keeper"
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

// citedID sends a question about one review or action to the report that lists it.
func citedID(m *english.Message, route *card.Route) bool {
	for i := range m.Words {
		if m.Words[i].Shape != english.Literal {
			continue
		}
		prefix, digits, _ := bytes.Cut(m.Letters(&m.Words[i]), []byte("_"))
		if len(digits) < 6 || len(bytes.Trim(digits, "0123456789abcdef")) > 0 {
			continue
		}
		switch string(prefix) {
		case "lich":
			settle(route, card.PendingApprovals, byInspection, "It asks about a review.")
		case "act":
			settle(route, card.WorkflowStateAnalysis, byInspection, "It asks about an action.")
		default:
			continue
		}
		route.MatchedTerms = []string{m.Term(i, 1)}
		return true
	}
	return false
}
