package socket_test

import (
	"context"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ancientos/ancient/ws/socket"
)

// oneConn is a listener that has one connection to give.
type oneConn struct{ conn net.Conn }

func (l *oneConn) Addr() net.Addr { return new(net.TCPAddr) }
func (l *oneConn) Close() error   { return nil }

func (l *oneConn) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		err = net.ErrClosed
	}
	return conn, err
}

// late keeps the two ends' pings apart: a pipe has no buffer in which they could cross.
type late struct{ http.RoundTripper }

func (l late) RoundTrip(r *http.Request) (*http.Response, error) {
	defer time.Sleep(time.Second)
	return l.RoundTripper.RoundTrip(r)
}

// pipe connects in memory, where synctest's clock can run ahead.
func pipe(t *testing.T) (server, client *socket.Conn) {
	near, far := net.Pipe()
	accepted := make(chan *socket.Conn, 1)
	_ = http.Serve(&oneConn{far}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _ := socket.Accept(w, r, "test") // Dial fails too
		accepted <- conn
	}))
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil }}
	client, err := socket.Dial(t.Context(), "http://pipe", &http.Client{Transport: late{transport}}, "test")
	if err != nil {
		t.Fatal(err)
	}
	server = <-accepted
	t.Cleanup(server.Abort)
	t.Cleanup(client.Abort)
	return server, client
}

func dropped(conn *socket.Conn) bool {
	select {
	case <-conn.Done():
		return true
	default:
		return false
	}
}

func TestPingsKeepAQuietPeerAndDropADeadOne(t *testing.T) {
	for _, alive := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			server, client := pipe(t)
			go func() { _, _, _ = server.Read(1) }()
			if alive {
				go func() { _, _, _ = client.Read(1) }()
			}
			time.Sleep(3 * time.Minute)
			if dropped(server) == alive {
				t.Errorf("alive: %v; dropped: %v", alive, dropped(server))
			}
		})
	}
}

func TestAWriteToAStalledPeerEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := pipe(t)
		start := time.Now()
		if err := server.Send([]byte("anyone?"), false); err == nil || !dropped(server) || time.Since(start) != 30*time.Second {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}
