package push

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxSingly is how many notices are sent one by one. More become one summary.
	maxSingly = 5
	// maxQueued bounds the notices of results. Further ones are counted in the last.
	maxQueued = 1000
)

// outbox delivers notices to one destination, within its limits. Notices of
// reviews are not queued: the kernel knows which reviews are pending, and the
// outbox remembers which of them it has announced.
type outbox struct {
	to     destination
	pusher *Pusher
	// file keeps its deliveries across restarts.
	file string
	wake chan struct{}
	// announced is true for a delivered review, and false for a refused one, which
	// a restart or a change of settings tries again. Only run uses it.
	announced map[string]bool

	mu      sync.Mutex
	queue   []notice
	problem error
}

// deliveries is the content of an outbox's file.
type deliveries struct {
	Announced []string `json:"announced"`
	Queue     []notice `json:"queue"`
}

func newOutbox(p *Pusher, to destination, file string) *outbox {
	var saved deliveries
	data, _ := p.options.Load(file)
	_ = json.Unmarshal(data, &saved) // without the file, pending reviews are announced again
	o := &outbox{to: to, pusher: p, file: file, wake: make(chan struct{}, 1), announced: map[string]bool{}, queue: saved.Queue}
	for _, id := range saved.Announced {
		o.announced[id] = true
	}
	o.signal()
	return o
}

func (o *outbox) save() {
	o.mu.Lock()
	saved := deliveries{Queue: slices.Clone(o.queue)}
	o.mu.Unlock()
	for id, delivered := range o.announced {
		if delivered {
			saved.Announced = append(saved.Announced, id)
		}
	}
	data, _ := json.Marshal(saved) // strings and numbers always encode
	if err := o.pusher.options.Save(o.file, data); err != nil {
		o.pusher.options.Log.Warn("push notices may be repeated or lost after a restart", "problem", err)
	}
}

func (o *outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

func (o *outbox) add(n notice) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.queue) < maxQueued {
		o.queue = append(o.queue, n)
	} else {
		o.queue[maxQueued-1].Count++
	}
	o.signal()
}

func (o *outbox) run(ctx context.Context) {
	defer o.save()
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
	for delay := time.Second; len(o.due()) > 0; {
		for _, limit := range o.to.limits {
			if limit.Wait(ctx) != nil {
				return
			}
		}
		batch := o.due() // a review may have been decided during the wait
		if len(batch) <= maxSingly {
			batch = batch[:min(1, len(batch))]
		}
		if len(batch) == 0 || ctx.Err() != nil {
			return
		}
		failed := o.post(ctx, o.summarize(batch))
		if failed != nil && ctx.Err() != nil {
			return
		} else if failed != nil {
			o.pusher.options.Log.Warn("a push notice was not delivered", "problem", failed.text, "retry", !failed.permanent)
		}
		o.record(batch, failed)
		o.save()
		if failed == nil || failed.permanent {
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

// post outlasts ctx by a moment, so that a notice which is arriving is not sent again after a restart.
func (o *outbox) post(ctx context.Context, n notice) *failure {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, cancel) })()
	return o.to.post(sending, n)
}

// due returns the queued notices, and then one for each pending review that has not been announced.
func (o *outbox) due() []notice {
	o.mu.Lock()
	notices := slices.Clone(o.queue)
	o.mu.Unlock()
	stillPending := map[string]bool{}
	reviews, err := o.pusher.kernel.PendingReviews(func(id string) bool {
		delivered, tried := o.announced[id]
		if tried {
			stillPending[id] = delivered
		}
		return tried
	})
	if err != nil { // no review can open or be decided while the store cannot be read
		return notices
	}
	o.announced = stillPending
	for _, review := range reviews {
		notices = append(notices, o.pusher.reviewNotice(review))
	}
	return notices
}

func (o *outbox) summarize(batch []notice) notice {
	if n := batch[0]; len(batch) == 1 {
		subject := n.Capability
		if o.to.titles {
			subject = n.ActionTitle
		}
		n.Title, n.ActionTitle = card.Clip(card.VisibleLine(n.Title+": "+subject), 200), ""
		return n
	}
	count := 0
	for _, n := range batch {
		count += n.Count
	}
	return notice{
		Event: eventSummary, Count: count, URL: o.pusher.options.PublicURL + "/",
		Title: fmt.Sprintf("%d updates", count), Message: "Several reviews or results need a look. Open Ancient to see them.",
	}
}

// record keeps the result for Probe, and clears the batch unless a retry may deliver it.
func (o *outbox) record(batch []notice, failed *failure) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.problem = nil; failed != nil {
		o.problem = failed
		if !failed.permanent {
			return
		}
	}
	for _, n := range batch {
		if n.Review != "" {
			o.announced[n.Review] = failed == nil
		} else {
			o.queue = o.queue[1:]
		}
	}
}

func (o *outbox) lastProblem() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.problem
}
