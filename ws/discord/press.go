package discord

import (
	"context"
	"strings"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// press acknowledges a button or a menu at once, and then acts as whoever used it.
func (b *Bot) press(tap discord.ComponentInteraction) {
	acknowledging, cancel := context.WithTimeout(b.ctx, 3*time.Second)
	err := b.taps.CreateInteractionResponse(tap.ID(), tap.Token(),
		discord.InteractionResponse{Type: discord.InteractionResponseTypeDeferredUpdateMessage}, rest.WithCtx(acknowledging))
	cancel()
	if err != nil {
		b.log.Warn("Discord did not take the acknowledgement of a button", "problem", describe(err))
	}
	control := tap.Data.CustomID()
	if menu, ok := tap.Data.(discord.StringSelectMenuInteractionData); ok && len(menu.Values) == 1 {
		control = menu.Values[0]
	}
	problems := note("You are not listed for this channel in Ancient's settings. Nothing was decided.")
	if f := b.follower(tap.Message.ChannelID, tap.User()); f != nil {
		f.room.adopt(tap.Message)
		problems = f.press(control, tap.Message.ID)
	}
	for _, embeds := range pack(problems) {
		private := discord.MessageCreate{Embeds: embeds, Flags: discord.MessageFlagEphemeral, AllowedMentions: nobody}
		if _, err := b.taps.CreateFollowupMessage(tap.ApplicationID(), tap.Token(), private, rest.WithCtx(b.ctx)); err != nil {
			b.log.Warn("Discord did not take the answer to a button", "problem", describe(err))
		}
	}
}

// press returns what only the one who pressed needs to be told. What changed arrives as events.
func (f *follower) press(control string, message snowflake.ID) (problems []discord.Embed) {
	b := f.room.bot
	session, err := f.session()
	if err != nil {
		return note(err.Error())
	}
	var reply *card.Reply
	switch verb, argument, _ := strings.Cut(control, ":"); verb {
	case verbDecide, verbDecideAndRun:
		reply, err = session.Decide(b.ctx, kernel.Decision{Binding: argument, Run: verb == verbDecideAndRun})
	case verbRun:
		reply, err = session.Execute(b.ctx, argument)
	case verbUndo:
		reply, err = session.Undo(b.ctx, argument)
	case verbAsk:
		f.ask(argument, message)
		return nil
	default:
		return note("This button has expired. Ask: What are my pending approvals?")
	}
	if err != nil {
		return note(err.Error())
	}
	for _, c := range reply.Cards {
		if kind := c.Head().Kind; kind == card.KindRefusal || kind == card.KindUnavailable {
			embed, _ := b.embed(c)
			problems = append(problems, embed)
		}
	}
	if len(problems) > 0 { // the message may be out of date
		signal(f.stale)
	}
	return problems
}
