package meepo_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// scene is what the scripted adapter says and does.
type scene struct {
	steps []adapter.Step
	// Each hook may be nil. That of run is given the number of the call, from 1.
	plan    func(ctx context.Context) error
	run     func(ctx context.Context, n int64) error
	observe func(ctx context.Context, call adapter.Call) (adapter.Finding, error)
}

// script is an adapter whose scene a test can change at any time.
type script struct {
	mu          sync.Mutex
	scene       scene
	plans, runs atomic.Int64
}

func (s *script) set(change func(*scene)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scene.steps = slices.Clone(s.scene.steps)
	change(&s.scene)
}

func (s *script) now() scene {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scene
}

func (s *script) Plan(ctx context.Context, _ adapter.Request) ([]adapter.Step, error) {
	s.plans.Add(1)
	now := s.now()
	if now.plan != nil {
		return now.steps, now.plan(ctx)
	}
	return now.steps, nil
}

func (s *script) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	n := s.runs.Add(1)
	call.Progress("halfway", 50)
	if run := s.now().run; run != nil {
		return adapter.Result{}, run(ctx, n)
	}
	return adapter.Result{Text: "switched"}, nil
}

func (s *script) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	if observe := s.now().observe; observe != nil {
		return observe(ctx, call)
	}
	return adapter.Finding{}, nil
}

func finds(status adapter.Status) func(context.Context, adapter.Call) (adapter.Finding, error) {
	return func(context.Context, adapter.Call) (adapter.Finding, error) {
		return adapter.Finding{Status: status, Conclusive: true, After: time.Millisecond}, nil
	}
}

func untilStopped(ctx context.Context, _ int64) error {
	<-ctx.Done()
	return ctx.Err()
}

// failsOnce makes the first Run return err.
func failsOnce(err error) func(context.Context, int64) error {
	return func(_ context.Context, n int64) error {
		if n > 1 {
			return nil
		}
		return err
	}
}

var (
	errJammed = errors.New("it is jammed")
	soon      = &adapter.Wait{Reason: "it is busy", After: time.Millisecond}
)

// rig is a kernel with the scripted capability lamp, the workflow evening, which
// calls that twice, and their operator.
type rig struct {
	*stage.Stage
	*apptest.User
	*script
	t       *testing.T
	lamp    adapter.Capability
	evening rubick.Workflow
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, script: new(script), Stage: stage.New(t, rubick.Config{})}
	r.scene.steps = []adapter.Step{{Summary: "Switch the lamp", Facts: []adapter.Fact{{Subject: "the lamp", Value: "off"}}}}
	r.lamp = adapter.Capability{Name: "lamp", Mode: card.RequireLich, ExpiresAfter: time.Hour, Handler: r.script}
	r.evening = rubick.Workflow{Capability: adapter.Capability{Name: "evening"}, Calls: twice.Steps}
	r.reload()
	r.User = r.Operator()
	return r
}

var (
	once    = kernel.Invocation{Capability: "lamp"}
	twice   = kernel.Invocation{Steps: []kernel.Step{{Capability: "lamp", Params: []byte("{}")}, {Capability: "lamp", Params: []byte("{}")}}}
	evening = kernel.Invocation{Capability: "evening"}
)

func (r *rig) reload() {
	r.Configure(rubick.Config{Set: adapter.Set{Capabilities: []adapter.Capability{r.lamp}}, Workflows: []rubick.Workflow{r.evening}})
}

func (r *rig) redefine() {
	r.lamp.Description += "!"
	r.reload()
}

func (r *rig) resume() {
	r.Start()
	r.User = r.Operator()
}

func drift(s *scene) { s.steps[0].Facts = []adapter.Fact{{Subject: "the lamp", Value: "on"}} }

// approved requests an action, approves it, and returns its id.
func (r *rig) approved(request kernel.Invocation) string {
	r.t.Helper()
	review := r.Submit(request).Review
	stage.Want(r.t, r.Decide(review.ApproveBinding), card.Approved, "")
	return review.Action
}

// begin executes an action, and does not wait for it.
func (r *rig) begin(id string) string {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	cancel()
	_, err := r.Session.Execute(ctx, id)
	stage.Must(r.t, err)
	return id
}

func (r *rig) finish(id string) apptest.Reply {
	r.t.Helper()
	return r.Settled(r.begin(id))
}

// inFlight returns the id of an action whose first step the adapter has received.
func (r *rig) inFlight(request kernel.Invocation) string {
	r.t.Helper()
	id := r.begin(r.approved(request))
	r.awaitProgress(id, "halfway")
	return id
}

// approveAndRun decides with run, and waits no longer than the reply does.
func (r *rig) approveAndRun(review *card.Review) apptest.Reply {
	r.t.Helper()
	reply, err := r.Session.Decide(r.t.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: true})
	stage.Must(r.t, err)
	return apptest.Pick(reply)
}

func (r *rig) wantRuns(want int64) {
	r.t.Helper()
	if got := r.runs.Load(); got != want {
		r.t.Fatalf("the adapter ran %d times, want %d", got, want)
	}
}

func (r *rig) awaitProgress(id, text string) {
	r.t.Helper()
	apptest.Eventually(r.t, "the progress "+text, func() bool { return strings.Contains(r.Status(id).Text(), text) })
}
