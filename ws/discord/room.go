package discord

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxJobs bounds the answers that wait for Discord. No review is dropped.
	maxJobs = 500
	// maxCopies is how many messages of one card are kept up to date.
	maxCopies = 5
)

// room is one Discord channel. One goroutine writes to it, in order, and always
// the latest state, so a slow Discord holds up nothing else.
type room struct {
	bot       *Bot
	id        snowflake.ID
	channel   string
	followers map[string]*follower
	wake      chan struct{}

	mu    sync.Mutex
	items map[string]*item
	jobs  []func()
}

func newRoom(b *Bot, id snowflake.ID, channel string) *room {
	r := &room{
		bot: b, id: id, channel: channel, wake: make(chan struct{}, 1),
		followers: map[string]*follower{}, items: map[string]*item{},
	}
	for _, principal := range b.settings.Users {
		r.followers[principal] = &follower{room: r, principal: principal, stale: make(chan struct{}, 1)}
	}
	return r
}

func (r *room) run() {
	b := r.bot
	select {
	case <-b.ready:
	case <-b.ctx.Done():
		return
	}
	// Without the history, open reviews are posted again, and old buttons still work.
	_ = b.retry(r.part(), func() error {
		history, err := b.api.GetMessages(r.id, 0, 0, 0, 100, rest.WithCtx(b.ctx))
		for _, message := range slices.Backward(history) {
			r.adopt(message)
		}
		return err
	})
	for _, f := range r.followers {
		b.work.Go(f.run)
	}
	for {
		select {
		case <-b.ctx.Done():
			return
		case <-r.wake:
		}
		r.mu.Lock()
		jobs := r.jobs
		r.jobs = nil
		r.mu.Unlock()
		for _, job := range jobs {
			job()
		}
	}
}

func (r *room) part() string { return "channel " + r.id.String() }

// say posts embeds that are never edited, in answer to a message. The last gets the controls.
func (r *room) say(embeds []discord.Embed, controls []discord.LayoutComponent, answering snowflake.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.jobs) >= maxJobs {
		return
	}
	parts := pack(embeds)
	for i, part := range parts {
		message := discord.MessageCreate{Embeds: part, MessageReference: &discord.MessageReference{MessageID: &answering}}
		if i == len(parts)-1 {
			message.Components = controls
		}
		r.jobs = append(r.jobs, func() { r.create(message) })
	}
	signal(r.wake)
}

// create returns the new message's id, or zero if Discord would not take it.
func (r *room) create(message discord.MessageCreate) (id snowflake.ID) {
	// With a nonce, a retry after a lost answer posts nothing twice.
	message.AllowedMentions, message.Nonce, message.EnforceNonce = nobody, rand.Text()[:25], true
	err := r.bot.retry(r.part(), func() error {
		created, err := r.bot.api.CreateMessage(r.id, message, rest.WithCtx(r.bot.ctx))
		if created != nil {
			id = created.ID
		}
		return err
	})
	if err != nil && message.MessageReference != nil { // the question may have been deleted
		message.MessageReference = nil
		return r.create(message)
	}
	return id
}

func (r *room) write(it *item) {
	r.mu.Lock()
	c, post, messages := it.card, it.post, slices.Clone(it.messages)
	if _, review := c.(*card.Review); review && it.ended {
		post = false // it ended while it waited for its turn
	}
	it.post, it.queued = false, false
	r.mu.Unlock()

	controls := []discord.LayoutComponent{}
	update := discord.MessageUpdate{Components: &controls, AllowedMentions: nobody}
	if c != nil {
		embed, whole := r.bot.embed(c)
		embed.Footer = footer(it.id, it.owner)
		controls, update.Embeds = buttons(c, whole), &[]discord.Embed{embed}
	} else if strings.HasPrefix(it.id, "lich_") {
		controls = endedButtons()
	}
	for _, id := range messages[max(0, len(messages)-maxCopies):] {
		// A button that could not be disabled is refused when it is pressed.
		_ = r.bot.retry(r.part(), func() error {
			_, err := r.bot.api.UpdateMessage(r.id, id, update, rest.WithCtx(r.bot.ctx))
			return err
		})
	}
	if post && c != nil {
		id := r.create(discord.MessageCreate{Embeds: *update.Embeds, Components: controls})
		r.mu.Lock()
		defer r.mu.Unlock()
		if id != 0 && !slices.Contains(it.messages, id) {
			it.messages = append(it.messages, id)
		}
	}
}
