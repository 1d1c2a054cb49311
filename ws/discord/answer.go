package discord

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// maxListed is how many reviews one answer posts again.
const maxListed = 10

// hear answers one message from a listed person.
func (f *follower) hear(message discord.Message) {
	r, b := f.room, f.room.bot
	text := strings.TrimSpace(message.Content)
	for _, mention := range []string{"<@%d>", "<@!%d>"} {
		text = strings.TrimSpace(strings.TrimPrefix(text, fmt.Sprintf(mention, b.self.Load())))
	}
	if text == "" || message.Type != discord.MessageTypeDefault && message.Type != discord.MessageTypeReply {
		return
	}
	session, err := f.session()
	if err != nil {
		r.say(note(err.Error()), &message.ID)
		return
	}
	if refusal := b.withhold(session, text); refusal != nil {
		r.say(refusal, &message.ID)
		return
	}
	typing := time.AfterFunc(time.Second, func() { _ = b.api.SendTyping(r.id, rest.WithCtx(b.ctx)) })
	reply, err := session.Ask(b.ctx, kernel.Question{Text: text})
	typing.Stop()
	if err != nil {
		r.say(note(err.Error()), &message.ID)
		return
	}
	f.answer(message, reply, session.Viewer().Role == card.Operator)
}

// withhold refuses words that may approve a plan which Discord cannot show in
// full. It asks the kernel, since the room may not have seen that review yet.
func (b *Bot) withhold(session *kernel.Session, text string) (refusal []discord.Embed) {
	text = strings.ToLower(text)
	if !strings.Contains(text, "approve") || !strings.Contains(text, "lich_") || strings.HasPrefix(text, "decline") {
		return nil
	}
	cards, err := inbox(b.ctx, session)
	if err != nil {
		return note("Nothing was decided: " + err.Error())
	}
	for _, c := range cards {
		if review, ok := c.(*card.Review); ok && review.State == card.ReviewPending && strings.Contains(text, review.ID) {
			if _, whole := b.embed(review); !whole {
				field := b.elsewhere("Nothing was decided: this plan is too long for Discord", review.Action)
				return []discord.Embed{{Color: red, Fields: []discord.EmbedField{field}}}
			}
		}
	}
	return nil
}

func (f *follower) answer(message discord.Message, reply *card.Reply, operator bool) {
	var embeds []discord.Embed
	var tracked []card.Card
	narrated := reply.Narration == ""
	for _, c := range reply.Cards {
		switch {
		case operator && isTracked(c):
			tracked = append(tracked, c)
		case c.Head().Kind != card.KindAuthority && c.Head().Kind != card.KindFocus || len(reply.Cards) <= 2:
			embed, _ := f.room.bot.embed(c)
			embeds = append(embeds, embed)
			narrated = narrated || strings.Contains(c.Head().Text, reply.Narration)
		}
	}
	if !narrated {
		embeds = append(note(reply.Narration), embeds...)
	}
	if len(tracked) > maxListed {
		embeds = append(embeds, note(fmt.Sprintf("The oldest %d follow. The web console lists them all.", maxListed))...)
		tracked = tracked[:maxListed]
	}
	f.room.say(embeds, &message.ID)

	when := postOnce
	if reply.Route.Intent == card.PendingApprovals {
		when = postAgain
	}
	for _, c := range tracked {
		if action, ok := c.(*card.Action); ok && action.Review == "" {
			f.room.show(c, f.principal, when)
			if action.State.Open() { // its end may have passed by before it was tracked
				nudge(f.doubt)
			}
		} else if review, ok := c.(*card.Review); ok && review.State == card.ReviewPending {
			f.room.show(c, f.principal, when)
		} else {
			f.mirror(c)
		}
	}
}

// press acknowledges a button at once, and then acts as whoever pressed it.
func (b *Bot) press(tap discord.ComponentInteraction) {
	acknowledging, cancel := context.WithTimeout(b.ctx, 3*time.Second)
	err := b.taps.CreateInteractionResponse(tap.ID(), tap.Token(),
		discord.InteractionResponse{Type: discord.InteractionResponseTypeDeferredUpdateMessage}, rest.WithCtx(acknowledging))
	cancel()
	if err != nil {
		b.log.Warn("Discord did not take the acknowledgement of a button", "problem", describe(err))
	}
	problems := note("You are not listed for this channel in Ancient's settings. Nothing was decided.")
	if f := b.follower(tap.Message.ChannelID, tap.User()); f != nil {
		f.room.adopt(tap.Message)
		problems = f.press(tap.Data.CustomID())
	}
	for _, embeds := range pack(problems) {
		private := discord.MessageCreate{Embeds: embeds, Flags: discord.MessageFlagEphemeral, AllowedMentions: nobody}
		if _, err := b.taps.CreateFollowupMessage(tap.ApplicationID(), tap.Token(), private, rest.WithCtx(b.ctx)); err != nil {
			b.log.Warn("Discord did not take the answer to a button", "problem", describe(err))
		}
	}
}

// press returns what only the one who pressed needs to be told.
func (f *follower) press(button string) (problems []discord.Embed) {
	b := f.room.bot
	session, err := f.session()
	if err != nil {
		return note(err.Error())
	}
	var reply *card.Reply
	if binding, ok := strings.CutPrefix(button, decidePrefix); ok {
		reply, err = session.Decide(b.ctx, binding)
	} else if action, ok := strings.CutPrefix(button, runPrefix); ok {
		reply, err = session.Execute(b.ctx, action)
	} else {
		return note("This button no longer does anything. Ask: What are my pending approvals?")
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
	// The feed brings what changed. A refusal may mean that a message is out of date.
	if len(problems) > 0 {
		nudge(f.doubt)
	}
	return problems
}
