package socket_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/ancientos/ancient/ws/socket"
)

func listen(t *testing.T) (url string, accepted <-chan *socket.Conn) {
	conns := make(chan *socket.Conn, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := socket.Accept(w, r, "test"); err == nil {
			conns <- conn
		}
	}))
	t.Cleanup(web.Close)
	return web.URL, conns
}

func pair(t *testing.T) (server, client *socket.Conn) {
	url, accepted := listen(t)
	client, err := socket.Dial(t.Context(), url, nil, "test")
	if err != nil {
		t.Fatal(err)
	}
	server = <-accepted
	t.Cleanup(server.Abort)
	t.Cleanup(client.Abort)
	return server, client
}

func TestMessagesOfEveryLengthArriveWhole(t *testing.T) {
	server, client := pair(t)
	lengths := []int{0, 1, 125, 126, 127, 65535, 65536, 1 << 20}
	for _, binary := range []bool{true, false} {
		for _, n := range lengths {
			go func() { _ = server.Send([]byte(strings.Repeat("x", n)), binary) }()
			if message, kind, err := client.Read(1 << 20); err != nil || kind != binary || message != strings.Repeat("x", n) {
				t.Fatalf("wanted %d bytes, got %d (binary: %v), %v", n, len(message), kind, err)
			}
		}
	}
}

func TestConcurrentSendersKeepTheirOrder(t *testing.T) {
	server, client := pair(t)
	const senders, each = 8, 200
	message := func(sender, n int) string { return fmt.Sprint(sender, n, strings.Repeat(" x", n*n)) }
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for n := range each {
				_ = server.Send([]byte(message(sender, n)), false) // a loss shows below
			}
		})
	}
	var next [senders]int
	for range senders * each {
		got, _, err := client.Read(1 << 20)
		if err != nil {
			t.Fatal(err)
		}
		sender := int(got[0] - '0')
		if got != message(sender, next[sender]) {
			t.Fatalf("wanted message %d of sender %d, got %.20q", next[sender], sender, got)
		}
		next[sender]++
	}
	sending.Wait()
}

func TestReadSkipsAMessageOverItsLimit(t *testing.T) {
	server, client := pair(t)
	for _, c := range []struct {
		size int
		want error
	}{{100, nil}, {101, socket.ErrTooLarge}, {500, socket.ErrTooLarge}, {1, nil}, {5000, socket.ErrEndless}} {
		if err := client.Send(make([]byte, c.size), true); err != nil {
			t.Fatal(err)
		}
		if message, _, err := server.Read(100); !errors.Is(err, c.want) || len(message) != min(c.size, 101) {
			t.Errorf("%d bytes gave %d and %v", c.size, len(message), err)
		}
	}
}

func TestAbortFreesAWriterWhosePeerDoesNotRead(t *testing.T) {
	server, _ := pair(t)
	sent := make(chan error)
	go func() { sent <- server.Send(make([]byte, 64<<20), true) }()
	server.Abort()
	if err := <-sent; err == nil {
		t.Error("the write did not fail")
	}
}

func TestAnUnknownSubprotocolIsRefusedByName(t *testing.T) {
	url, _ := listen(t)
	_, err := socket.Dial(t.Context(), url, nil, "other")
	if refusal, ok := errors.AsType[*socket.StatusError](err); !ok || refusal.Status != 400 || !strings.Contains(refusal.Body, "use test") {
		t.Errorf("got %v", err)
	}
}

func TestHeldMessagesKeepTheirOrder(t *testing.T) {
	server, client := pair(t)
	messages := []string{"one", strings.Repeat("long", 10_000), "two", "three"}
	go func() {
		server.Hold()
		server.Hold()
		for _, message := range messages {
			_ = server.Send([]byte(message), false) // a loss shows below
		}
		server.Release()
		server.Release()
	}()
	for _, want := range messages {
		if got, _, err := client.Read(1 << 20); err != nil || got != want {
			t.Fatalf("wanted %.10q, got %.10q, %v", want, got, err)
		}
	}
}
