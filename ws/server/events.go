package server

import (
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/ws/protocol"
)

// startEvents subscribes, sends the welcome, and then writes events until the connection closes.
func (c *connection) startEvents(since int64, welcome *protocol.Welcome) {
	ready := make(chan struct{}, 1)
	var events *feed.Feed
	events, welcome.Seq = c.session.Subscribe(since, func() {
		select {
		case ready <- struct{}{}:
		default:
		}
	})
	c.send(welcome)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() == nil {
		c.work.Go(func() { c.writeEvents(events, ready) })
	}
}

// writeEvents blocks while the client does not read. Its feed then fills, and
// the kernel ends the session.
func (c *connection) writeEvents(events *feed.Feed, ready <-chan struct{}) {
	for c.life.Err() == nil {
		batch := events.Next(nil)
		if len(batch) == 0 {
			select {
			case <-ready:
			case <-c.life.Done():
			}
			continue
		}
		c.socket.Hold()
		for _, event := range batch {
			c.send(eventFrame(event))
		}
		c.socket.Release()
	}
}

func eventFrame(e *feed.Event) *protocol.Event {
	if e.Seq == 0 {
		return &protocol.Event{Type: protocol.TypeProgress, Card: e.Card}
	}
	return &protocol.Event{Type: protocol.TypeEvent, Seq: e.Seq, Card: e.Card}
}
