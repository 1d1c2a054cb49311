package faults_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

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

func TestOversizedRequestsAreRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	s := serve(t)
	token, before := s.newAgent("noisy"), s.peakMiB()
	request := client.Invocation{Capability: "lamp_set", Params: []byte(`{"name":"` + strings.Repeat("a", kernel.MaxParams) + `"}`)}
	var flood sync.WaitGroup
	connections := size(96, 512)
	for range connections {
		c := s.dial(s.URL, token)
		flood.Go(func() {
			if _, err := c.Invoke(t.Context(), request); errorCode(err) != kernel.CodeOverLimit {
				t.Errorf("got %v, want a refusal", err)
			}
		})
	}
	s.wantToRun(s.approved())
	flood.Wait()
	grown := s.peakMiB() - before
	if t.Logf("the server's peak memory grew by %d MiB", grown); grown > 256+connections/2 {
		t.Fail()
	}
}
