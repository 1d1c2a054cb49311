package terminal

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// Reply returns a whole reply: narration, cards, how the message was read, and
// the commands to type next.
func (s Style) Reply(reply *card.Reply) []string {
	p := page{Style: s, narration: reply.Narration}
	p.warning(reply.Cards)
	narration := reply.Narration
	if r := card.Find[*card.Report](reply.Cards); s.Program != "" && r != nil && len(r.Suggestions) > 0 {
		narration = strings.TrimSuffix(narration, ` Next: "`+r.Suggestions[0]+`"`) // the hint says it
	}
	p.text("", Bold, narration)
	p.cards(reply.Cards)
	if r := &reply.Route; r.Intent != "" && r.DecidedBy != "protocol" {
		if n := len(reply.Cards); n == 0 || reply.Cards[n-1].Head().Kind != card.KindAuthority {
			p.gap()
		}
		p.text("", Faint, explanation(r))
	}
	p.hints(reply.Cards)
	return p.lines
}

// Cards returns cards alone, with their hints.
func (s Style) Cards(cards ...card.Card) []string {
	p := page{Style: s}
	p.warning(cards)
	p.cards(cards)
	p.hints(cards)
	return p.lines
}

func explanation(r *card.Route) string {
	text := "Read as " + string(r.Intent)
	if len(r.MatchedTerms) > 0 {
		text += " (" + strings.Join(r.MatchedTerms, ", ") + ")"
	}
	return text + ". " + r.Reason + " Authority to execute: " + string(r.ExecutionAuthority) +
		"; to mutate: " + string(r.MutationAuthority) + "."
}

// warning shows once what every card repeats.
func (p *page) warning(cards []card.Card) {
	if i := slices.IndexFunc(cards, func(c card.Card) bool { return c.Head().Warning != "" }); i >= 0 {
		p.hang(p.Paint(Red, "✗ "), "  ", Red, cards[i].Head().Warning)
		p.gap()
	}
}

func (p *page) cards(cards []card.Card) {
	for i, c := range cards {
		switch c := c.(type) {
		case *card.Action:
			// The pending review that follows says all that its action would.
			if !awaits(c, cards[i+1:]) {
				p.action(c)
			}
		case *card.Review:
			if len(c.Steps) > 0 && len(c.StepLayout) == 0 { // without a layout, only the text has the whole plan
				p.plain(Yellow, c.Head())
			} else {
				p.review(c)
			}
		case *card.Report:
			p.report(c)
		case *card.HistoryPage:
			p.history(c)
		case *card.Catalog:
			p.catalog(c)
		case *card.Refusal:
			p.plain(Red, c.Head())
		case *card.Unavailable:
			p.plain(Yellow, c.Head())
		default:
			if c.Head().Text != p.narration {
				p.plain(Bold, c.Head())
			}
		}
	}
}

func awaits(action *card.Action, rest []card.Card) bool {
	review := card.Find[*card.Review](rest)
	return review != nil && review.Action == action.ID && review.State == card.ReviewPending && review.StepsDone == 0
}

func (p *page) plain(ink Ink, head *card.Header) {
	p.heading(ink, head.Title)
	p.text("", Plain, head.Text)
}

func (p *page) report(r *card.Report) {
	switch {
	case r.Kind == card.KindAuthority:
		p.gap()
		p.text("", Faint, r.Text)
		return
	case r.Summary == "" && len(r.Sections) == 0: // a kind from a newer host
		p.plain(Bold, r.Head())
		return
	}
	p.heading(Bold, r.Title)
	if r.Kind == card.KindModel && r.Summary != "" {
		p.quote("", r.Summary, nil)
	} else {
		p.text("", Plain, r.Summary)
	}
	for i, section := range r.Sections {
		if i > 0 || r.Summary != "" {
			p.gap()
		}
		p.text("", Bold, section.Title)
		if r.Kind == card.KindHelp && p.Program != "" && !slices.ContainsFunc(section.Rows, isNotCommand) {
			p.commands(section.Rows)
		} else {
			p.rows(section.Rows...)
		}
	}
}
