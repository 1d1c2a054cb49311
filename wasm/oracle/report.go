package oracle

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// A part answers one thing that was asked.
type part struct {
	subject string
	// lead is the answer in a sentence or two; the cards hold the detail.
	lead  string
	cards []card.Card
	// next are the reports worth reading afterwards, the best first.
	next []card.Intent
	// action is the id of the one action that the lead is about.
	action string
	// followUp is a question about that action.
	followUp string
}

const maxSuggestions = 3

// Report answers an inquiry: narration that opens with the answer, the cards of
// each part, and the authority card. A general report ends with the next safe question.
func Report(in *Inquiry) Answer {
	if in.History.Listing {
		return listing(in)
	}
	if in.Topic == TopicWaiting {
		return waiting(in)
	}
	if answer, ok := help(in); ok {
		return answer
	}
	parts := in.parts()
	suggestions := suggest(parts, in.Intents)
	cards := make([]card.Card, 0, len(parts)+2)
	var narration strings.Builder
	narration.Grow(256)
	for i, p := range parts {
		// Every report about work says the same when the store is unreadable.
		if !slices.ContainsFunc(parts[:i], func(q part) bool { return q.lead == p.lead }) {
			narration.WriteString(p.lead)
			narration.WriteByte(' ')
		}
		cards = append(cards, p.cards...)
	}
	if in.Query.Domain == "" {
		narration.WriteString(`Next: "` + suggestions[0] + `"`)
	} else {
		cards = append(cards, understood(in))
	}
	cards = append(cards, authority(in.Viewer.Role))
	card.Find[*card.Report](cards).Suggestions = suggestions

	var workflow string
	if in.Query.Domain == "" || in.Query.Domain == card.Health {
		workflow = workSummary(in)
	}
	return Answer{
		Narration: card.VisibleLine(strings.TrimSpace(narration.String())),
		Cards:     cards,
		Subject:   parts[0].subject,
		Next:      suggestions[0],
		Workflow:  workflow,
		Action:    parts[0].action,
	}
}

// parts answers the query, then each report that was asked for beside it.
func (in *Inquiry) parts() []part {
	parts := make([]part, 0, 4)
	switch in.Query.Domain {
	case card.History:
		parts = append(parts, history(in))
	case card.Rules:
		parts = append(parts, rules(in))
	case card.Health:
		parts = append(parts, posture(in))
	case card.Present:
		if len(in.Readings) == 0 || in.Sighting.Searched {
			parts = append(parts, present(in))
		}
	}
	for i, intent := range in.Intents {
		if !slices.Contains(in.Intents[:i], intent) {
			if p := partFor(in, intent, i == 0); p.lead != "" {
				parts = append(parts, p)
			}
		}
	}
	if len(in.Readings) > 0 {
		parts = append(parts, observations(in))
	}
	if len(parts) == 0 {
		parts = append(parts, posture(in))
	}
	return parts
}

// partFor returns no lead for an intent that is not a question. A topic narrows
// only the main intent.
func partFor(in *Inquiry, intent card.Intent, main bool) part {
	if main {
		switch in.Topic {
		case card.TopicKeeperState:
			return keeperState()
		case card.TopicKeeperRecords:
			return keeperRecords(in)
		case card.TopicOntology:
			return ontology(in)
		case card.TopicPosture:
			return modeAndProfile(in)
		case card.TopicFocus:
			return focus(in)
		}
	}
	switch intent {
	case card.OperationalAwareness:
		return posture(in)
	case card.WorkflowStateAnalysis:
		return workflows(in)
	case card.CoordinationAwareness:
		return coordination(in)
	case card.CoordinationProposalReview:
		return coordinationRisks(in)
	case card.TopologyInspection:
		return topology(in)
	case card.ReplayInspection:
		return replay(in)
	case card.CapabilityInspection:
		return capabilities(in)
	case card.GovernanceInspection:
		return governance(in)
	case card.ConstitutionalInspection:
		return constitution(in)
	case card.AdvisorySynthesis:
		return advisory(in)
	case card.PendingApprovals:
		return pendingCount(in)
	}
	return part{}
}

// suggest picks at least one question, and none that was just answered in full.
func suggest(parts []part, asked []card.Intent) []string {
	questions := make([]string, 0, maxSuggestions)
	if parts[0].followUp != "" {
		questions = append(questions, parts[0].followUp)
	}
	offer := func(intent card.Intent) {
		answered := intent != card.PendingApprovals && slices.Contains(asked, intent)
		if q := route.Question(intent); !answered && len(questions) < maxSuggestions && !slices.Contains(questions, q) {
			questions = append(questions, q)
		}
	}
	for _, p := range parts {
		for _, intent := range p.next {
			offer(intent)
		}
	}
	if len(questions) == 0 {
		offer(card.OperationalAwareness)
		offer(card.PendingApprovals)
	}
	return questions
}

func pendingCount(in *Inquiry) part {
	p := part{subject: "pending approvals", lead: "No review is waiting."}
	switch {
	case in.Work.Problem != "":
		p.lead, p.next = workUnknown, []card.Intent{card.ReplayInspection}
	case in.Work.Awaiting > 0:
		p.lead = count(in.Work.Awaiting, "review is waiting.", "reviews are waiting.")
		p.next = []card.Intent{card.PendingApprovals}
	}
	p.lead = sentences(p.lead, unrun(&in.Work))
	return p
}

func authority(role card.Role) *card.Report {
	text := "Nothing ran and nothing changed."
	switch role {
	case card.Operator:
		text = "Nothing ran and nothing changed. As an operator you may request, decide and run."
	case card.Agent:
		text = "Nothing ran and nothing changed. As an agent you may request actions, but never approve one."
	case card.Observer:
		text = "Nothing ran and nothing changed. As an observer you may only read."
	}
	return &card.Report{Header: card.NewHeader(card.KindAuthority, "Authority", text), Summary: text}
}

// one returns a report of the given sections as a part's only card.
func one(kind card.Kind, title string, sections ...card.Section) []card.Card {
	return []card.Card{card.NewReport(kind, title, "", sections...)}
}
