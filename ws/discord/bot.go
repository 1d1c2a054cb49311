// Package discord relays listed people's messages and taps to the kernel, and
// shows its cards as embeds. It decides nothing: a button only carries a
// binding, which the kernel checks against whoever pressed it.
package discord

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/gateway"
	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"github.com/ancientos/ancient/host/kernel"
)

const (
	defaultAPI = "https://discord.com/api/v10"
	// userAgent has the form that Discord requires of a bot.
	userAgent = "DiscordBot (https://github.com/ancientos/ancient, 1)"
	// maxAtOnce bounds the messages and taps that are being answered.
	maxAtOnce = 32
)

// Bot is one connection to Discord.
type Bot struct {
	kernel   *kernel.Kernel
	settings Settings
	log      *slog.Logger
	api      rest.Rest
	// taps has no rate limiter to wait for: Discord exempts interactions, and
	// allows three seconds to acknowledge one.
	taps  rest.Interactions
	rooms map[string]*room
	self  atomic.Uint64
	// ready is closed once Discord has accepted the token.
	ready     chan struct{}
	markReady func()
	answering chan struct{}
	ctx       context.Context
	cancel    context.CancelFunc
	work      sync.WaitGroup

	mu      sync.Mutex
	gateway gateway.Gateway
	// problems holds what is wrong, by the part that has it.
	problems map[string]error
}

// Start connects in the background. Expand fills in the secrets of a setting.
func Start(k *kernel.Kernel, s Settings, expand func(string) (string, error), log *slog.Logger) *Bot {
	b := &Bot{
		kernel: k, settings: s, log: log, rooms: map[string]*room{}, problems: map[string]error{},
		ready: make(chan struct{}), answering: make(chan struct{}, maxAtOnce),
	}
	b.markReady = sync.OnceFunc(func() { close(b.ready) })
	b.ctx, b.cancel = context.WithCancel(context.Background())
	token, err := expand(s.Token)
	if err = cmp.Or(s.Validate(), err); err != nil || s.empty() {
		b.report("settings", cmp.Or(err, errors.New("[discord] is empty")))
		return b
	}
	token = strings.TrimPrefix(strings.TrimSpace(token), "Bot ")
	address, agent := rest.WithURL(cmp.Or(strings.TrimRight(s.APIURL, "/"), defaultAPI)), rest.WithUserAgent(userAgent)
	// disgo logs whole requests, and retries some refusals without a pause.
	b.api = rest.New(rest.NewClient(token, address, agent, rest.WithLogger(quiet),
		rest.WithRateLimiterConfigOpts(rest.WithMaxRetries(1), rest.WithRateLimiterLogger(quiet))))
	b.taps = rest.NewInteractions(rest.NewClient(token, address, agent, rest.WithLogger(quiet),
		rest.WithRateLimiter(rest.NewNoopRateLimiter())), *nobody)
	for id, channel := range s.Channels {
		b.rooms[id] = newRoom(b, snowflake.MustParse(id), channel)
	}
	for _, r := range b.rooms {
		b.work.Go(r.run)
	}
	b.work.Go(func() { b.connect(token) })
	return b
}

var quiet = slog.New(slog.DiscardHandler)

// Probe says why the bot cannot read or post messages. It sends nothing.
func (b *Bot) Probe(context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var all []error
	for _, part := range slices.Sorted(maps.Keys(b.problems)) {
		all = append(all, b.problems[part])
	}
	if len(all) == 0 && (b.gateway == nil || b.gateway.Status() != gateway.StatusReady) {
		return errors.New("not connected to Discord; still trying")
	}
	return errors.Join(all...)
}

// Close disconnects and waits for the work that the bot began.
func (b *Bot) Close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.work.Wait()
}

// report records a part's problem, or its end, and logs each new one.
func (b *Bot) report(part string, problem error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if problem == nil {
		delete(b.problems, part)
		return
	}
	if known := b.problems[part]; b.ctx.Err() == nil && (known == nil || known.Error() != problem.Error()) {
		b.log.Warn("Discord has a problem", "problem", problem)
	}
	b.problems[part] = problem
}

// dispatch runs on the gateway's reader, so it must not wait.
func (b *Bot) dispatch(_ gateway.Gateway, _ gateway.EventType, _ int, event gateway.EventData) {
	switch event := event.(type) {
	case gateway.EventReady:
		b.self.Store(uint64(event.User.ID))
		b.markReady()
	case gateway.EventMessageCreate:
		message := event.Message
		if f := b.follower(message.ChannelID, message.Author); f != nil && message.WebhookID == nil {
			if !b.spawn(func() { f.receive(message) }) {
				f.room.say(note("Too many messages at once. This one was not read; send it again."), nil, message.ID)
			}
		}
	case gateway.EventInteractionCreate:
		if tap, ok := event.Interaction.(discord.ComponentInteraction); ok {
			b.spawn(func() { b.press(tap) })
		}
	}
}

// follower returns nil unless both the channel and the person are listed.
func (b *Bot) follower(channel snowflake.ID, user discord.User) *follower {
	r, principal := b.rooms[channel.String()], b.settings.Users[user.ID.String()]
	if r == nil || user.Bot {
		return nil
	}
	return r.followers[principal]
}

func (b *Bot) spawn(answer func()) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return false
	}
	select {
	case b.answering <- struct{}{}:
	default:
		return false
	}
	b.work.Go(func() {
		defer func() { <-b.answering }()
		answer()
	})
	return true
}
