package oracle

import (
	"strings"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/route"
)

// Help returns the whole reply to a message that needs no state: text shaped
// like a Lich command, mere agreement, or something not understood. For any
// other route it returns nil.
func Help(r card.Route, text string) *card.Reply {
	var narration string
	var help *card.Report
	switch r.Intent {
	case card.LichSyntaxHelp:
		narration = sentences("Nothing was decided.", command.Parse(text).Why)
		help = syntax(text)
	case card.ConversationalAssent:
		narration = "Nothing was approved and nothing ran: agreeing in conversation is never authority."
		help = syntax("")
	case card.Unknown:
		narration = "I could not tell what that asks for, so nothing was done."
		help = whatToAsk(r.Suggestions)
	default:
		return nil
	}
	return &card.Reply{Route: r, Narration: narration, Cards: []card.Card{help, authority("")}}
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
		likely = []string{
			route.Question(card.OperationalAwareness),
			route.Question(card.CapabilityInspection),
			route.Question(card.PendingApprovals),
		}
	}
	rows := make([]card.Row, len(likely))
	for i, question := range likely {
		rows[i].Value = question
	}
	help := card.NewReport(card.KindHelp, "What to ask",
		"Ancient answers questions about itself and what it observes, and acts on the phrases of registered capabilities.",
		card.Section{Title: title, Rows: rows})
	help.Suggestions = likely
	return help
}
