package discord

import (
	"fmt"
	"strings"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// maxListed is how many reviews one answer posts again.
const maxListed = 10

// receive answers one message from a listed person.
func (f *follower) receive(message discord.Message) {
	text := strings.TrimSpace(message.Content)
	for _, mention := range []string{"<@%d>", "<@!%d>"} {
		text = strings.TrimSpace(strings.TrimPrefix(text, fmt.Sprintf(mention, f.room.bot.self.Load())))
	}
	if text != "" && (message.Type == discord.MessageTypeDefault || message.Type == discord.MessageTypeReply) {
		f.ask(text, message.ID)
	}
}

// ask sends text to the kernel, and posts the answer as a reply to message.
func (f *follower) ask(text string, message snowflake.ID) {
	r, b := f.room, f.room.bot
	session, err := f.session()
	if err != nil {
		r.say(note(err.Error()), nil, message)
		return
	}
	if refusal := b.withhold(session, text); refusal != nil {
		r.say(refusal, nil, message)
		return
	}
	typing := time.AfterFunc(time.Second, func() { _ = b.api.SendTyping(r.id, rest.WithCtx(b.ctx)) })
	reply, err := session.Ask(b.ctx, kernel.Question{Text: text})
	typing.Stop()
	if err != nil {
		r.say(note(err.Error()), nil, message)
		return
	}
	f.answer(message, reply, session.Viewer().Role == card.Operator)
}

// withhold refuses a typed approval of a plan that Discord cannot show in full.
// It asks the kernel, since the room may not have seen that review yet.
func (b *Bot) withhold(session *kernel.Session, text string) (refusal []discord.Embed) {
	typed := command.Parse(text)
	if typed.Kind != command.Approve {
		return nil
	}
	cards, err := inbox(b.ctx, session)
	if err != nil {
		return note("Nothing was decided: " + err.Error())
	}
	for _, c := range cards {
		if review, ok := c.(*card.Review); ok && review.State == card.ReviewPending && review.ID == typed.ID {
			if _, whole := b.embed(review); !whole {
				field := b.elsewhere("Nothing was decided: this plan is too long for Discord", review.Action)
				return []discord.Embed{{Color: red, Fields: []discord.EmbedField{field}}}
			}
		}
	}
	return nil
}

func (f *follower) answer(message snowflake.ID, reply *card.Reply, operator bool) {
	var candidates []card.Candidate
	var embeds []discord.Embed
	var tracked []card.Card
	narrated := reply.Narration == ""
	for _, c := range reply.Cards {
		if report, ok := c.(*card.Report); ok {
			candidates = append(candidates, report.Candidates...)
		}
		switch {
		case operator && isTracked(c):
			tracked = append(tracked, c)
		case c.Head().Kind == card.KindAnswer && reply.Narration != "": // how the question was read, which a chat cannot fold away
		case c.Head().Kind != card.KindAuthority && c.Head().Kind != card.KindFocus || len(reply.Cards) <= 2:
			embed, _ := f.room.bot.embed(c)
			embeds = append(embeds, embed)
			narrated = narrated || strings.Contains(embed.Description, escape(reply.Narration))
		}
	}
	if !narrated {
		embeds = append(note(reply.Narration), embeds...)
	}
	if len(tracked) > maxListed {
		embeds = append(embeds, note(fmt.Sprintf("The oldest %d follow. The web console lists them all.", maxListed))...)
		tracked = tracked[:maxListed]
	}
	f.room.say(embeds, candidateControls(candidates), message)

	when := postOnce
	if reply.Route.Intent == card.PendingApprovals {
		when = postAgain
	}
	for _, c := range tracked {
		if action, ok := c.(*card.Action); ok && action.Review == "" {
			f.room.show(c, f.principal, when)
			if action.State.Open() { // its last event may have come before the room tracked it
				signal(f.stale)
			}
		} else if review, ok := c.(*card.Review); ok && review.State == card.ReviewPending {
			f.room.show(c, f.principal, when)
		} else {
			f.mirror(c)
		}
	}
}
