package server

import (
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/socket"
)

// wake runs on the publisher's goroutine, and so only starts the pump.
func (c *connection) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.woken = true
	c.startPump()
}

// startPump needs c.mu.
func (c *connection) startPump() {
	if c.woken && !c.pumping && c.life.Err() == nil {
		c.woken, c.pumping = false, true
		c.work.Add(1)
		c.server.pumps.add(c)
	}
}

// pump writes events until the feed is drained. While a client does not read,
// its feed fills, and the kernel ends the session.
func (c *connection) pump(events []*feed.Event) (reusable []*feed.Event) {
	defer c.work.Done()
	for c.life.Err() == nil {
		if events = c.feed.Next(events[:0]); len(events) == 0 || c.sendEvents(events) != nil {
			break
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pumping = false
	c.startPump()
	return events
}

func (c *connection) sendEvents(events []*feed.Event) error {
	for len(events) > 0 {
		batch := socket.NewBatch(c.binary)
		for ; len(events) > 0 && !batch.Full(); events = events[1:] {
			if c.binary {
				batch.Add(events[0].Frame(0, binaryEvent))
			} else {
				batch.Add(events[0].Frame(1, textEvent))
			}
		}
		if err := c.socket.SendBatch(batch); err != nil {
			return err
		}
	}
	return nil
}

func binaryEvent(e *feed.Event) []byte { return protocol.Append(nil, eventFrame(e), true) }
func textEvent(e *feed.Event) []byte   { return protocol.Append(nil, eventFrame(e), false) }

func eventFrame(e *feed.Event) *protocol.Event {
	if e.Seq == 0 {
		return &protocol.Event{Type: protocol.TypeProgress, Card: e.Card}
	}
	return &protocol.Event{Type: protocol.TypeEvent, Seq: e.Seq, Card: e.Card}
}
