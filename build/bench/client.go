package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
	"github.com/ancientos/ancient/ws/protocol"
)

// client has one request in flight. It shares the cores with the server, so it
// does as little as it can: it reads every event, and decodes one only to wait for it.
type client struct {
	conn   *websocket.Conn
	kind   int
	buffer bytes.Buffer
	// events counts those received; lastEvent is the latest.
	events    int
	lastEvent []byte
}

func (b *bench) dial(url string, kind int, subprotocols ...string) (*client, error) {
	dialer := websocket.Dialer{Subprotocols: subprotocols, ReadBufferSize: 16 << 10}
	conn, _, err := dialer.DialContext(b.ctx, "ws"+strings.TrimPrefix(url, "http")+"/ws", nil)
	if err != nil {
		return nil, err
	}
	c := &client{conn: conn, kind: kind}
	b.later(c.close)
	return c, nil
}

func (c *client) close() { _ = c.conn.Close() }

// receive returns a message, which is good until the next call.
func (c *client) receive() ([]byte, error) {
	_, message, err := c.conn.NextReader()
	if err != nil {
		return nil, err
	}
	c.buffer.Reset()
	_, err = c.buffer.ReadFrom(message)
	return c.buffer.Bytes(), err
}

// hasType looks at the start of a frame, where the host puts its type.
func hasType(frame []byte, frameType string) bool {
	return bytes.Contains(frame[:min(len(frame), len(`{"type":"`)+len(frameType))], []byte(frameType))
}

// next returns the next frame, or nil if that is an event or progress.
func (c *client) next() ([]byte, error) {
	frame, err := c.receive()
	switch {
	case err != nil:
		return nil, err
	case hasType(frame, protocol.TypeEvent):
		c.events, c.lastEvent = c.events+1, append(c.lastEvent[:0], frame...)
	case !hasType(frame, protocol.TypeProgress):
		return frame, nil
	}
	return nil, nil
}

// exchange sends a message, and returns its answer.
func (c *client) exchange(message []byte) (answer []byte, err error) {
	for err = c.conn.WriteMessage(c.kind, message); err == nil && answer == nil; {
		answer, err = c.next()
	}
	return answer, err
}

// expect sends a prepared frame, and checks only the type of the answer.
func (c *client) expect(message []byte, frameType string) error {
	answer, err := c.exchange(message)
	if err == nil && !hasType(answer, frameType) {
		return fmt.Errorf("wanted a %s, got %.300q", frameType, answer)
	}
	return err
}

func (c *client) encode(request protocol.Request) ([]byte, error) {
	request.ID = "1"
	message, err := request.Encode()
	if c.kind == websocket.TextMessage {
		message = wire.AppendJSON(nil, string(message))
	}
	return message, err
}

// request needs a binary connection.
func (c *client) request(request protocol.Request) (*card.Reply, error) {
	message, err := c.encode(request)
	if err != nil {
		return nil, err
	}
	answer, err := c.exchange(message)
	if err != nil {
		return nil, err
	}
	frame, err := protocol.ReadFrame(string(answer))
	reply, isReply := frame.(*protocol.Reply)
	if err != nil || !isReply {
		return nil, fmt.Errorf("wanted a reply to %s, got %.300q", request.Type, answer)
	}
	if lacking := card.Find[*card.Unavailable](reply.Cards); lacking != nil {
		return nil, fmt.Errorf("%s: %s", request.Type, lacking.Text)
	}
	return &reply.Reply, nil
}

func question(text string) protocol.Request {
	return protocol.Request{Type: protocol.TypeAsk, Text: text}
}

func (c *client) ask(text string) (*card.Reply, error) { return c.request(question(text)) }

// repeater checks the answer to a request once, and returns a job that repeats it.
func (c *client) repeater(request protocol.Request) (func() error, error) {
	if _, err := c.request(request); err != nil {
		return nil, err
	}
	message, err := c.encode(request)
	return func() error { return c.expect(message, protocol.TypeReply) }, err
}

// signIn connects with hello, whose type it sets.
func (h *host) signIn(hello protocol.Request, subprotocol string) (*client, error) {
	kind := websocket.BinaryMessage
	if subprotocol == protocol.JSON {
		kind = websocket.TextMessage
	}
	c, err := h.bench.dial(h.url, kind, subprotocol)
	if err != nil {
		return nil, err
	}
	hello.Type = protocol.TypeHello
	message, err := c.encode(hello)
	if err != nil {
		return nil, err
	}
	return c, c.expect(message, protocol.TypeWelcome)
}

// connect signs in as the operator, in the main channel.
func (h *host) connect() (*client, error) { return h.connectWith(protocol.MessagePack) }

func (h *host) connectWith(subprotocol string) (*client, error) {
	return h.signIn(protocol.Request{Token: h.token}, subprotocol)
}

// connectApart signs in to a new channel, where the client gets only the events of its own actions.
func (h *host) connectApart() (*client, error) {
	return h.signIn(protocol.Request{Token: h.token, Channel: fmt.Sprint("room", nextNumber())}, protocol.MessagePack)
}

func several(n int, connect func() (*client, error)) (clients []*client, err error) {
	clients = make([]*client, n)
	for i := range clients {
		if clients[i], err = connect(); err != nil {
			return nil, err
		}
	}
	return clients, nil
}
