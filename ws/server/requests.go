package server

import (
	"context"
	"errors"
	"time"

	"github.com/ancientos/ancient/ws/protocol"
)

// read starts each request in order. One that is slow holds up the next for only a moment.
func (c *connection) read() {
	defer c.finish()
	patience := time.NewTimer(overtakeAfter)
	for {
		release := func() {}
		c.socket.OnLarge = func() error {
			select {
			case c.largeFrames <- struct{}{}:
				release = func() { <-c.largeFrames }
				return nil
			case <-c.socket.Done():
				return errGone
			}
		}
		request, size, err := c.next(MaxFrame)
		if err == nil {
			err = c.begin(size)
		}
		if errors.Is(err, errGone) {
			release()
			c.stop(errGone)
			c.socket.Abort()
			return
		} else if err != nil {
			release()
			c.refuse(request.ID, err)
			continue
		}
		performed := make(chan struct{})
		go func() {
			defer release()
			defer c.done(size)
			defer close(performed)
			c.answer(&request)
		}()
		patience.Reset(overtakeAfter)
		select {
		case <-performed:
		case <-patience.C:
		}
	}
}

func (c *connection) answer(request *protocol.Request) {
	reply, err := c.perform(request)
	if err != nil {
		c.refuse(request.ID, err)
		return
	}
	frame := &protocol.Reply{Type: protocol.TypeReply, ID: request.ID, Reply: *reply}
	if request.Type == protocol.TypePing {
		frame.Now = time.Now().UnixMilli()
	}
	c.send(frame)
}

func (c *connection) begin(size int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.life.Err(); err != nil {
		return err
	}
	if c.inFlight == MaxInFlight || c.bytesInFlight+size > MaxBytesInFlight {
		return errInFlight
	}
	c.inFlight++
	c.bytesInFlight += size
	c.work.Add(1)
	return nil
}

func (c *connection) done(size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inFlight--
	c.bytesInFlight -= size
	c.work.Done()
}

func (c *connection) refuse(id string, err error) {
	if errors.Is(err, context.Canceled) && c.life.Err() != nil {
		err = context.Cause(c.life)
	}
	if !errors.Is(err, errGone) {
		c.send(errorFrame(id, err))
	}
}
