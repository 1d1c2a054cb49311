package server

import (
	"sync"

	"github.com/ancientos/ancient/host/feed"
)

// pumps runs the pumps of many connections on few goroutines, so that an event
// for a thousand clients does not take a thousand stacks. While any connection
// waits, one spare goroutine is runnable: a pump that blocks holds up no other.
type pumps struct {
	mu      sync.Mutex
	waiting []*connection
	spare   bool
}

func (p *pumps) add(c *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = append(p.waiting, c)
	p.keepSpare()
}

// keepSpare needs p.mu.
func (p *pumps) keepSpare() {
	if !p.spare && len(p.waiting) > 0 {
		p.spare = true
		go p.work()
	}
}

func (p *pumps) work() {
	var events []*feed.Event
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = false
	for len(p.waiting) > 0 {
		c := p.waiting[0]
		p.waiting[0], p.waiting = nil, p.waiting[1:]
		p.keepSpare()
		p.mu.Unlock()
		events = c.pump(events)
		p.mu.Lock()
	}
}
