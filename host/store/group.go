package store

import (
	"errors"
	"runtime"
	"sync"
)

// maxBatch bounds how long one transaction keeps the others waiting.
const maxBatch = 512

// errPanicked is what the other callers of a batch get when its commit panics.
var errPanicked = Unavailable(errors.New("the commit was interrupted by a panic"))

// Group lets concurrent callers share a commit. The first to arrive commits for
// all who are waiting, so a lone caller pays for no hand-over and no timer.
type Group[T any] struct {
	// Commit makes a batch durable. Calls never overlap.
	Commit func(batch []T) error

	mu      sync.Mutex
	waiting []*waiter[T]
	led     bool
	crowded bool // the last batch had more than one caller, or others were waiting
}

type waiter[T any] struct {
	item T
	err  error
	// leads gets true when this waiter must lead, false when its batch has ended.
	leads chan bool
}

// Do returns once item has been committed, or has failed with its batch.
func (g *Group[T]) Do(item T) error {
	w := &waiter[T]{item: item, leads: make(chan bool, 1)}
	g.mu.Lock()
	g.waiting = append(g.waiting, w)
	first := !g.led
	g.led = true
	g.mu.Unlock()
	if first || <-w.leads {
		g.lead()
	}
	return w.err
}

func (g *Group[T]) lead() {
	if g.crowded {
		runtime.Gosched() // lets callers that are nearly here join this sync
	}
	g.mu.Lock()
	n := min(len(g.waiting), maxBatch)
	batch := g.waiting[:n:n]
	g.waiting = append([]*waiter[T](nil), g.waiting[n:]...)
	g.mu.Unlock()

	items := make([]T, n)
	for i, w := range batch {
		items[i] = w.item
	}
	err := errPanicked
	defer func() { g.finish(batch, err) }()
	err = g.Commit(items)
}

// finish answers a batch's callers, and hands the lead to the next that waits.
func (g *Group[T]) finish(batch []*waiter[T], err error) {
	for _, w := range batch {
		w.err = err
		w.leads <- false
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	g.crowded = len(batch) > 1 || len(g.waiting) > 0
	if g.led = len(g.waiting) > 0; g.led {
		g.waiting[0].leads <- true
	}
}
