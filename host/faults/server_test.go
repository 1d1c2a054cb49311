package faults_test

import (
	"bytes"
	"context"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

const unlimited = "[limits]\nrequests_per_second = 0"

// server is the real binary, with one gated lamp, and its operator's connection.
type server struct {
	*apptest.Process
	t        *testing.T
	target   *apptest.Target
	operator *client.Client
	lamps    atomic.Int64
}

// newServer readies a server without starting it.
func newServer(t *testing.T, settings ...string) *server {
	s := &server{t: t, target: apptest.NewTarget(t)}
	s.Process = apptest.NewProcess(t, apptest.NewHome(t, s.target.Lamp("require_lich", settings...)))
	return s
}

func serve(t *testing.T, settings ...string) *server {
	s := newServer(t, settings...)
	s.start()
	return s
}

func (s *server) start() {
	s.t.Helper()
	s.Start()
	s.connect()
}

func (s *server) connect() {
	s.t.Helper()
	if s.operator != nil {
		s.operator.Close()
	}
	s.operator = s.dial(s.URL, s.Token)
}

func (s *server) dial(url, token string) *client.Client {
	s.t.Helper()
	c, err := client.Dial(s.t.Context(), client.Options{URL: url, Token: token})
	stage.Must(s.t, err)
	s.t.Cleanup(func() { c.Close() })
	return c
}

// launch starts another `ancient serve` on the home, and waits for nothing.
func (s *server) launch() (cmd *exec.Cmd, output *bytes.Buffer) {
	s.t.Helper()
	cmd, output = s.Command("serve", "--listen", "127.0.0.1:0"), new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr = output, output
	stage.Must(s.t, cmd.Start())
	s.t.Cleanup(func() { _ = cmd.Process.Kill() }) // it has usually exited
	return cmd, output
}

// wantNoStart fails the test unless `ancient serve` gives up, and names the cause.
func (s *server) wantNoStart(cause string) {
	s.t.Helper()
	cmd, output := s.launch()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() <= 0 || !strings.Contains(output.String(), cause) {
		s.t.Fatalf("want a failure that says %q, got %v:\n%s", cause, cmd.ProcessState, output)
	}
}

func (s *server) reply(r *card.Reply, err error) apptest.Reply {
	s.t.Helper()
	stage.Must(s.t, err)
	return apptest.Pick(r)
}

func (s *server) ask(text string) apptest.Reply {
	s.t.Helper()
	return s.reply(s.operator.Ask(s.t.Context(), client.Question{Text: text}))
}

func (s *server) queue() apptest.Reply {
	s.t.Helper()
	return s.ask("What are my pending approvals?")
}

func (s *server) run(action string) apptest.Reply {
	s.t.Helper()
	return s.reply(s.operator.Execute(s.t.Context(), action))
}

// settled returns an action's status once it is not running.
func (s *server) settled(action string) (status apptest.Reply) {
	s.t.Helper()
	apptest.Eventually(s.t, action+" to settle", func() bool {
		if status = s.reply(s.operator.Status(s.t.Context(), action)); status.Action == nil {
			s.t.Fatalf("%s was acknowledged, and is lost:\n%s", action, status.Text())
		}
		return status.Action.State != card.Executing
	})
	return status
}

func (s *server) newLamp() string { return "lamp" + strconv.FormatInt(s.lamps.Add(1), 10) }

func switchLamp(name string) client.Invocation {
	return client.Invocation{Capability: "lamp_set", Params: []byte(`{"name":"` + name + `"}`)}
}

func (s *server) request() *card.Review {
	s.t.Helper()
	reply := s.reply(s.operator.Invoke(s.t.Context(), switchLamp(s.newLamp())))
	stage.Want(s.t, reply, card.AwaitingLich, "")
	return reply.Review
}

func (s *server) approved() (action string) {
	s.t.Helper()
	review := s.request()
	stage.Want(s.t, s.ask(review.ApproveCommand), card.Approved, "")
	return review.Action
}

func (s *server) wantToRun(action string) {
	s.t.Helper()
	s.run(action)
	stage.Want(s.t, s.settled(action), card.Completed, card.OutcomeReported)
}

func (s *server) wantEffects(want int) {
	s.t.Helper()
	if got := s.target.Effects(); len(got) != want {
		s.t.Fatalf("the target received %q, want %d effects", got, want)
	}
}

// wantNothingToRun fails the test unless a request, a decision and a run are
// each turned away for want of evidence, while a question is answered.
func (s *server) wantNothingToRun(pending *card.Review, approved string) {
	s.t.Helper()
	before := len(s.target.Effects())
	stage.WantNoEvidence(s.t, s.run(approved))
	stage.WantNoEvidence(s.t, s.ask(pending.ApproveCommand))
	stage.WantNoEvidence(s.t, s.ask("switch the porch lamp"))
	if reply := s.ask("Show operational topology"); !reply.Has(card.KindTopology) {
		s.t.Fatalf("the question got:\n%s", reply.Text())
	}
	s.wantEffects(before)
}
