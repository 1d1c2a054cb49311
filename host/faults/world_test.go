package faults_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// actor is a token in a channel.
type actor struct {
	name, token, channel string
	decides              bool
	session              *kernel.Session
}

// world is the host that sequences share, and what happens to all of them at once.
type world struct {
	*stage.Stage
	t         *testing.T
	seed      uint64
	random    *rand.Rand
	sequences []*sequence

	owner                      *actor
	devices, agents, outsiders []*actor
	// serial numbers tokens and versions.
	serial   int
	versions map[string]int
	// crashing is closed when the run of the host that the handlers belong to is over.
	crashing chan struct{}
}

func newWorld(t *testing.T, seed uint64, sequences int) *world {
	w := &world{
		Stage: stage.NewWithCore(t, rubick.Config{}), t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)),
		versions: map[string]int{recorded: 1, released: 1, reviewed: 1, auto: 1}, serial: 1, crashing: make(chan struct{}),
	}
	t.Cleanup(func() { close(w.crashing) })
	for index := range sequences {
		w.sequences = append(w.sequences, newSequence(w, index))
	}
	w.register()
	w.owner = w.connect(&actor{name: "the owner", token: w.Token, decides: true})
	for range 4 {
		w.devices, w.agents = append(w.devices, w.newDevice()), append(w.agents, w.newActor(card.Agent))
	}
	elsewhere := w.connect(&actor{name: "the owner in another channel", token: w.Token, channel: "elsewhere"})
	w.outsiders = []*actor{elsewhere, w.newActor(card.Operator), w.newActor(card.Observer)}
	return w
}

func (w *world) everyone() []*actor {
	return slices.Concat([]*actor{w.owner}, w.devices, w.agents, w.outsiders)
}

func (w *world) newDevice() *actor {
	w.serial++
	name := "device" + strconv.Itoa(w.serial)
	return w.connect(&actor{name: name, token: w.Issue(access.Request{Name: name, For: access.FirstOperator}), decides: true})
}

func (w *world) newActor(role card.Role) *actor {
	w.serial++
	name := string(role) + strconv.Itoa(w.serial)
	return w.connect(&actor{name: name, token: w.Issue(access.Request{Name: name, Role: role})})
}

func (w *world) connect(a *actor) *actor {
	session, err := w.Host.Connect(a.token, a.channel, "test")
	stage.Must(w.t, err)
	a.session = session
	return a
}

func (w *world) register() {
	var config rubick.Config
	for name, version := range w.versions {
		c := adapter.Capability{
			Name: name, Description: "Version " + strconv.Itoa(version), Mode: card.RequireLich, ExpiresAfter: reviewLife,
			Release: name == released, PlanReview: name == reviewed, Schema: &jsonschema.Schema{Type: "object"},
			Handler: &handler{w.sequences, version, w.crashing},
		}
		if name == auto {
			c.Mode = card.AutoExecute
		}
		if version > 0 {
			config.Capabilities = append(config.Capabilities, c)
		}
	}
	w.Configure(config)
}

// happen makes something happen to the whole host, or nothing. It reports
// whether the host then has work of its own to finish.
func (w *world) happen() (busy bool) {
	switch roll := w.random.IntN(100); {
	case roll < 14:
		by := pick(w.random, time.Minute, reviewLife/2, reviewLife/2, reviewLife-time.Microsecond, reviewLife, -4*time.Minute, -20*time.Minute)
		w.Advance(by)
		w.tell(fmt.Sprint("the clock moves by ", by), (*sequence).clockMoved)
	case roll < 28:
		w.reload()
	case roll < 38:
		w.revoke()
		return true
	case roll < 50:
		w.Crash(func() { close(w.crashing) })
		w.crashing = make(chan struct{})
		w.register()
		w.Start()
		for _, a := range w.everyone() {
			w.connect(a)
		}
		w.tell("the host crashes", func(s *sequence) { s.crashed(s.observable) })
		return true
	}
	return false
}

func (w *world) reload() {
	name := pick(w.random, recorded, released, reviewed, auto)
	w.serial++
	w.versions[name] = pick(w.random, w.serial, w.serial, 1, 0)
	w.register()
	w.tell(fmt.Sprintf("%s is reloaded as version %d", name, w.versions[name]), func(*sequence) {})
}

func (w *world) revoke() {
	slot, successor := &w.devices[w.random.IntN(len(w.devices))], w.newDevice
	if w.random.IntN(2) == 0 {
		slot, successor = &w.agents[w.random.IntN(len(w.agents))], func() *actor { return w.newActor(card.Agent) }
	}
	revoked := *slot
	_, err := w.Host.RevokeToken(revoked.name)
	stage.Must(w.t, err)
	*slot = successor()
	w.tell(revoked.name+" is revoked", func(s *sequence) { s.revoke(revoked) })
}

func (w *world) tell(what string, apply func(*sequence)) {
	for _, s := range w.sequences {
		s.history = append(s.history, what)
		apply(s)
	}
}

// handler is one version of a capability, in one run of the host. A step stays
// in flight until its sequence lets it return, so that anything can happen meanwhile.
type handler struct {
	sequences []*sequence
	version   int
	crashing  <-chan struct{}
}

var errCrashed = errors.New("this run of the host is over")

func (h *handler) target(request adapter.Request) (*sequence, int) {
	var params struct{ Sequence, Step int }
	if err := json.Unmarshal(request.Params, &params); err != nil {
		panic(err)
	}
	return h.sequences[params.Sequence], params.Step
}

func (h *handler) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	s, step := h.target(request)
	return []adapter.Step{{Summary: "Act", Facts: []adapter.Fact{{Subject: "the target", Value: strconv.Itoa(s.fact(step))}}}}, nil
}

func (h *handler) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	s, step := h.target(call.Request)
	s.landed <- effect{step, pin{h.version, s.fact(step)}}
	select {
	case <-s.release:
		return adapter.Result{Text: "done"}, nil
	case <-ctx.Done():
		return adapter.Result{}, ctx.Err()
	case <-h.crashing:
		return adapter.Result{}, errCrashed
	}
}

func (h *handler) Observe(_ context.Context, call adapter.Call) (adapter.Finding, error) {
	if s, _ := h.target(call.Request); s.observable {
		return adapter.Finding{Status: adapter.Done, Conclusive: true}, nil
	}
	return adapter.Finding{}, nil
}
