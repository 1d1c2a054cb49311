// Package push tells the operator, through ntfy or a webhook, that something
// needs them. A notice links to a card, and says at most its title, because
// anyone who can read the topic can read the notice.
package push

import (
	"cmp"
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

// Options are what a Pusher needs from the program around it.
type Options struct {
	// PublicURL is the web console's address.
	PublicURL string
	// Load and Save keep, in a named file, what a destination has and has not been sent.
	Load func(name string) ([]byte, error)
	Save func(name string, data []byte) error
	// Expand fills in the secrets of a setting.
	Expand func(string) (string, error)
	Log    *slog.Logger
}

// Pusher turns the kernel's events into notices.
type Pusher struct {
	kernel   *kernel.Kernel
	options  Options
	longWork time.Duration
	outboxes []*outbox
	// unusable holds why a configured destination could not be set up.
	unusable error
	unwatch  func()
	cancel   context.CancelFunc
	work     sync.WaitGroup

	mu sync.Mutex
	// began is when each open action was first seen to run.
	began map[string]time.Time
}

// Start sends notices until Close, beginning with those that an earlier run could not deliver.
func Start(k *kernel.Kernel, s Settings, options Options) *Pusher {
	ctx, cancel := context.WithCancel(context.Background())
	options.PublicURL = strings.TrimRight(options.PublicURL, "/")
	p := &Pusher{kernel: k, options: options, longWork: s.longWork(), cancel: cancel, began: map[string]time.Time{}}
	add := func(to destination, err error) {
		if err != nil {
			options.Log.Warn("push is not set up", "problem", err)
			p.unusable = errors.Join(p.unusable, err)
			return
		}
		to.titles = *cmp.Or(s.Titles, new(to.address.Hostname() != publicNtfy))
		p.outboxes = append(p.outboxes, newOutbox(p, to, "push-"+to.name+".json"))
	}
	if s.Ntfy != "" {
		add(ntfy(s, options.Expand))
	}
	if s.Webhook != "" {
		add(webhook(s, options.Expand))
	}
	p.unwatch = k.Watch(p.observe)
	for _, box := range p.outboxes {
		p.work.Go(func() { box.run(ctx) })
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

// Close stops sending. The next Start sends what is left.
func (p *Pusher) Close() {
	p.unwatch()
	p.cancel()
	p.work.Wait()
}

func (p *Pusher) observe(event *feed.Event) {
	switch c := event.Card.(type) {
	case *card.Review:
		for _, box := range p.outboxes {
			if c.State == card.ReviewPending {
				box.signal()
			}
		}
	case *card.Action:
		p.observeAction(c)
	}
}

func (p *Pusher) reviewNotice(r *card.Review) notice {
	n := notice{Action: r.Action, ActionTitle: r.Heading, Review: r.ID, Capability: r.Capability, Requester: r.Requester, Channel: r.Channel}
	if len(r.Changes) > 0 || r.StepsDone > 0 {
		return p.word(n, eventHalt, "Halted", "Something changed after the approval, and a fresh review is waiting.")
	}
	return p.word(n, eventReview, "Review", r.Requester+" asks for your decision.")
}

func (p *Pusher) observeAction(a *card.Action) {
	ran := p.timeRunning(a)
	if a.State.Open() {
		return
	}
	n := notice{Action: a.ID, ActionTitle: a.Title, Capability: a.Capability, Requester: a.Requester, Channel: a.Channel}
	long := ran >= p.longWork
	// The requester of quick, automatic work gets its failure in the reply.
	stopped := (a.State == card.Failed || a.State == card.StateUnavailable) && a.Outcome != card.OutcomeCancelled
	switch {
	case a.Outcome == card.OutcomeUnknown:
		p.send(p.word(n, eventHalt, "Halted", "It was started, and whether it took effect is unknown."))
	case stopped && (long || a.Review != ""):
		p.send(p.word(n, eventHalt, "Halted", "It stopped before its end. The card says why."))
	case a.State == card.Completed && long:
		p.send(p.word(n, eventDone, "Done", fmt.Sprintf("It completed after %s.", ran.Round(time.Second))))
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

func (p *Pusher) word(n notice, event, heading, message string) notice {
	n.Event, n.Count, n.URL = event, 1, p.options.PublicURL+"/#/action/"+n.Action
	n.Title, n.Message = heading, card.VisibleLine(message)
	return n
}

func (p *Pusher) send(n notice) {
	for _, box := range p.outboxes {
		box.add(n)
	}
}
