package discord

import (
	"fmt"
	"strings"

	"github.com/disgoorg/disgo/discord"

	"github.com/ancientos/ancient/wasm/card"
)

// Amber is only for what is open, which is how looksOpen knows.
const (
	grey  = 0x6b7280
	amber = 0xd97706
	green = 0x16a34a
	red   = 0xdc2626
)

// nobody turns off all mentions in a message.
var nobody = &discord.AllowedMentions{Parse: []discord.AllowedMentionType{}}

func note(text string) []discord.Embed {
	description, _ := cut(escape(text), maxDescription)
	return []discord.Embed{{Description: description, Color: grey}}
}

// embed shows any card, and says where to read the rest of one that is too long.
func (b *Bot) embed(c card.Card) (e discord.Embed, whole bool) {
	head := c.Head()
	e.Title, _ = cut(escape(head.Title), maxTitle)
	e.Color = colour(c)
	if head.Warning != "" {
		warning, _ := cut(escape(head.Warning), 500)
		e.Fields = append(e.Fields, discord.EmbedField{Name: "Warning", Value: warning})
	}
	switch c := c.(type) {
	case *card.Review:
		e.Description, whole = fence(c.Text, maxDescription)
		if whole = whole && !c.Partial; whole {
			break
		}
		if e.Description, _ = fence(c.Text, maxDescription/4); c.Summary != "" {
			e.Description, _ = cut(overview(c), maxDescription/4)
		}
		heading := "Too long for Discord, so Approve is withheld"
		if c.State != card.ReviewPending {
			heading = "This review is " + string(c.State)
		}
		e.Fields = append(e.Fields, b.elsewhere(heading, c.Action))
	case *card.Action:
		if e.Description, whole = fence(c.Text, maxDescription); !whole {
			e.Fields = append(e.Fields, b.elsewhere("Cut short", c.ID))
		}
	default:
		if e.Description, whole = cut(markdown(c), maxDescription); !whole {
			e.Fields = append(e.Fields, discord.EmbedField{Name: "Cut short", Value: "Ask in the web console or a terminal for all of it."})
		}
	}
	return e, whole
}

func (b *Bot) elsewhere(why, action string) discord.EmbedField {
	where := fmt.Sprintf("Read all of it with `ancient status %s`", action)
	if base := strings.TrimRight(b.settings.PublicURL, "/"); base != "" && len(base) < 300 {
		where += fmt.Sprintf(" or at %s/#/action/%s", base, action)
	}
	return discord.EmbedField{Name: why, Value: where}
}

func colour(c card.Card) int {
	switch c := c.(type) {
	case *card.Review:
		if c.State == card.ReviewPending {
			return amber
		}
	case *card.Action:
		switch {
		case c.State.Open():
			return amber
		case c.Tone == card.Good:
			return green
		case c.Tone != "":
			return red
		}
	case *card.Refusal, *card.Unavailable:
		return red
	}
	return grey
}

// A footer names a message's card and whose it is, so that the bot knows its
// own messages again after a restart.
const footerSeparator = " · for "

func footer(id, owner string) *discord.EmbedFooter {
	return &discord.EmbedFooter{Text: id + footerSeparator + owner}
}

func readFooter(message discord.Message) (id, owner string, ok bool) {
	if len(message.Embeds) != 1 || message.Embeds[0].Footer == nil {
		return "", "", false
	}
	return strings.Cut(message.Embeds[0].Footer.Text, footerSeparator)
}

// looksOpen reports whether a message still shows a pending review or an open action.
func looksOpen(message discord.Message) bool {
	return message.Embeds[0].Color == amber
}

// pack divides embeds among as few messages as the limits allow.
func pack(embeds []discord.Embed) (messages [][]discord.Embed) {
	used := 0
	for _, e := range embeds {
		size := length(e.Title) + length(e.Description)
		for _, field := range e.Fields {
			size += length(field.Name) + length(field.Value)
		}
		if len(messages) == 0 || used+size > maxMessage || len(messages[len(messages)-1]) == maxEmbeds {
			messages, used = append(messages, nil), 0
		}
		messages[len(messages)-1] = append(messages[len(messages)-1], e)
		used += size
	}
	return messages
}
