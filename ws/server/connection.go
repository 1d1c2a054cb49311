package server

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/socket"
)

// connection is one WebSocket. It has a goroutine that reads requests, one that
// writes events, one that answers requests, and one more for each slow request.
type connection struct {
	server *Server
	socket *socket.Conn
	binary bool

	// life ends when the connection begins to close; its cause is what the
	// client is told. No work begins after that.
	life context.Context
	end  context.CancelCauseFunc
	// session is set before the first request.
	session *kernel.Session
	// largeFrames limits how many large frames the token has in flight, over all
	// its connections, so that more connections do not earn more memory.
	largeFrames chan struct{}

	// work counts the requests in flight, and the writer of events.
	work sync.WaitGroup

	mu                      sync.Mutex
	inFlight, bytesInFlight int
}

func newConnection(s *Server, conn *socket.Conn) *connection {
	c := &connection{server: s, socket: conn, binary: conn.Subprotocol() == protocol.MessagePack}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

func (c *connection) start() {
	if !c.server.roster.arrive(c) {
		c.dismiss(errShutdown)
		return
	}
	hello, err := c.readHello()
	if err == nil {
		err = c.signIn(&hello)
	}
	if err != nil {
		if c.stop(err) {
			c.closeWith(hello.ID, err)
		}
		c.finish()
		return
	}
	c.read()
}

func (c *connection) readHello() (protocol.Request, error) {
	late := time.AfterFunc(helloWithin, func() { c.dismiss(errLateHello) })
	defer late.Stop()
	hello, _, err := c.next(MaxHello)
	if err == nil && hello.Type != protocol.TypeHello {
		err = errNoHello
	}
	return hello, err
}

func (c *connection) signIn(hello *protocol.Request) (err error) {
	c.session, err = c.server.kernel.Connect(hello.Token, hello.Channel, hello.Client)
	if err != nil {
		return err
	}
	if hello.TimeZone != "" {
		if err := c.session.SetTimeZone(hello.TimeZone); err != nil {
			return err
		}
	}
	viewer := c.session.Viewer()
	if err := c.server.roster.admit(c, c.session.TokenID(), viewer.Role); err != nil {
		return err
	}
	context.AfterFunc(c.session.Context(), func() { c.dismiss(context.Cause(c.session.Context())) })

	welcome := &protocol.Welcome{Type: protocol.TypeWelcome, Viewer: viewer, Now: time.Now().UnixMilli()}
	if hello.NoEvents {
		welcome.Seq = c.session.Seq()
		c.send(welcome)
		return nil
	}
	since := int64(-1)
	if hello.Since != nil {
		since = *hello.Since
	}
	c.startEvents(since, welcome)
	return nil
}

// errGone ends a connection on which nothing more can be said.
var errGone = errors.New("the client has gone")

// next reads a frame. The connection outlives any error but errGone.
func (c *connection) next(limit int64) (request protocol.Request, size int, err error) {
	message, binary, err := c.socket.Read(limit)
	switch {
	case errors.Is(err, socket.ErrTooLarge), errors.Is(err, socket.ErrEndless):
		request.ID = protocol.PeekID(message, binary)
		refusal := failure(kernel.CodeOverLimit, "the frame is larger than %d KiB", limit>>10)
		if errors.Is(err, socket.ErrEndless) {
			c.dismiss(refusal)
			return request, 0, errGone
		}
		return request, 0, refusal
	case err != nil:
		return request, 0, errGone
	case binary != c.binary:
		request.ID = protocol.PeekID(message, binary)
		return request, 0, failure(kernel.CodeMalformed,
			"send binary frames with the subprotocol %s, and text frames with %s", protocol.MessagePack, protocol.JSON)
	}
	if request, err = protocol.Decode(message, binary); err != nil {
		return request, 0, failure(kernel.CodeMalformed, "%v", err)
	}
	return request, len(message), nil
}

var frameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// send reports no error: a failed write drops the socket, which the reader sees.
func (c *connection) send(frame protocol.Frame) {
	buffer := frameBuffers.Get().(*[]byte)
	*buffer = protocol.Append((*buffer)[:0], frame, c.binary)
	_ = c.socket.Send(*buffer, c.binary)
	if cap(*buffer) <= socket.Large {
		frameBuffers.Put(buffer)
	}
}

func errorFrame(id string, err error) *protocol.Error {
	known, ok := errors.AsType[*kernel.Error](err)
	if !ok {
		slog.Error("a request failed", "error", err)
		known = errInternal
	}
	return &protocol.Error{Type: protocol.TypeError, ID: id, Code: known.Code, Message: known.Message}
}

// stop lets no more work begin, and reports whether this call was the first.
func (c *connection) stop(cause error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := c.life.Err() == nil
	c.end(cause)
	return first
}

// dismiss closes the connection, after the answers to its requests and then the cause.
func (c *connection) dismiss(cause error) {
	if c.stop(cause) {
		c.closeWith("", cause)
	}
}

func (c *connection) closeWith(id string, cause error) {
	if errors.Is(cause, errGone) {
		c.socket.Abort()
		return
	}
	timeout := time.AfterFunc(closeWithin, c.socket.Abort)
	defer timeout.Stop()
	c.work.Wait()
	frame := errorFrame(id, cause)
	c.send(frame)
	c.socket.Close(frame.Code)
}

// evict skips the closing handshake, so that a flood of unauthenticated connections holds nothing.
func (c *connection) evict(cause error) {
	if c.stop(cause) {
		c.send(errorFrame("", cause))
		c.socket.Abort()
	}
}

// finish runs once, after stop.
func (c *connection) finish() {
	<-c.socket.Done()
	c.work.Wait()
	if c.session != nil {
		c.session.Close()
	}
	c.server.roster.leave(c)
}
