package oracle

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/route"
)

// Help returns the whole reply to a message that needs no state: text shaped
// like a Lich command, mere agreement, a greeting, or something not understood.
// For any other route it returns nil.
func Help(r card.Route, text string) *card.Reply {
	answer, ok := help(&Inquiry{Intents: []card.Intent{r.Intent}, Query: r.Query, Text: text, Suggestions: r.Suggestions})
	if !ok {
		return nil
	}
	return &card.Reply{Route: r, Narration: answer.Narration, Cards: answer.Cards}
}

// NeedsHelp reports whether a message gets help, and no report.
func NeedsHelp(intent card.Intent, query *card.Query) bool {
	return intent == card.LichSyntaxHelp || intent == card.ConversationalAssent || intent == card.Unknown && query.Domain == ""
}

func help(in *Inquiry) (answer Answer, ok bool) {
	if len(in.Intents) == 0 || !NeedsHelp(in.Intents[0], &in.Query) {
		return answer, false
	}
	switch waiting := stillWaiting(&in.Work); {
	case in.Intents[0] == card.LichSyntaxHelp:
		answer.Narration = sentences("Nothing was decided.", command.Parse(in.Text).Why)
		answer.Cards = append(waiting, syntax(in.Text))
	case in.Intents[0] == card.ConversationalAssent:
		answer.Narration = "Nothing was approved and nothing ran: agreeing in conversation is never authority."
		if answer.Cards = waiting; waiting == nil { // it has the same commands, with real ids
			answer.Cards = []card.Card{syntax("")}
		}
	case in.Query.Act == card.Greet:
		answer.Narration, answer.Cards = greeting(in.Text), []card.Card{whatToAsk(nil)}
	case in.Query.Act == card.Forbid:
		answer.Narration = "Understood. Nothing was staged and nothing ran."
	case (in.Query.Act == card.Tell || in.Query.Act == card.Suppose) && len(in.Query.Capabilities) > 0:
		answer.Narration = "That speaks of an action and does not ask for one, so nothing was staged. Ancient records only what runs through it."
	default:
		answer.Narration, answer.Cards = "I could not tell what that asks for, so nothing was done.", []card.Card{whatToAsk(in.Suggestions)}
	}
	answer.Cards = append(answer.Cards, authority(""))
	return answer, true
}

func greeting(text string) string {
	text = strings.ToLower(text)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	switch {
	case has("thank", "thx", "cheers"):
		return "You are welcome."
	case has("bye", "night", "see you"):
		return "Goodbye."
	}
	return "Hello. Ask me what happened, what is waiting or what can be done here."
}

// stillWaiting gives the exact commands for the first few things that the
// viewer could decide or run, to someone who has just tried in other words.
func stillWaiting(w *Work) []card.Card {
	if len(w.Open) == 0 {
		return nil
	}
	sections := make([]card.Section, len(w.Open))
	for i, j := range w.Open {
		sections[i] = card.Section{Title: j.Summary, Rows: []card.Row{
			{Label: "To approve", Value: command.ApproveText(j.Review)},
			{Label: "To decline", Value: command.DeclineText(j.Review)},
		}}
		if j.State == card.Approved {
			sections[i].Rows = []card.Row{{Label: "Approved; to run it", Value: command.RunText(j.ID)}}
		}
	}
	summary := ""
	if w.open() > len(w.Open) {
		summary = `There are more: ask "` + route.Question(card.PendingApprovals) + `"`
	}
	return []card.Card{card.NewReport(card.KindHelp, "Still waiting for you", summary, sections...)}
}

// syntax shows the exact commands. They are rows and never Suggestions, so no
// client offers a decision as the next thing to tap.
func syntax(text string) *card.Report {
	review, action := soleID(text, "lich_"), soleID(text, "act_")
	pending := route.Question(card.PendingApprovals)
	help := card.NewReport(card.KindHelp, "How to decide",
		`Use the review's own button, or send one exact command alone. "`+pending+`" shows each review and its id.`,
		card.Section{Rows: []card.Row{
			{Label: "To approve", Value: command.ApproveText(review)},
			{Label: "To decline", Value: command.DeclineText(review)},
			{Label: "Then to run", Value: command.RunText(action)},
		}})
	help.Suggestions = []string{pending}
	return help
}

// soleID returns the one well-formed id with this prefix in text, or else a placeholder.
func soleID(text, prefix string) string {
	placeholder, exact := prefix+"<id>", command.ApproveText
	if prefix == "act_" {
		exact = command.RunText
	}
	found := placeholder
	notInWord := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	for word := range strings.FieldsFuncSeq(text, notInWord) {
		if len(word) < len(prefix) || !strings.EqualFold(word[:len(prefix)], prefix) {
			continue
		}
		id := command.Parse(exact(word)).ID
		if id == "" || found != placeholder && id != found {
			return placeholder
		}
		found = id
	}
	return found
}

func whatToAsk(likely []string) *card.Report {
	title := "Did you mean"
	if len(likely) == 0 {
		title = "Try"
		likely = []string{"What happened today?", route.Question(card.CapabilityInspection), route.Question(card.PendingApprovals)}
	}
	rows := make([]card.Row, len(likely))
	for i, question := range likely {
		rows[i].Value = question
	}
	help := card.NewReport(card.KindHelp, "What to ask",
		"Ancient answers questions about what was done, its rules and what it observes, and takes requests for its registered capabilities.",
		card.Section{Title: title, Rows: rows})
	help.Suggestions = likely
	return help
}
