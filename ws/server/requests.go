package server

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ancientos/ancient/ws/protocol"
)

// read starts each request in order. One that is slow holds up the next for only a moment.
func (c *connection) read() {
	defer c.finish()
	overtake := time.NewTimer(overtakeAfter)
	worker := startWorker()
	defer func() { close(worker) }()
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
		// The events of a quick request go out with its reply.
		c.socket.Hold()
		flush, performed := sync.OnceFunc(c.socket.Release), make(chan struct{})
		worker <- func() {
			defer release()
			defer c.done(size)
			defer close(performed)
			defer flush()
			c.answer(&request)
		}
		overtake.Reset(overtakeAfter)
		select {
		case <-performed:
		case <-overtake.C:
			go flush() // which waits if the client does not read
			close(worker)
			worker = startWorker()
		}
	}
}

// startWorker runs jobs until its channel is closed. A new goroutine for each would have to grow its stack each time.
func startWorker() chan<- func() {
	jobs := make(chan func(), 1)
	go func() {
		for job := range jobs {
			job()
		}
	}()
	return jobs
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
