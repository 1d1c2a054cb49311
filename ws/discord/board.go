package discord

import (
	"maps"
	"slices"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/snowflake/v2"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxRemembered is how many cards a room keeps before it forgets ended ones.
	maxRemembered = 500
	progressEvery = 10 * time.Second
)

// item is a review or an action, and the messages that show it. The room's
// lock guards it.
type item struct {
	id, owner string
	// card is nil for a message from before a restart, until the kernel is asked.
	card     card.Card
	ended    bool
	messages []snowflake.ID
	// post asks for one more message; queued says that a write is waiting.
	post, queued bool
	// shown is set once a message has been asked for or found.
	shown   bool
	changed time.Time
}

// posting says when show makes a new message.
type posting int

const (
	editOnly posting = iota
	postOnce
	postAgain
)

// show brings the messages of a review or an action up to date. Replies and
// events arrive in any order, so an older state never replaces a newer one.
func (r *room) show(c card.Card, owner string, when posting) {
	id, ended := identify(c)
	r.mu.Lock()
	defer r.mu.Unlock()
	it := r.items[id]
	if it == nil {
		if when == editOnly {
			return
		}
		it = r.track(id, owner)
	}
	changed := it.supersededBy(c, ended)
	if changed {
		it.card, it.ended, it.changed = c, ended, time.Now()
	}
	if when == postAgain || when == postOnce && !it.shown {
		it.post, it.shown, changed = true, true, true
	}
	if changed {
		r.enqueue(it)
	}
}

func identify(c card.Card) (id string, ended bool) {
	if review, ok := c.(*card.Review); ok {
		return review.ID, review.State != card.ReviewPending
	}
	action := c.(*card.Action)
	return action.ID, !action.State.Open()
}

func (it *item) supersededBy(c card.Card, ended bool) bool {
	switch known := it.card.(type) {
	case *card.Review:
		next := c.(*card.Review)
		return ended && next.State != known.State || next.State == known.State && known.Partial && !next.Partial
	case *card.Action:
		next := c.(*card.Action)
		progressed := next.Revision == known.Revision && next.Text != known.Text && time.Since(it.changed) > progressEvery
		fuller := next.Revision == known.Revision && (known.Partial && !next.Partial || known.UndoneBy == "" && next.UndoneBy != "")
		return next.Revision > known.Revision || progressed || fuller
	}
	return ended || !it.ended
}

func (r *room) track(id, owner string) *item {
	if len(r.items) >= maxRemembered {
		maps.DeleteFunc(r.items, func(_ string, it *item) bool {
			return it.ended && !it.queued && time.Since(it.changed) > time.Minute
		})
	}
	it := &item{id: id, owner: owner}
	r.items[id] = it
	return it
}

func (r *room) tracks(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.items[id] != nil
}

func (r *room) enqueue(it *item) {
	if !it.queued {
		it.queued = true
		r.jobs = append(r.jobs, func() { r.write(it) })
		signal(r.wake)
	}
}

// adopt tracks a message that the bot posted in an earlier run.
func (r *room) adopt(message discord.Message) {
	id, owner, ok := readFooter(message)
	if !ok || uint64(message.Author.ID) != r.bot.self.Load() || !looksOpen(message) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	it := r.items[id]
	if it == nil {
		it = r.track(id, owner)
	}
	if !slices.Contains(it.messages, message.ID) {
		it.messages, it.shown = append(it.messages, message.ID), true
		if it.card != nil || it.ended {
			r.enqueue(it)
		}
	}
}

// end removes the buttons of a card that the kernel no longer shows.
func (r *room) end(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if it := r.items[id]; it != nil && !it.ended {
		it.card, it.ended, it.changed = nil, true, time.Now()
		r.enqueue(it)
	}
}

// open lists the ids of owner's cards that have not been seen to end.
func (r *room) open(owner string) map[string]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	ids := map[string]bool{}
	for id, it := range r.items {
		if it.owner == owner && !it.ended {
			ids[id] = true
		}
	}
	return ids
}
