package discord

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// follower is one principal in one room. It mirrors that principal's reviews,
// wherever they were raised or decided.
type follower struct {
	room      *room
	principal string
	// doubt asks for the room to be compared with the kernel again.
	doubt chan struct{}

	mu      sync.Mutex
	current *kernel.Session
}

func (f *follower) session() (*kernel.Session, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	b := f.room.bot
	if f.current == nil || f.current.Context().Err() != nil {
		session, err := b.kernel.ConnectAs(f.principal, f.room.channel, "discord")
		if err != nil {
			return nil, fmt.Errorf("%s cannot join %s: %w", f.principal, f.room.channel, err)
		}
		f.current = session
		b.work.Go(func() {
			select {
			case <-b.ctx.Done():
				session.Close()
			case <-session.Context().Done():
			}
		})
	}
	return f.current, nil
}

func (f *follower) run() {
	b, part := f.room.bot, f.room.part()+", "+f.principal
	for delay := time.Second; ; delay = min(2*delay, time.Minute) {
		session, err := f.session()
		b.report(part, err)
		if err == nil {
			if session.Viewer().Role != card.Operator {
				return
			}
			f.follow(session)
			delay = time.Second
		}
		if !sleep(b.ctx, delay) {
			return
		}
	}
}

func (f *follower) follow(session *kernel.Session) {
	wake := make(chan struct{}, 1)
	feed, _ := session.Subscribe(-1, func() { nudge(wake) })
	nudge(f.doubt)
	for {
		select {
		case <-session.Context().Done():
			return
		case <-f.doubt:
			if !f.reconcile(session) {
				time.AfterFunc(5*time.Second, func() { nudge(f.doubt) })
			}
		case <-wake:
			for events := feed.Next(nil); len(events) > 0; events = feed.Next(events[:0]) {
				for _, event := range events {
					f.mirror(event.Card)
				}
			}
		}
	}
}

// mirror posts what needs a person, and what they approved. Work that needed no
// review is shown only to whoever asked for it here.
func (f *follower) mirror(c card.Card) {
	when := editOnly
	switch c := c.(type) {
	case *card.Review:
		if c.State == card.ReviewPending {
			when = postOnce
		}
	case *card.Action:
		if c.Review != "" && c.State != card.AwaitingLich && c.State != card.Declined && c.State != card.Expired {
			when = postOnce
		}
	default:
		return
	}
	f.room.show(c, f.principal, when)
}

// reconcile posts what is open and retires what has ended unseen. It reports
// whether the kernel could say.
func (f *follower) reconcile(session *kernel.Session) bool {
	ctx, unseen := f.room.bot.ctx, f.room.open(f.principal)
	cards, err := inbox(ctx, session)
	if err != nil {
		return false
	}
	for _, c := range cards {
		id, _ := identify(c)
		delete(unseen, id)
		f.mirror(c)
	}
	for id := range unseen {
		if strings.HasPrefix(id, "act_") {
			reply, err := session.Status(ctx, id)
			if err != nil {
				return false
			}
			if action := card.Find[*card.Action](reply.Cards); action != nil {
				f.mirror(action)
				continue
			}
		}
		f.room.end(id)
	}
	return true
}

// inbox returns all the session's open actions, with their reviews.
func inbox(ctx context.Context, session *kernel.Session) (cards []card.Card, err error) {
	for cursor, more := "", true; more; more = cursor != "" {
		reply, err := session.Inbox(ctx, cursor)
		if err != nil {
			return nil, err
		}
		queue := card.Find[*card.Queue](reply.Cards)
		if queue == nil || !queue.Available {
			return nil, errors.New("the open reviews cannot be read")
		}
		for _, c := range reply.Cards {
			if isTracked(c) {
				cards = append(cards, c)
			}
		}
		cursor = queue.Cursor
	}
	return cards, nil
}

func isTracked(c card.Card) bool {
	return c.Head().Kind == card.KindReview || c.Head().Kind == card.KindAction
}
