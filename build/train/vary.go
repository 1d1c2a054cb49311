package main

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

// Words that people put around any message, and that must not sway its class.
var (
	openings = []string{
		"@luna ", "luna, ", "hey ", "hey luna ", "ok so ", "so ", "um ", "hmm ", "btw ", "sorry, ", "quick one: ",
		"hi, ", "yo ", "ok ", "right, ", "morning! ", "one more thing, ", "please ", "alright ", "also ",
	}
	endings = []string{
		" please", " pls", ", thanks", " thx", " 🙏", " 🤔", " 😅", " 👀", " lol", " for me", " right now", " luna",
		" when you get a sec", "!", "...", " mate", " tbh",
	}
)

// vary returns a sentence as another person might have typed it.
func vary(s sample, random *rand.Rand) string {
	text := s.text
	if random.IntN(4) == 0 {
		text = strings.TrimRight(text, "?.!")
	}
	if random.IntN(10) == 0 {
		text = strings.ReplaceAll(text, ",", "")
	}
	if random.IntN(5) == 0 {
		text = misspell(text, random)
	}
	if random.IntN(8) == 0 {
		text = openings[random.IntN(len(openings))] + text
	}
	if random.IntN(10) == 0 && s.class != model.Assent {
		text += endings[random.IntN(len(endings))]
	}
	return text
}

// misspell swaps, drops or doubles a letter inside a word.
func misspell(text string, random *rand.Rand) string {
	isLetter := func(c byte) bool { return c >= 'a' && c <= 'z' }
	for try := 0; try < 5 && len(text) > 4; try++ {
		i := 1 + random.IntN(len(text)-3)
		if !isLetter(text[i-1]) || !isLetter(text[i]) || !isLetter(text[i+1]) {
			continue
		}
		switch random.IntN(5) {
		case 0, 1:
			return text[:i] + text[i+1:i+2] + text[i:i+1] + text[i+2:]
		case 2, 3:
			return text[:i] + text[i+1:]
		}
		return text[:i+1] + text[i:]
	}
	return text
}

// everydayWords returns every use of a subject word in the unrelated sentences.
func everydayWords(samples []sample, reader *english.Reader) []string {
	var words []string
	for _, s := range samples {
		if s.class != model.Unknown {
			continue
		}
		m := reader.Read(s.text)
		for i, w := range m.Words {
			if w.Role == 0 && w.Verb == 0 && w.Shape == english.Plain && w.Concepts[0] <= english.Everyday && w.End-w.Start > 3 {
				words = append(words, m.Term(i, 1))
			}
		}
	}
	return words
}

// changeSubject turns a question about the system into one of the same form
// about something else, so that the form alone does not select a report.
func (t *trainer) changeSubject(text string) (string, bool) {
	var changed strings.Builder
	done := int32(0)
	for _, w := range t.reader.Read(text).Words {
		if w.Is(english.Function|english.Show) || w.Concepts[0] == 0 && (w.Role != 0 || w.End-w.Start < 5) {
			continue
		}
		changed.WriteString(text[done:w.Start] + t.everyday[t.random.IntN(len(t.everyday))])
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
func (t *trainer) askAbout(s sample) (text string, class int, ok bool) {
	if s.class < model.Execution || s.class > model.Dangerous || t.random.IntN(3) != 0 {
		return "", 0, false
	}
	m := t.reader.Read(s.text)
	if len(m.Clauses) != 1 || m.Clauses[0].Mood != english.Order || len(m.Words) > 7 || s.text[0] < 'a' {
		return "", 0, false
	}
	frame := frames[t.random.IntN(len(frames))]
	order := s.text[m.Words[m.Clauses[0].Head].Start:m.Words[len(m.Words)-1].End]
	return frame.before + order + frame.after, slices.Index(model.Intents[:], frame.intent), true
}
