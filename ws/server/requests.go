package server

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// read answers requests on the goroutine that reads them, which keeps them in
// order and costs no hand-over. When one turns out to be slow, the relief timer
// starts the next reader, and this one ends with its request.
func (c *connection) read() {
	relief := time.AfterFunc(time.Hour, c.read)
	relief.Stop()
	large := turn{connection: c}
	defer large.release()
	c.socket.OnLarge = large.take
	for {
		large.release()
		request, size, err := c.next(MaxFrame)
		if errors.Is(err, errGone) {
			c.stop(errGone)
			c.socket.Abort()
			c.finish()
			return
		}
		if err == nil {
			err = c.begin(size)
		}
		if err != nil {
			c.refuse(request.ID, err)
			continue
		}
		relief.Reset(reliefAfter)
		reply, err := c.perform(&request)
		relieved := !relief.Stop()
		// A client that does not read blocks this write, and so its own requests.
		if err != nil {
			c.refuse(request.ID, err)
		} else {
			c.send(&protocol.Reply{Type: protocol.TypeReply, ID: request.ID, Reply: *reply})
		}
		c.done(size)
		if relieved {
			return
		}
	}
}

// turn is one reader's place among its token's large frames, so that more
// connections do not earn more memory.
type turn struct {
	*connection
	held bool
}

func (t *turn) take() error {
	select {
	case t.large <- struct{}{}:
		t.held = true
		return nil
	case <-t.socket.Done():
		return errGone
	}
}

func (t *turn) release() {
	if t.held {
		t.held = false
		<-t.large
	}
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

func (c *connection) perform(r *protocol.Request) (reply *card.Reply, err error) {
	// As net/http would: one request's fault must not stop actions that are running.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	switch r.Type {
	case protocol.TypeAsk:
		id := r.ID
		return c.session.Ask(c.life, kernel.Question{Text: r.Text, Cursor: r.Cursor, OnDelta: func(text string) {
			c.send(&protocol.Delta{Type: protocol.TypeDelta, ID: id, Text: text})
		}})
	case protocol.TypeInvoke:
		return c.session.Invoke(c.life, invocation(r))
	case protocol.TypeDecide:
		return c.session.Decide(c.life, r.Binding)
	case protocol.TypeExecute:
		return c.session.Execute(c.life, r.Action)
	case protocol.TypeStatus:
		return c.session.Status(c.life, r.Action)
	case protocol.TypeCancel:
		return c.session.Cancel(c.life, r.Action)
	case protocol.TypeCatalog:
		return c.session.Catalog(c.life)
	case protocol.TypeInbox:
		return c.session.Inbox(c.life, r.Cursor)
	case protocol.TypeTimeline:
		return c.session.Timeline(c.life, r.Cursor)
	}
	return nil, failure(kernel.CodeMalformed, "this connection has already said hello")
}

func invocation(r *protocol.Request) kernel.Invocation {
	i := kernel.Invocation{Capability: r.Capability, Params: r.Params, Objective: r.Objective, Key: r.Key}
	for _, step := range r.Steps {
		i.Steps = append(i.Steps, kernel.Step{Capability: step.Capability, Params: step.Params})
	}
	return i
}
