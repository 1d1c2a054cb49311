package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/server"
	"github.com/ancientos/ancient/ws/socket"
)

const config = `
[limits]
requests_per_second = 0

[capability.lamp_set]
description = "Switch a lamp"
adapter = "http"
method = "POST"
url = "%s/{name}"
authority_mode = "require_lich"
params.name = { type = "string" }
`

func start(t *testing.T, moreConfig string) *apptest.Host {
	lamp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(lamp.Close)
	return apptest.Start(t, fmt.Sprintf(config, lamp.URL)+moreConfig)
}

// serve puts a server of the test's own in front of a kernel.
func serve(t *testing.T, k *kernel.Kernel, settings server.Settings) (*server.Server, string) {
	s := server.New(k, server.Options{Routes: map[string]http.Handler{"/": http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}})
	s.Configure(settings)
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	t.Cleanup(s.Close)
	return s, web.URL
}

// peer speaks the protocol frame by frame.
type peer struct {
	*socket.Conn
	t      *testing.T
	binary bool
}

func dial(t *testing.T, url, subprotocol string) *peer {
	t.Helper()
	conn, err := socket.Dial(t.Context(), url+"/ws", nil, subprotocol)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Abort)
	return &peer{conn, t, subprotocol == protocol.MessagePack}
}

// greet says hello over MessagePack, and leaves the answer unread.
func greet(t *testing.T, url string, hello protocol.Request) *peer {
	t.Helper()
	p := dial(t, url, protocol.MessagePack)
	hello.Type = protocol.TypeHello
	p.send(hello)
	return p
}

// signIn connects without events.
func signIn(t *testing.T, url, token string) *peer {
	t.Helper()
	p := greet(t, url, protocol.Request{Token: token, NoEvents: true})
	expect[*protocol.Welcome](p)
	return p
}

func (p *peer) send(request protocol.Request) {
	p.t.Helper()
	message, err := request.Encode()
	if err != nil {
		p.t.Fatal(err)
	}
	if !p.binary {
		message = wire.AppendJSON(nil, string(message))
	}
	p.sendRaw(string(message), p.binary)
}

func (p *peer) sendRaw(message string, binary bool) {
	p.t.Helper()
	if err := p.Send([]byte(message), binary); err != nil {
		p.t.Fatal(err)
	}
}

// read returns the next message, or fails if the connection has closed.
func (p *peer) read() (string, error) {
	patience := time.AfterFunc(2*time.Minute, func() {
		p.t.Error("the host sent nothing and kept the connection")
		p.Abort()
	})
	defer patience.Stop()
	message, binary, err := p.Read(64 << 20)
	if err == nil && binary != p.binary {
		p.t.Errorf("a frame of the wrong kind: %.100q", message)
	}
	return message, err
}

// json returns the next frame as JSON, whichever way it came.
func (p *peer) json() string {
	p.t.Helper()
	message, err := p.read()
	if err != nil {
		p.t.Fatal(err)
	}
	if p.binary {
		return string(wire.AppendJSON(nil, message))
	}
	return message
}

func (p *peer) frame() protocol.Frame {
	p.t.Helper()
	message, err := p.read()
	if err != nil {
		p.t.Fatal(err)
	}
	frame, err := protocol.ReadFrame(message)
	if err != nil {
		p.t.Fatal(err)
	}
	return frame
}

func expect[T protocol.Frame](p *peer) T {
	p.t.Helper()
	got := p.frame()
	frame, ok := got.(T)
	if !ok {
		p.t.Fatalf("wanted a %T, got %s", frame, protocol.Append(nil, got, false))
	}
	return frame
}

func (p *peer) expectError(id, code, cause string) {
	p.t.Helper()
	frame := p.json()
	head := `{"type":"error","code":"` + code
	if id != "" {
		head = `{"type":"error","id":"` + id + `","code":"` + code
	}
	if !strings.HasPrefix(frame, head) || !strings.Contains(frame, cause) {
		p.t.Fatalf("wanted the error %s (%s) for %q, got %.500s", code, cause, id, frame)
	}
}

func (p *peer) expectClosed() {
	p.t.Helper()
	if message, err := p.read(); err == nil {
		p.t.Fatalf("wanted the connection closed, got %.200q", message)
	}
}

func (p *peer) request(request protocol.Request) []card.Card {
	p.t.Helper()
	request.ID = "r"
	p.send(request)
	return expect[*protocol.Reply](p).Cards
}

func lamp(name string) protocol.Request {
	params := fmt.Appendf(nil, `{"name":%q}`, name)
	return protocol.Request{Type: protocol.TypeInvoke, ID: name, Step: protocol.Step{Capability: "lamp_set", Params: params}}
}

func (p *peer) openReview(name string) *card.Review {
	p.t.Helper()
	review := card.Find[*card.Review](p.request(lamp(name)))
	if review == nil {
		p.t.Fatal("no review was opened")
	}
	return review
}

func eachEncoding(t *testing.T, test func(t *testing.T, subprotocol string)) {
	for _, subprotocol := range []string{protocol.MessagePack, protocol.JSON} {
		t.Run(subprotocol, func(t *testing.T) { test(t, subprotocol) })
	}
}
