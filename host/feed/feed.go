package feed

import (
	"context"
	"sync"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
)

const (
	// feedBound is how many changes of ordinary size may wait for one client.
	feedBound = 2048
	// feedBatch is how many one call of Next takes.
	feedBatch = 64
)

// Subscriber is who a feed is for.
type Subscriber struct {
	Caller access.Caller
	// Session ends the feed.
	Session context.Context
	// Wake is called when a drained feed has more, and TooSlow when the consumer
	// has fallen too far behind. Neither may block.
	Wake, TooSlow func()
}

// Feed is one session's events, in order. It has one consumer.
type Feed struct {
	Subscriber
	hub *Hub

	// Events after since are read from the log, from the record backlog up to liveFrom.
	since, backlog, liveFrom int64

	mu      sync.Mutex
	queue   []*update
	weight  int
	drained bool
}

// Subscribe starts a feed, and returns the latest seq. With since at zero or
// more, the stored events after it come first.
func (h *Hub) Subscribe(s Subscriber, since int64) (*Feed, int64) {
	f := &Feed{Subscriber: s, hub: h, since: since, drained: since < 0}
	here := room{s.Caller.Owner, s.Caller.Channel}
	h.mu.Lock()
	join(h.rooms, here, f)
	f.liveFrom, f.backlog = h.size, h.size
	h.mu.Unlock()
	context.AfterFunc(s.Session, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		leave(h.rooms, here, f)
	})
	if since >= 0 {
		f.backlog = min(since/seqsPerRecord, f.liveFrom)
		s.Wake()
	}
	return f, f.liveFrom * seqsPerRecord
}

func (f *Feed) offer(u *update) {
	f.mu.Lock()
	wake := f.drained
	switch {
	case f.weight <= feedBound:
		f.queue, f.weight, f.drained = append(f.queue, u), f.weight+u.weight(), false
	case u.progress == nil: // progress can be dropped; a stored event cannot
		f.queue = nil
		f.TooSlow()
	}
	f.mu.Unlock()
	if wake {
		f.Wake()
	}
}

// Next appends the events that are ready. It returns buffer as it was only when
// the feed is drained, or the session has ended.
func (f *Feed) Next(buffer []*Event) []*Event {
	before := len(buffer)
	for len(buffer) == before && f.Session.Err() == nil {
		if f.backlog < f.liveFrom {
			buffer = f.catchUp(buffer)
			continue
		}
		updates := f.take()
		if len(updates) == 0 {
			break
		}
		for i, u := range updates {
			buffer, updates[i] = append(buffer, f.hub.eventsFor(u, f.Caller)...), nil
		}
	}
	return buffer
}

func (f *Feed) take() []*update {
	f.mu.Lock()
	defer f.mu.Unlock()
	n, taken := 0, 0
	for ; n < len(f.queue) && taken < feedBatch; n++ {
		taken += f.queue[n].weight()
	}
	updates := f.queue[:n]
	f.queue, f.weight, f.drained = f.queue[n:], f.weight-taken, n == 0
	return updates
}

func (f *Feed) catchUp(buffer []*Event) []*Event {
	err := f.hub.db.Check()
	if err == nil {
		f.backlog, err = f.hub.ledger.Since(f.backlog, f.liveFrom, f.Caller.Owner, f.Caller.Channel, func(r *zeus.Record, a *action.Action) {
			u := &update{record: r.Index, action: a}
			if a == nil {
				u = noticeUpdate(r)
			} else if !view.Sees(f.Caller, a) {
				return
			}
			for _, event := range f.hub.eventsFor(u, f.Caller) {
				if event.Seq > f.since {
					buffer = append(buffer, event)
				}
			}
		})
	}
	if err != nil { // the client is told, and keeps its connection for the reports that explain it
		f.backlog = f.liveFrom
		gap := &update{record: f.liveFrom - 1, notice: "Events that were missed cannot be read: " + err.Error()}
		event := f.hub.eventsFor(gap, f.Caller)[0]
		event.Seq = f.liveFrom * seqsPerRecord
		buffer = append(buffer, event)
	}
	return buffer
}
