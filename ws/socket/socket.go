// Package socket is Ancient's one use of a WebSocket library: whole messages in
// and out, a limit on their size, and pings that notice a peer that has gone.
//
//nolint:staticcheck // The library marks all of itself deprecated, having moved to another import path.
package socket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"nhooyr.io/websocket"
)

const (
	// pingEvery is under the minute after which common proxies drop a quiet connection.
	pingEvery = 25 * time.Second
	pongWait  = time.Minute
	// closeWait is how long a peer has to answer a closing frame.
	closeWait = time.Second
	// A peer that takes in less than one chunk in stallAfter has stalled.
	chunk      = 64 << 10
	stallAfter = 30 * time.Second
	// maxHeld is how many bytes Hold keeps back.
	maxHeld = 16 << 10
	// maxSkipped is how many times its limit a message may be, and still be skipped.
	maxSkipped = 8
	// maxPooled keeps the buffer of a rare large message out of the pools.
	maxPooled = 256 << 10
	// Large is the size past which a message waits for OnLarge.
	Large = 128 << 10
)

// Read gives these with the beginning of a message that is over its limit.
var (
	// ErrTooLarge: the rest was skipped, and the connection is still good.
	ErrTooLarge = errors.New("the message is too large")
	// ErrEndless: nothing more can be read.
	ErrEndless = errors.New("the message is too large to skip")
)

// Conn is a WebSocket connection. Only Read is limited to one caller at a time.
type Conn struct {
	// OnLarge, if set, is called by Read before it takes in more than Large bytes.
	OnLarge func() error

	ws *websocket.Conn
	// network is set on the server's side, to hold writes and to end a closing handshake that hangs.
	network *heldConn
	done    chan struct{}
	once    sync.Once

	// sending is held for the length of a message.
	sending sync.Mutex

	mu     sync.Mutex
	pinger *time.Timer
}

func newConn(ws *websocket.Conn, network *heldConn) *Conn {
	ws.SetReadLimit(-1) // Read has its own, which leaves the connection open
	c := &Conn{ws: ws, network: network, done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinger = time.AfterFunc(pingEvery, c.ping)
	return c
}

// StatusError is an HTTP answer in the place of a handshake.
type StatusError struct {
	Status int
	Body   string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s: %q", e.Status, http.StatusText(e.Status), e.Body)
}

// Dial connects to an http, https, ws or wss address. A nil client is the default one.
func Dial(ctx context.Context, url string, client *http.Client, subprotocol string) (*Conn, error) {
	options := &websocket.DialOptions{HTTPClient: client, Subprotocols: []string{subprotocol}}
	ws, response, err := websocket.Dial(ctx, url, options)
	if err == nil {
		return newConn(ws, nil), nil
	}
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		body, _ := io.ReadAll(response.Body) // already in memory
		return nil, &StatusError{response.StatusCode, strings.TrimSpace(string(body))}
	}
	return nil, err
}

// Subprotocol returns the one agreed on, which is empty if the client offered none.
func (c *Conn) Subprotocol() string { return c.ws.Subprotocol() }

var readBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Read waits for a message of up to limit bytes, and answers pings meanwhile.
func (c *Conn) Read(limit int64) (message string, binary bool, err error) {
	kind, body, err := c.ws.Reader(context.Background())
	if err != nil {
		return "", false, err
	}
	buffer := readBuffers.Get().(*bytes.Buffer)
	buffer.Reset()
	_, err = buffer.ReadFrom(io.LimitReader(body, min(limit, Large)+1))
	if err == nil && buffer.Len() > Large {
		if c.OnLarge != nil {
			err = c.OnLarge()
		}
		if err == nil {
			_, err = buffer.ReadFrom(io.LimitReader(body, limit-Large))
		}
	}
	if int64(buffer.Len()) > limit {
		err = ErrTooLarge
		if _, end := io.CopyN(io.Discard, body, maxSkipped*limit); end != io.EOF {
			err = ErrEndless
		}
	}
	message = buffer.String()
	if buffer.Cap() <= maxPooled {
		readBuffers.Put(buffer)
	}
	return message, kind == websocket.MessageBinary, err
}

// Send writes one message, and returns once it is on its way. It drops the
// connection if the write fails or the peer has stalled.
func (c *Conn) Send(message []byte, binary bool) error {
	kind := websocket.MessageText
	if binary {
		kind = websocket.MessageBinary
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	stalled := time.AfterFunc(stallAfter, c.Abort)
	defer stalled.Stop()
	var err error
	if len(message) <= chunk {
		err = c.ws.Write(context.Background(), kind, message)
	} else {
		err = c.sendFragments(kind, message, stalled)
	}
	if err != nil {
		c.Abort()
	}
	return err
}

// sendFragments lets pings and pongs through during a long message.
func (c *Conn) sendFragments(kind websocket.MessageType, message []byte, stalled *time.Timer) error {
	w, err := c.ws.Writer(context.Background(), kind)
	if err != nil {
		return err
	}
	for fragment := range slices.Chunk(message, chunk) {
		if _, err := w.Write(fragment); err != nil {
			return err
		}
		stalled.Reset(stallAfter)
	}
	return w.Close()
}

func (c *Conn) ping() {
	// While a message is on its way, Send's own deadline watches the peer.
	if c.sending.TryLock() {
		c.sending.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), pongWait)
		defer cancel()
		if c.ws.Ping(ctx) != nil {
			c.Abort()
			return
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pinger.Reset(pingEvery)
}

// Done is closed once the connection has been closed at this end.
func (c *Conn) Done() <-chan struct{} { return c.done }

// Close sends a closing frame with a short reason, and waits briefly for the peer's.
func (c *Conn) Close(reason string) {
	timeout := time.AfterFunc(closeWait, c.Abort)
	defer timeout.Stop()
	_ = c.ws.Close(websocket.StatusNormalClosure, reason) // the peer may be gone already
	c.Abort()
}

// Abort drops the connection at once. Reads and writes in progress fail.
func (c *Conn) Abort() {
	c.once.Do(func() {
		close(c.done)
		c.mu.Lock()
		c.pinger.Stop()
		c.mu.Unlock()
		if c.network != nil {
			_ = c.network.Close()
		}
		_ = c.ws.CloseNow()
	})
}
