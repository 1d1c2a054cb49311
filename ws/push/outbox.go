package push

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// maxSingly is the longest queue that is sent one by one; a longer one
	// becomes a summary, so that a burst costs the phone one buzz.
	maxSingly = 5
	maxQueued = 1000
)

// outbox delivers notices to one destination, within its limits.
type outbox struct {
	to        destination
	publicURL string
	log       *slog.Logger
	wake      chan struct{}

	mu       sync.Mutex
	queue    []notice
	overflow int
	problem  error
}

func newOutbox(to destination, publicURL string, log *slog.Logger) *outbox {
	return &outbox{to: to, publicURL: publicURL, log: log, wake: make(chan struct{}, 1)}
}

func (o *outbox) add(n notice) {
	o.mu.Lock()
	if len(o.queue) < maxQueued {
		o.queue = append(o.queue, n)
	} else {
		o.overflow++
	}
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// withdraw drops the notice of a review that ended before it could be sent.
func (o *outbox) withdraw(review string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = slices.DeleteFunc(o.queue, func(n notice) bool { return n.Review == review })
}

func (o *outbox) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.wake:
			o.drain(ctx)
		}
	}
}

func (o *outbox) drain(ctx context.Context) {
	delay := time.Second
	for o.waiting() {
		for _, limit := range o.to.limits {
			if limit.Wait(ctx) != nil {
				return
			}
		}
		n, ok := o.next()
		if !ok {
			return
		}
		failed := o.to.post(ctx, n)
		if ctx.Err() != nil {
			return
		}
		o.record(n, failed)
		if failed == nil || failed.lasting {
			delay = time.Second
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(delay, failed.after)):
			delay = min(2*delay, 5*time.Minute)
		}
	}
}

func (o *outbox) waiting() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.queue)+o.overflow > 0
}

func (o *outbox) next() (n notice, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) <= maxSingly && o.overflow == 0 {
		if len(o.queue) == 0 {
			return n, false
		}
		n, o.queue = o.queue[0], o.queue[1:]
		return n, true
	}
	count := o.overflow
	for _, queued := range o.queue {
		count += queued.Count
	}
	o.queue, o.overflow = nil, 0
	return notice{
		Event: eventSummary, Count: count, URL: o.publicURL + "/",
		Title: fmt.Sprintf("%d updates", count), Message: "Several reviews or results need a look. Open Ancient to see them.",
	}, true
}

// record keeps the result for Probe, and requeues what may yet get through.
func (o *outbox) record(n notice, failed *failure) {
	if failed != nil {
		o.log.Warn("a push notice was not delivered", "problem", failed.text, "retry", !failed.lasting)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.problem = nil
	if failed != nil {
		o.problem = failed
		if !failed.lasting {
			o.queue = slices.Insert(o.queue, 0, n)
		}
	}
}

func (o *outbox) lastProblem() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.problem
}
