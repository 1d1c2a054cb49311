package feed

import (
	"sync"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// Event is one change, shared among the sessions that see it alike.
type Event struct {
	// Seq rises, with gaps. It is zero for live progress, which is not stored.
	Seq  int64
	Card card.Card
}

// Events are not stored: they are read off the evidence, and numbered by it. One
// record gives up to three, in this order.
const (
	seqClosedReview = iota + 1
	seqCard
	seqOpenedReview
	seqsPerRecord
)

// update is one record, or one report of progress, on its way to the feeds. It
// is rendered by the first consumer of each audience, not by the committer.
type update struct {
	record   int64
	action   *action.Action   // nil for a notice
	progress *action.Progress // set for progress
	notice   string

	views [view.Audiences]struct {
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

func (h *Hub) eventsFor(u *update, caller access.Caller) []*Event {
	if u.action == nil {
		return h.events(u, view.Requester)
	}
	return h.events(u, view.AudienceOf(caller, u.action))
}

func (h *Hub) events(u *update, who view.Audience) []*Event {
	rendered := &u.views[who]
	rendered.once.Do(func() {
		rendered.events = u.render(h.cards, who)
		if broken := h.log.Broken(); broken != nil {
			for _, event := range rendered.events {
				event.Card = view.Warn(event.Card, broken.Problem)
			}
		}
	})
	return rendered.events
}

func (u *update) render(cards *view.Cards, who view.Audience) (events []*Event) {
	a, base := u.action, u.record*seqsPerRecord
	switch {
	case a == nil:
		return []*Event{{Seq: base + seqCard, Card: card.NewReport(card.KindNotice, "Notice", u.notice)}}
	case u.progress != nil && who == view.Observer:
		return nil
	case u.progress != nil:
		return []*Event{{Card: cards.ActionEvent(a, *u.progress, who)}}
	}
	changed := func(pending bool, seq int64) {
		for i := max(0, len(a.Reviews)-2); i < len(a.Reviews) && who != view.Observer; i++ {
			if r := &a.Reviews[i]; r.Revision == a.Revision && (r.State == card.ReviewPending) == pending {
				events = append(events, &Event{Seq: base + seq, Card: cards.ReviewEvent(a, r, who)})
			}
		}
	}
	changed(false, seqClosedReview)
	events = append(events, &Event{Seq: base + seqCard, Card: cards.ActionEvent(a, action.Progress{}, who)})
	changed(true, seqOpenedReview)
	return events
}
