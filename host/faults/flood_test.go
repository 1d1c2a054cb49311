package faults_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// The default of [limits] agent_open_actions.
const agentOpenActions = 200

func (s *server) newAgent(name string) (token string) {
	s.t.Helper()
	token, problem, code := s.Run("token", "new", name, "--role", "agent")
	if code != 0 {
		s.t.Fatal(problem)
	}
	return strings.TrimSpace(token)
}

func errorCode(err error) string {
	if failure, ok := errors.AsType[*client.Error](err); ok {
		return failure.Code
	}
	return ""
}

// The limits are the defaults.
func TestTheOperatorIsServedThroughAnAgentsFlood(t *testing.T) {
	t.Parallel()
	s := serve(t)
	noisy, quiet := s.newAgent("noisy"), s.dial(s.URL, s.newAgent("quiet"))
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	var flood sync.WaitGroup
	defer flood.Wait()
	defer cancel()
	var sent, refused, closed atomic.Int64
	const connections = 32
	for range connections {
		c := s.dial(s.URL, noisy)
		flood.Go(func() {
			for n := sent.Add(1); n < 5_000_000 && ctx.Err() == nil; n = sent.Add(1) {
				switch err := s.noise(ctx, c, n); errorCode(err) {
				case kernel.CodeOverLimit:
					refused.Add(1)
				case client.CodeRevoked, client.CodeDisconnected:
					closed.Add(1)
					return
				}
			}
		})
	}
	apptest.Eventually(t, "the agent to meet its limits", func() bool {
		time.Sleep(20 * time.Millisecond) // so that the operator does not meet theirs
		return s.queue().Queue.Total >= agentOpenActions && refused.Load() > 1000
	})

	cycles, began := size(10, 300), time.Now()
	for range cycles {
		s.wantToRun(s.approved())
	}
	t.Logf("a cycle of the operator's took %v; %d of %d requests were refused", time.Since(began)/time.Duration(cycles), refused.Load(), sent.Load())
	theirs := s.reply(quiet.Invoke(t.Context(), switchLamp(s.newLamp()))).Review
	if queue := s.queue(); queue.Queue.Total != agentOpenActions+1 {
		t.Fatalf("the queue is:\n%s", queue.Queue.Text)
	}
	stage.Want(t, s.ask(theirs.ApproveCommand), card.Approved, "")

	if _, problem, code := s.Run("token", "revoke", "noisy"); code != 0 {
		t.Fatal(problem)
	}
	flood.Wait()
	if closed.Load() != connections {
		t.Fatalf("the revocation closed %d of %d connections", closed.Load(), connections)
	}
	apptest.Eventually(t, "the agent's reviews to be void", func() bool { return s.queue().Queue.Total == 0 })
	s.wantToRun(theirs.Action)
	s.wantEffects(cycles + 1)
	stage.WantIntact(t, s.Home)
}

func (s *server) noise(ctx context.Context, c *client.Client, n int64) (err error) {
	switch n % 4 {
	case 0:
		_, err = c.Ask(ctx, client.Question{Text: "Show operational topology"})
	case 1:
		_, err = c.Ask(ctx, client.Question{Text: "Approve Lich review lich_000000000000"})
	default:
		_, err = c.Invoke(ctx, switchLamp(s.newLamp()))
	}
	return err
}
