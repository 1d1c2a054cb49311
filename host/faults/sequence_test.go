package faults_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// sequence is one action and all that is done to it, by the host and by the model alike.
type sequence struct {
	model
	world      *world
	index      int
	random     *rand.Rand
	observable bool
	history    []string
	spare      int // the moves that are still tried once the action has ended

	id    string
	cards []*card.Review
	// Each call of the adapter arrives on landed, and returns on release.
	landed  chan effect
	release chan struct{}
	seen    []effect

	mu    sync.Mutex
	facts []int
}

func newSequence(w *world, index int) *sequence {
	random := rand.New(rand.NewPCG(w.seed, uint64(index)+1))
	s := &sequence{
		world: w, index: index, random: random, observable: random.IntN(3) > 0, spare: 2,
		landed: make(chan effect, 16), release: make(chan struct{}, 1),
	}
	for range 1 + random.IntN(3) {
		s.capabilities = append(s.capabilities, pick(random, recorded, recorded, released, released, auto, auto, reviewed))
	}
	s.facts = make([]int, len(s.capabilities))
	s.now = w.Now
	s.look = func(step int) pin { return pin{w.versions[s.capabilities[step]], s.fact(step)} }
	return s
}

func (s *sequence) fact(step int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.facts[step]
}

func (s *sequence) note(format string, args ...any) {
	s.history = append(s.history, fmt.Sprintf(format, args...))
}

// move makes one random move, which is mostly the one that takes the action further.
func (s *sequence) move() error {
	if s.state == "" {
		return s.sendRequest()
	}
	if !s.open() {
		s.spare--
	}
	switch roll := s.random.IntN(100); {
	case roll < 60 && s.state == card.Executing:
		s.note("step %d returns", s.step)
		s.finishStep(map[bool]card.Outcome{true: card.OutcomeObserved, false: card.OutcomeReported}[s.observable])
		s.release <- struct{}{}
		return nil
	case (roll < 60 && s.state != card.Approved || roll >= 60 && roll < 70) && s.reviews > 0:
		return s.sendDecision()
	case roll < 84:
		return s.sendExecute()
	case roll < 88:
		by := s.anyone()
		s.note("%s cancels", by.name)
		return agree(s.cancel(by))(by.session.Cancel(noWait, s.id))
	}
	step := s.random.IntN(len(s.facts))
	s.note("the target of step %d changes", step)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.facts[step] ^= 1 // so that it also changes back
	return nil
}

// anyone is mostly someone with the right to decide.
func (s *sequence) anyone() *actor {
	if s.random.IntN(4) > 0 {
		return pick(s.random, s.world.devices...)
	}
	return pick(s.random, s.world.everyone()...)
}

func (s *sequence) sendRequest() error {
	by := pick(s.random, slices.Concat(s.world.devices, s.world.agents)...)
	s.note("%s requests %v", by.name, s.capabilities)
	var plan kernel.Invocation
	for step, name := range s.capabilities {
		params := fmt.Appendf(nil, `{"sequence":%d,"step":%d}`, s.index, step)
		plan.Steps = append(plan.Steps, kernel.Step{Capability: name, Params: params})
	}
	reply, err := by.session.Invoke(noWait, plan)
	if err != nil {
		return err
	}
	if a := card.Find[*card.Action](reply.Cards); a != nil {
		s.id = a.ID
	}
	if accepted := s.request(by); accepted != (s.id != "") {
		return fmt.Errorf("the model accepts the request: %v; the host said: %s", accepted, reply.Narration)
	}
	return nil
}

func (s *sequence) sendDecision() error {
	by, number, approve := s.anyone(), s.reviews, s.random.IntN(12) > 0
	if s.random.IntN(5) == 0 {
		number = 1 + s.random.IntN(s.reviews)
	}
	review := s.cards[number-1]
	words, binding := review.ApproveCommand, review.ApproveBinding
	if !approve {
		words, binding = review.DeclineCommand, review.DeclineBinding
	}
	switch roll := s.random.IntN(20); {
	case roll == 0:
		s.note("%s forges a binding of review %d", by.name, number)
		return agree(false)(by.session.Decide(noWait, kernel.Decision{Binding: binding[:8] + strings.Repeat("A", 32)}))
	case roll < 10:
		s.note("%s types %q, of review %d", by.name, words, number)
		return agree(s.decide(by, number, approve))(by.session.Ask(noWait, kernel.Question{Text: words}))
	case roll < 14:
		s.note("%s sends the binding for %q, of review %d, to run at once", by.name, words, number)
		accepted := s.decide(by, number, approve)
		if accepted && s.state == card.Approved {
			s.attempt()
		}
		return agree(accepted)(by.session.Decide(noWait, kernel.Decision{Binding: binding, Run: true}))
	}
	s.note("%s sends the binding for %q, of review %d", by.name, words, number)
	return agree(s.decide(by, number, approve))(by.session.Decide(noWait, kernel.Decision{Binding: binding}))
}

func (s *sequence) sendExecute() error {
	by := s.anyone()
	s.note("%s executes", by.name)
	if s.random.IntN(3) == 0 {
		return agree(s.execute(by))(by.session.Ask(noWait, kernel.Question{Text: "Run action " + s.id}))
	}
	return agree(s.execute(by))(by.session.Execute(noWait, s.id))
}

// agree checks that the host refuses a request just when the model does.
func agree(accepted bool) func(*card.Reply, error) error {
	return func(reply *card.Reply, err error) error {
		if err != nil {
			return err
		}
		if refusal := card.Find[*card.Refusal](reply.Cards); accepted != (refusal == nil) {
			return fmt.Errorf("the model accepts it: %v; the host said: %s %v", accepted, reply.Narration, refusal)
		}
		return nil
	}
}

// compare waits for the host to get where the model is, with the same effects and reviews.
func (s *sequence) compare(ctx context.Context) error {
	for len(s.seen) < len(s.effects) || len(s.landed) > 0 {
		select {
		case e := <-s.landed:
			s.seen = append(s.seen, e)
		case <-ctx.Done():
			return fmt.Errorf("the effects are %v, want %v", s.seen, s.effects)
		}
	}
	if !slices.Equal(s.seen, s.effects) {
		return fmt.Errorf("the effects are %v, want %v", s.seen, s.effects)
	}
	if s.id == "" {
		return nil
	}
	reply, err := s.world.owner.session.Await(ctx, s.id, func(a *card.Action) bool { return a.State == s.state })
	if err != nil {
		return err
	}
	a := card.Find[*card.Action](reply.Cards)
	if a == nil || a.State != s.state || a.Outcome != s.outcome {
		return fmt.Errorf("want %s with the outcome %q; the host said: %s", s.state, s.outcome, reply.Narration)
	}
	if a.Review != "" && (len(s.cards) == 0 || s.cards[len(s.cards)-1].ID != a.Review) {
		s.cards = append(s.cards, card.Find[*card.Review](reply.Cards))
	}
	if len(s.cards) != s.reviews || s.reviews > 0 && (s.cards[s.reviews-1].ReviewKind == card.PlanReview) != s.planReview {
		return fmt.Errorf("there have been %d reviews; want %d, the last a plan review: %v", len(s.cards), s.reviews, s.planReview)
	}
	return nil
}
