package faults_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/ws/client"
)

func (s *server) peakMiB() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID()))
	stage.Must(s.t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kiB int
	_, err = fmt.Sscan(peak, &kiB)
	stage.Must(s.t, err)
	return kiB >> 10
}

// stalling is a connection that stops when most of a large frame has been sent.
type stalling struct {
	net.Conn
	left  int
	stall func()
}

func (c *stalling) Write(b []byte) (int, error) {
	if c.left -= len(b); c.left < 0 {
		c.stall()
	}
	return c.Conn.Write(b)
}

// All the frames are nearly whole at once, unless the server leaves some unread.
func TestOversizedRequestsAreRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	s := serve(t)
	token, before := s.newAgent("noisy"), s.peakMiB()
	request := client.Invocation{Capability: "lamp_set", Params: []byte(`{"name":"` + strings.Repeat("a", kernel.MaxParams) + `"}`)}
	connections := size(48, 512)
	held, release := context.WithTimeout(t.Context(), time.Duration(size(3, 20))*time.Second)
	defer release()
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return &stalling{conn, kernel.MaxParams - 64<<10, func() { <-held.Done() }}, err
	}}
	var flood sync.WaitGroup
	for range connections {
		c, err := client.Dial(t.Context(), client.Options{URL: s.URL, Token: token, HTTP: &http.Client{Transport: transport}})
		stage.Must(t, err)
		flood.Go(func() {
			defer c.Close()
			if _, err := c.Invoke(t.Context(), request); errorCode(err) != kernel.CodeOverLimit {
				t.Errorf("got %v, want a refusal", err)
			}
		})
	}
	s.wantToRun(s.approved())
	flood.Wait()
	grown := s.peakMiB() - before
	if t.Logf("the server's peak memory grew by %d MiB", grown); grown > 256+connections {
		t.Fail()
	}
}
