// Package client is the Go client of Ancient's WebSocket protocol.
package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

const (
	firstDelay = 100 * time.Millisecond
	lastDelay  = 10 * time.Second
	// backlog is how many calls of OnEvent may be due before reading pauses.
	backlog = 1024
)

// Options says where and as whom to connect.
type Options struct {
	// URL is the host's address, such as http://127.0.0.1:7427.
	URL   string
	Token string
	// Channel defaults to main. Name is the transport's, such as cli.
	Channel, Name string
	// TimeZone is the IANA name of the zone for days and times in answers; the host's by default.
	TimeZone string
	HTTP     *http.Client
	// OnEvent gets each event once, in order. Without it none are sent.
	OnEvent func(Event)
	// OnState hears of each connection, the first too, and each loss of one. Its
	// last call comes when Err is no longer nil, unless Close ended the client.
	// Both callbacks run on one goroutine, and may make requests.
	OnState func(connected bool, err error)
	// Reconnect makes the client come back after a loss, and fetch the events
	// that it missed. It stops for good when its token is refused.
	Reconnect bool
	// Since, when positive, asks first for the events after that seq.
	Since int64
}

// Event is a change to an action or review, or a notice. Seq 0 is live progress.
type Event struct {
	Seq  int64
	Card card.Card
}

// Client is safe for concurrent use. A request is never sent twice: while the
// connection is down, each fails at once with CodeDisconnected.
type Client struct {
	options Options
	life    context.Context
	end     context.CancelCauseFunc
	current atomic.Pointer[connection]
	// due queues the callbacks.
	due    chan func()
	closed atomic.Bool
	// seq is where to resume; only the goroutine that reads touches it.
	seq *int64
}

// Dial connects and signs in, trying once. The context covers only that.
func Dial(ctx context.Context, options Options) (*Client, error) {
	c := &Client{options: options}
	if options.Since > 0 {
		c.seq = &options.Since
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	if options.OnEvent != nil || options.OnState != nil {
		c.due = make(chan func(), backlog)
		go c.callBack()
	}
	go c.run()
	return c, nil
}

// Viewer returns the principal, role and channel of the connection.
func (c *Client) Viewer() card.Viewer { return c.current.Load().welcome.Viewer }

// Done is closed when the client has stopped for good.
func (c *Client) Done() <-chan struct{} { return c.life.Done() }

// Err says why the client stopped, and is nil until then.
func (c *Client) Err() error { return context.Cause(c.life) }

// Close disconnects, and drops the callbacks that are still due.
func (c *Client) Close() {
	c.closed.Store(true)
	c.end(errClosed)
	c.current.Load().close()
}

func (c *Client) connect(ctx context.Context) error {
	conn, err := open(ctx, c.options, c.seq)
	if err != nil {
		return err
	}
	// A host whose log is shorter than what was seen has been restored.
	if c.seq == nil || *c.seq > conn.welcome.Seq {
		c.seq = new(conn.welcome.Seq)
	}
	c.current.Store(conn)
	return nil
}

func (c *Client) run() {
	for {
		conn := c.current.Load()
		stop := context.AfterFunc(c.life, conn.close)
		c.announce(true, nil)
		err := conn.read(func(event *protocol.Event) bool { return c.deliver(conn, event) })
		stop()
		if c.options.Reconnect && !isFinal(err) {
			c.announce(false, err)
			err = c.reconnect()
		}
		if err != nil {
			c.end(err)
			c.announce(false, err)
			break
		}
	}
	if c.due != nil {
		close(c.due)
	}
}

func (c *Client) reconnect() error {
	for delay := firstDelay; ; delay = min(2*delay, lastDelay) {
		select {
		case <-c.life.Done():
			return c.Err()
		case <-time.After(delay/2 + rand.N(delay/2)):
		}
		if err := c.connect(c.life); err == nil || isFinal(err) {
			return err
		}
	}
}

// deliver reports false if the connection ended while OnEvent was too far behind.
func (c *Client) deliver(conn *connection, event *protocol.Event) bool {
	if c.options.OnEvent == nil || event.Card == nil {
		return true
	}
	select {
	case c.due <- func() { c.options.OnEvent(Event{event.Seq, event.Card}) }:
		*c.seq = max(*c.seq, event.Seq)
		return true
	case <-conn.socket.Done():
		return false
	}
}

func (c *Client) announce(connected bool, err error) {
	if c.options.OnState != nil {
		c.due <- func() { c.options.OnState(connected, err) }
	}
}

func (c *Client) callBack() {
	for callback := range c.due {
		if !c.closed.Load() {
			callback()
		}
	}
}

// isFinal reports whether connecting again would be refused again.
func isFinal(err error) bool {
	var refusal *Error
	if !errors.As(err, &refusal) {
		return false
	}
	switch refusal.Code {
	case CodeRevoked, CodeUnauthorized, CodeForbidden:
		return true
	}
	return false
}
