// Package push tells the operator, through ntfy or a webhook, that something
// needs them. A notice links to a card. It holds no parameters, objective,
// result or binding, because anyone who can read the topic can read it.
package push

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// Pusher turns the kernel's events into notices.
type Pusher struct {
	publicURL string
	longWork  time.Duration
	outboxes  []*outbox
	// unusable holds why a configured destination could not be set up.
	unusable error
	unwatch  func()
	cancel   context.CancelFunc
	work     sync.WaitGroup

	mu sync.Mutex
	// began is when each open action was first seen to run.
	began map[string]time.Time
}

// Start sends notices until Close. Expand fills in the secrets of a setting.
func Start(k *kernel.Kernel, s Settings, publicURL string, expand func(string) (string, error), log *slog.Logger) *Pusher {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Pusher{
		publicURL: strings.TrimRight(publicURL, "/"), longWork: s.longWork(),
		unwatch: func() {}, cancel: cancel, began: map[string]time.Time{},
	}
	add := func(to destination, err error) {
		if err != nil {
			log.Warn("push is not set up", "problem", err)
			p.unusable = errors.Join(p.unusable, err)
			return
		}
		box := newOutbox(to, p.publicURL, log)
		p.outboxes = append(p.outboxes, box)
		p.work.Go(func() { box.run(ctx) })
	}
	if s.Ntfy != "" {
		add(ntfy(s, expand))
	}
	if s.Webhook != "" {
		add(webhook(s, expand))
	}
	if len(p.outboxes) > 0 {
		p.unwatch = k.Watch(p.observe)
	}
	return p
}

// Probe reports a wrong setting, or the failure of the latest delivery. It
// sends nothing.
func (p *Pusher) Probe(context.Context) error {
	err := p.unusable
	for _, box := range p.outboxes {
		err = errors.Join(err, box.lastProblem())
	}
	return err
}

// Close stops sending. Notices that are still queued are dropped.
func (p *Pusher) Close() {
	p.unwatch()
	p.cancel()
	p.work.Wait()
}

func (p *Pusher) observe(event *feed.Event) {
	switch c := event.Card.(type) {
	case *card.Review:
		p.observeReview(c)
	case *card.Action:
		p.observeAction(c)
	}
}

func (p *Pusher) observeReview(r *card.Review) {
	if r.State != card.ReviewPending {
		for _, box := range p.outboxes {
			box.withdraw(r.ID)
		}
		return
	}
	n := notice{Action: r.Action, Review: r.ID, Capability: r.Capability, Requester: r.Requester, Channel: r.Channel}
	if len(r.Changes) > 0 || r.StepsDone > 0 {
		p.send(n, eventHalt, "Halted", "Something changed after the approval, and a fresh review is waiting.")
		return
	}
	p.send(n, eventReview, "Review", fmt.Sprintf("%s asks for your decision.", r.Requester))
}

func (p *Pusher) observeAction(a *card.Action) {
	ran := p.timeRunning(a)
	if a.State.Open() {
		return
	}
	n := notice{Action: a.ID, Capability: a.Capability, Requester: a.Requester, Channel: a.Channel}
	long := ran >= p.longWork
	// An agent hears of its own quick failures, and a cancellation is no news.
	stopped := (a.State == card.Failed || a.State == card.StateUnavailable) && a.Outcome != card.OutcomeCancelled
	switch {
	case a.Outcome == card.OutcomeUnknown:
		p.send(n, eventHalt, "Halted", "It was started, and whether it took effect is unknown.")
	case stopped && (long || a.Review != ""):
		p.send(n, eventHalt, "Halted", "It stopped before its end. The card says why.")
	case a.State == card.Completed && long:
		p.send(n, eventDone, "Done", fmt.Sprintf("It completed after %s.", ran.Round(time.Second)))
	}
}

// timeRunning notes when an action begins, and returns how long it has run.
func (p *Pusher) timeRunning(a *card.Action) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	began, seen := p.began[a.ID]
	if !a.State.Open() {
		delete(p.began, a.ID)
	}
	if seen {
		return time.Since(began)
	}
	if a.State == card.Executing {
		p.began[a.ID] = time.Now()
	}
	return 0
}

func (p *Pusher) send(n notice, event, heading, message string) {
	n.Event, n.Count, n.URL = event, 1, p.publicURL+"/#/action/"+n.Action
	n.Title, n.Message = card.Clip(card.VisibleLine(heading+": "+n.Capability), 200), card.VisibleLine(message)
	for _, box := range p.outboxes {
		box.add(n)
	}
}
