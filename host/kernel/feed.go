package kernel

import (
	"sync"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/zeus"
)

const (
	// feedBound is how many changes of ordinary size may wait for one client.
	feedBound = 2048
	// feedBatch is how many one call of Next takes.
	feedBatch = 64
)

// Feed is one session's events, in order. It has one consumer.
type Feed struct {
	session *Session
	wake    func()

	// Events after since are read from the log, from the record backlog up to liveFrom.
	since, backlog, liveFrom int64

	mu      sync.Mutex
	queue   []*update
	weight  int
	drained bool
}

// Subscribe starts the session's feed, and returns the latest seq. With since
// at zero or more, the stored events after it come first. wake, which must not
// block, is called when a drained feed has more. A consumer that falls too far
// behind ends the session with CodeSlow.
func (s *Session) Subscribe(since int64, wake func()) (*Feed, int64) {
	f := &Feed{session: s, wake: wake, since: since, drained: since < 0}
	size := s.k.hub.subscribe(f)
	if f.backlog = size; since >= 0 {
		f.backlog = min(since/seqsPerRecord, size)
		wake()
	}
	return f, size * seqsPerRecord
}

// Seq returns the latest seq, for a session that wants no events.
func (s *Session) Seq() int64 {
	s.k.hub.mu.Lock()
	defer s.k.hub.mu.Unlock()
	return s.k.hub.size * seqsPerRecord
}

func (f *Feed) offer(u *update) {
	f.mu.Lock()
	wake := f.drained
	switch {
	case f.weight <= feedBound:
		f.queue, f.weight, f.drained = append(f.queue, u), f.weight+u.weight(), false
	case u.progress == nil: // progress can be dropped; a stored event cannot
		f.queue = nil
		f.session.cancel(errSlow)
	}
	f.mu.Unlock()
	if wake {
		f.wake()
	}
}

// Next appends the events that are ready. It returns buffer as it was only when
// the feed is drained, or the session has ended.
func (f *Feed) Next(buffer []*Event) []*Event {
	before := len(buffer)
	for len(buffer) == before && f.session.ctx.Err() == nil {
		if f.backlog < f.liveFrom {
			buffer = f.catchUp(buffer)
			continue
		}
		updates := f.take()
		if len(updates) == 0 {
			break
		}
		for i, u := range updates {
			buffer, updates[i] = append(buffer, u.eventsFor(f.session)...), nil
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
	s := f.session
	err := s.k.db.Check()
	if err == nil {
		f.backlog, err = s.k.ledger.Since(f.backlog, f.liveFrom, s.caller.Owner, s.caller.Channel, func(r *zeus.Record, a *action.Action) {
			u := &update{record: r.Index, action: a}
			if a == nil {
				u = noticeUpdate(r)
			} else if !s.sees(a) {
				return
			}
			for _, event := range u.eventsFor(s) {
				if event.Seq > f.since {
					buffer = append(buffer, event)
				}
			}
		})
	}
	if err != nil { // the client is told, and keeps its connection for the reports that explain it
		f.backlog = f.liveFrom
		gap := &update{record: f.liveFrom - 1, notice: "Events that were missed cannot be read: " + err.Error()}
		event := gap.eventsFor(s)[0]
		event.Seq = f.liveFrom * seqsPerRecord
		buffer = append(buffer, event)
	}
	return buffer
}
