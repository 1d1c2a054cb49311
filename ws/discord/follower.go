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
	// stale asks for the room to be compared with the kernel again.
	stale chan struct{}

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
	feed, _ := session.Subscribe(-1, func() { signal(wake) })
	signal(f.stale)
	for {
		select {
		case <-session.Context().Done():
			return
		case <-f.stale:
			if !f.reconcile(session) {
				time.AfterFunc(5*time.Second, func() { signal(f.stale) })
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
		if c.Undoes != "" && c.State == card.Completed {
			f.refresh(c.Undoes, c.Undoes, editOnly)
		}
	default:
		return
	}
	if id, _ := identify(c); !isPartial(c) || !f.refresh(actionOf(c), id, when) {
		f.room.show(c, f.principal, when)
	}
}

// refresh fetches the whole card with that id, which is the action or its
// review, if the room shows it or should. It reports whether it showed one.
func (f *follower) refresh(action, id string, when posting) bool {
	if when == editOnly && !f.room.tracks(id) {
		return false
	}
	session, err := f.session()
	if err != nil {
		return false
	}
	reply, err := session.Record(f.room.bot.ctx, action)
	if err != nil {
		signal(f.stale)
		return false
	}
	for _, c := range reply.Cards {
		if !isTracked(c) {
			continue
		}
		if found, _ := identify(c); found == id {
			f.room.show(c, f.principal, when)
			return true
		}
	}
	return false
}

// isPartial reports whether an event has left out a long plan or result.
func isPartial(c card.Card) bool {
	if review, ok := c.(*card.Review); ok {
		return review.Partial
	}
	return c.(*card.Action).Partial
}

func actionOf(c card.Card) string {
	if review, ok := c.(*card.Review); ok {
		return review.Action
	}
	return c.(*card.Action).ID
}

// reconcile posts what is open, and updates what has ended without an event. It
// reports whether the kernel could be read.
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
		reply, err := session.SearchInbox(ctx, kernel.InboxFilter{}, cursor)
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
