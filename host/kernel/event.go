package kernel

import (
	"sync"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// Event is one change, shared among the sessions that see it alike.
type Event struct {
	// Seq rises, with gaps. It is zero for live progress, which is not stored.
	Seq  int64
	Card card.Card

	frames [2]struct {
		once    sync.Once
		encoded []byte
	}
}

// Frame returns the event as encode, which is called once for each slot, wrote it.
func (e *Event) Frame(slot int, encode func(*Event) []byte) []byte {
	frame := &e.frames[slot]
	frame.once.Do(func() { frame.encoded = encode(e) })
	return frame.encoded
}

// Events are not stored: they are read off the evidence, and numbered by it. One
// record gives up to three, in this order.
const (
	seqClosedReview = iota + 1
	seqCard
	seqOpenedReview
	seqsPerRecord
)

// audience is a way of seeing a change.
type audience int

const (
	deciders audience = iota
	readers           // the same, without bindings and diffs
	observers
	audiences
)

// update is one record, or one report of progress, on its way to the feeds. It
// is rendered by the first consumer of each audience, not by the committer.
type update struct {
	record   int64
	action   *action.Action   // nil for a notice
	progress *action.Progress // set for progress
	notice   string

	views [audiences]struct {
		once   sync.Once
		events []*Event
	}
}

func noticeUpdate(record *zeus.Record) *update {
	return &update{record: record.Index, notice: record.Summary()}
}

// weight is the update's share of a feed's bound.
func (u *update) weight() int {
	if u.action == nil {
		return 1
	}
	return 1 + u.action.Size>>15
}

func (u *update) eventsFor(s *Session) []*Event {
	who := readers
	if s.caller.Role == card.Observer {
		who = observers
	} else if u.action != nil && lich.MayDecide(s.caller, u.action) == nil {
		who = deciders
	}
	return u.events(s.k, who)
}

func (u *update) events(k *Kernel, who audience) []*Event {
	view := &u.views[who]
	view.once.Do(func() {
		view.events = u.render(k.lich.Bindings, who)
		if broken := k.log.Broken(); broken != nil {
			for _, event := range view.events {
				event.Card = warn(event.Card, broken)
			}
		}
	})
	return view.events
}

func (u *update) render(bindings *lich.Bindings, who audience) (events []*Event) {
	a, base := u.action, u.record*seqsPerRecord
	switch {
	case a == nil:
		return []*Event{{Seq: base + seqCard, Card: card.NewReport(card.KindNotice, "Notice", u.notice)}}
	case u.progress != nil && who == observers:
		return nil
	case u.progress != nil:
		return []*Event{{Card: a.Card(*u.progress)}}
	case who == observers:
		return []*Event{{Seq: base + seqCard, Card: a.BareCard()}}
	}
	if who == readers {
		a = withoutDiffs(a)
	}
	changed := func(pending bool, seq int64) {
		for i := max(0, len(a.Reviews)-2); i < len(a.Reviews); i++ {
			if r := &a.Reviews[i]; r.Revision == a.Revision && (r.State == card.ReviewPending) == pending {
				events = append(events, &Event{Seq: base + seq, Card: bindings.Card(a, r, who == deciders)})
			}
		}
	}
	changed(false, seqClosedReview)
	events = append(events, &Event{Seq: base + seqCard, Card: a.Card(action.Progress{})})
	changed(true, seqOpenedReview)
	return events
}
