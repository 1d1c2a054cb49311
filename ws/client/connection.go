package client

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/socket"
)

const (
	openWithin = 30 * time.Second
	// maxFrame has room for a full page of reviews of the largest plans.
	maxFrame = 1 << 30
)

// connection is one socket, and the requests that wait for an answer on it.
type connection struct {
	socket  *socket.Conn
	welcome *protocol.Welcome
	life    context.Context
	end     context.CancelCauseFunc

	mu     sync.Mutex
	lastID int
	calls  map[string]*call
}

type call struct {
	frames chan protocol.Frame
	// over is closed when the caller stops listening.
	over chan struct{}
}

func open(ctx context.Context, options Options, since *int64) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, openWithin)
	defer cancel()
	url := strings.TrimSuffix(strings.TrimRight(options.URL, "/"), "/ws") + "/ws"
	conn, err := socket.Dial(ctx, url, options.HTTP, protocol.MessagePack)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the host at %s: %w", options.URL, err)
	}
	stop := context.AfterFunc(ctx, conn.Abort)
	welcome, err := greet(conn, &protocol.Request{
		Type: protocol.TypeHello, Token: options.Token, Channel: options.Channel,
		Client: options.Name, TimeZone: options.TimeZone, Since: since, NoEvents: options.OnEvent == nil,
	})
	if !stop() {
		err = fmt.Errorf("no welcome from the host at %s: %w", options.URL, ctx.Err())
	}
	if err != nil {
		conn.Abort()
		return nil, err
	}
	c := &connection{socket: conn, welcome: welcome, calls: map[string]*call{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c, nil
}

func greet(conn *socket.Conn, hello *protocol.Request) (*protocol.Welcome, error) {
	message, err := hello.Encode()
	if err != nil {
		return nil, err
	}
	if conn.Send(message, true) != nil {
		return nil, errLost
	}
	frame, err := next(conn)
	if err != nil {
		return nil, err
	}
	switch frame := frame.(type) {
	case *protocol.Welcome:
		return frame, nil
	case *protocol.Error:
		return nil, &Error{frame.Code, frame.Message}
	}
	return nil, errors.New("the server did not answer the hello with a welcome")
}

func next(conn *socket.Conn) (protocol.Frame, error) {
	message, _, err := conn.Read(maxFrame)
	if err != nil {
		return nil, errLost
	}
	frame, err := protocol.ReadFrame(message)
	if err != nil {
		return nil, fmt.Errorf("the host sent an unreadable frame: %w", err)
	}
	return frame, nil
}

// read hands out frames until the connection ends, and returns why it did.
func (c *connection) read(deliver func(*protocol.Event) bool) error {
	defer c.socket.Abort()
	for c.life.Err() == nil {
		frame, err := next(c.socket)
		if err != nil {
			c.end(err)
			break
		}
		switch frame := frame.(type) {
		case *protocol.Reply:
			c.answer(frame.ID, frame)
		case *protocol.Delta:
			c.answer(frame.ID, frame)
		case *protocol.Event:
			if !deliver(frame) {
				c.end(errLost)
			}
		case *protocol.Error:
			if frame.ID == "" {
				c.end(&Error{frame.Code, frame.Message})
			}
			c.answer(frame.ID, frame)
		}
	}
	return context.Cause(c.life)
}

func (c *connection) answer(id string, frame protocol.Frame) {
	c.mu.Lock()
	call := c.calls[id]
	c.mu.Unlock()
	if call != nil {
		select {
		case call.frames <- frame:
		case <-call.over:
		}
	}
}

func (c *connection) close() {
	c.end(errClosed)
	c.socket.Abort()
}

// register gives a request its id. The caller must call forget.
func (c *connection) register() (id string, frames <-chan protocol.Frame, forget func()) {
	// Unbuffered, so that an answer is always taken before the connection's end.
	waiting := &call{make(chan protocol.Frame), make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	id = strconv.Itoa(c.lastID)
	c.calls[id] = waiting
	return id, waiting.frames, func() {
		close(waiting.over)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.calls, id)
	}
}

func (c *connection) request(ctx context.Context, request protocol.Request, onDelta func(string)) (*card.Reply, error) {
	if err := context.Cause(c.life); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	id, frames, forget := c.register()
	defer forget()
	request.ID = id
	message, err := request.Encode()
	if err != nil {
		return nil, &Error{CodeMalformed, err.Error()}
	}
	// Half a frame cannot be taken back, so giving up on a write ends the connection.
	stop := context.AfterFunc(ctx, c.socket.Abort)
	_ = c.socket.Send(message, true) // the reader fails too, and knows why
	stop()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.life.Done():
			return nil, context.Cause(c.life)
		case frame := <-frames:
			switch frame := frame.(type) {
			case *protocol.Reply:
				return &frame.Reply, nil
			case *protocol.Error:
				return nil, &Error{frame.Code, frame.Message}
			case *protocol.Delta:
				if onDelta != nil {
					onDelta(frame.Text)
				}
			}
		}
	}
}
