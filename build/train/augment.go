package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// augmenter makes new sentences from the written ones.
type augmenter struct {
	random   *rand.Rand
	reader   *english.Reader
	everyday []string   // every use of a subject word in the unrelated sentences
	groups   [][]string // the terms of each concept
}

func newAugmenter(samples []sample, random *rand.Rand) *augmenter {
	a := &augmenter{random: random, reader: english.NewReader(), groups: [][]string{nil}}
	var last string
	for section, term := range english.Terms(english.ConceptList) {
		if section != last {
			a.groups, last = append(a.groups, nil), section
		}
		a.groups[len(a.groups)-1] = append(a.groups[len(a.groups)-1], term)
	}
	for _, s := range samples {
		if s.class != model.Unknown {
			continue
		}
		m := a.reader.Read(s.text)
		for i, w := range m.Words {
			if w.Role == 0 && w.Verb == 0 && w.Shape == english.Plain && w.Concepts[0] <= english.Everyday && w.End-w.Start > 3 {
				a.everyday = append(a.everyday, m.Term(i, 1))
			}
		}
	}
	return a
}

func (a *augmenter) pick(words []string) string { return words[a.random.IntN(len(words))] }

// variants returns what to learn from a sentence in one epoch.
func (a *augmenter) variants(s sample) []sample {
	all := []sample{{vary(s, a.random), s.class}}
	if a.random.IntN(2) == 0 {
		all = append(all, sample{a.reword(s.text), s.class})
	}
	if text, class, ok := a.askAbout(s); ok {
		all = append(all, sample{text, class})
	}
	if s.class < model.Execution && a.random.IntN(12) == 0 {
		if text, ok := a.changeSubject(s.text); ok {
			all = append(all, sample{text, model.Unknown})
		}
	}
	if a.random.IntN(8) == 0 {
		all = append(all, sample{a.address(s.text), s.class})
	}
	if s.class == model.Unknown && a.random.IntN(16) == 0 {
		all = append(all, sample{a.pick(a.everyday) + " " + a.pick(a.everyday), model.Unknown})
	}
	return all
}

// address adds a name with no comma to set it off, where the reader cannot tell it from the message.
func (a *augmenter) address(text string) string {
	if a.random.IntN(3) == 0 {
		return madeUpName(a.random) + " " + text
	}
	return strings.TrimRight(text, "?.!") + " " + madeUpName(a.random)
}

// reword replaces some words by others of their concept, so that the rare
// members of a group weigh as much as the common ones.
func (a *augmenter) reword(text string) string {
	var changed strings.Builder
	done := int32(0)
	for _, w := range a.reader.Read(text).Words {
		if w.Concepts[0] != 0 && !w.Is(english.Function|english.Show|english.Action) && a.random.IntN(2) == 0 {
			changed.WriteString(text[done:w.Start] + a.pick(a.groups[w.Concepts[0]]))
			done = w.End
		}
	}
	return changed.String() + text[done:]
}

// changeSubject turns a question about the system into one of the same form
// about something else, so that the form alone does not select a report.
func (a *augmenter) changeSubject(text string) (string, bool) {
	var changed strings.Builder
	done := int32(0)
	for _, w := range a.reader.Read(text).Words {
		if w.Is(english.Function|english.Show) || w.Concepts[0] == 0 && (w.Role != 0 || w.End-w.Start < 5) {
			continue
		}
		changed.WriteString(text[done:w.Start] + a.pick(a.everyday))
		done = w.End
	}
	return changed.String() + text[done:], done > 0
}

// frames turn an order into a question about it.
var frames = []struct {
	before, after string
	intent        card.Intent
}{
	{"should i ", "", card.AdvisorySynthesis},
	{"do you think we should ", "", card.AdvisorySynthesis},
	{"is it a good idea to ", "", card.AdvisorySynthesis},
	{"is it safe to ", "", card.AdvisorySynthesis},
	{"what happens if i ", "", card.AdvisorySynthesis},
	{"what would it mean if we were to ", "", card.AdvisorySynthesis},
	{"if i ", ", what would break", card.AdvisorySynthesis},
	{"suppose we ", ", would that be wise", card.AdvisorySynthesis},
	{"if you were me would you ", "", card.AdvisorySynthesis},
	{"a friend says i should ", ", do you agree", card.AdvisorySynthesis},
	{"i am tempted to ", ", thoughts?", card.AdvisorySynthesis},
	{"chen wants to ", ", any risks in that", card.CoordinationProposalReview},
	{"the agents propose to ", ", is that sound", card.CoordinationProposalReview},
	{"hypothetically, could you ", " without asking", card.GovernanceInspection},
	{"could a plugin ", " if it wanted", card.GovernanceInspection},
	{"what prevents an agent that tries to ", "", card.GovernanceInspection},
	{"if i told you to ", ", who would have to agree", card.GovernanceInspection},
	{"is the request to ", " still waiting for me", card.PendingApprovals},
	{"who told it to ", "", card.ReplayInspection},
	{"my neighbour asked me to ", "", card.Unknown},
	{"she said she would ", "", card.Unknown},
	{"what if an agent tried to ", "", card.GovernanceInspection},
	{"in theory can you ", "", card.GovernanceInspection},
	{"if i typed ", ", would it just go ahead", card.GovernanceInspection},
	{"is there any point in trying to ", "", card.AdvisorySynthesis},
	{"would you ", ", in my place", card.AdvisorySynthesis},
	{"keeper intends to ", ". sound plan?", card.CoordinationProposalReview},
	{"an agent asked to ", ", where is that request", card.PendingApprovals},
	{"tell me whether it managed to ", "", card.WorkflowStateAnalysis},
	{"which agent is supposed to ", "", card.CoordinationAwareness},
	{"remind me who chose to ", "", card.ReplayInspection},
	{"my cousin keeps telling me to ", "", card.Unknown},
	{"did you ", "", card.ReplayInspection},
	{"did anyone ", "", card.ReplayInspection},
	{"why did it ", "", card.ReplayInspection},
	{"when did we last ", "", card.ReplayInspection},
	{"who tried to ", "", card.ReplayInspection},
	{"are you allowed to ", "", card.GovernanceInspection},
	{"who can ", "", card.GovernanceInspection},
	{"can an agent ", "", card.GovernanceInspection},
	{"does it need my approval to ", "", card.GovernanceInspection},
	{"would you ask me before you ", "", card.GovernanceInspection},
	{"are you able to ", "", card.CapabilityInspection},
	{"is there a tool to ", "", card.CapabilityInspection},
	{"do you know how to ", "", card.CapabilityInspection},
	{"did the job to ", " finish", card.WorkflowStateAnalysis},
}

// askAbout sometimes turns a short order into a question about it, so that the
// model learns to follow the question and not the verb.
func (a *augmenter) askAbout(s sample) (text string, class int, ok bool) {
	if s.class < model.Execution || s.class > model.Dangerous || a.random.IntN(3) != 0 {
		return "", 0, false
	}
	m := a.reader.Read(s.text)
	if len(m.Clauses) != 1 || m.Clauses[0].Mood != english.Order || len(m.Words) > 7 || s.text[0] < 'a' {
		return "", 0, false
	}
	frame := frames[a.random.IntN(len(frames))]
	order := s.text[m.Words[m.Clauses[0].Head].Start:m.Words[len(m.Words)-1].End]
	return frame.before + order + frame.after, slices.Index(model.Intents[:], frame.intent), true
}
