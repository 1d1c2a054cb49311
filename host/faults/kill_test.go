package faults_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

func TestKillsUnderLoadLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	var kills, cycles, unknown int
	for i := range size(1, 20) {
		seed := firstSeed(t) + uint64(i)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, random := serve(t, unlimited), rand.New(rand.NewPCG(seed, 0))
			var all []*errand
			for range size(8, 50) {
				errands := s.killUnderLoad(time.Duration(random.Int64N(int64(30 * time.Millisecond))))
				if random.IntN(4) == 0 { // and again, as it starts and recovers
					cmd, _ := s.launch()
					time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
					stage.Must(t, cmd.Process.Kill())
					_ = cmd.Wait() // it was killed
				}
				s.start()
				s.wantPromisesKept(errands...)
				all = append(all, errands...)
				kills++
			}
			cycles, unknown = cycles+len(all), unknown+s.check(all)
			stage.WantIntact(t, s.Home)
		})
	}
	t.Logf("%d kills under load, %d cycles, %d of them ended with an unknown outcome", kills, cycles, unknown)
}

// killUnderLoad has eight clients run errands, and kills the server a while after the first is done.
func (s *server) killUnderLoad(after time.Duration) []*errand {
	errands := make([][]*errand, 8)
	loaded := make(chan struct{})
	signal := sync.OnceFunc(func() { close(loaded) })
	var clients sync.WaitGroup
	for i := range errands {
		c := s.dial(s.URL, s.Token)
		clients.Go(func() {
			defer c.Close()
			for going := true; going; signal() {
				e := &errand{lamp: s.newLamp(), decline: (i+len(errands[i]))%5 == 0}
				errands[i] = append(errands[i], e)
				going = e.carryOut(s.t.Context(), c)
			}
		})
	}
	<-loaded
	time.Sleep(after)
	s.Kill()
	clients.Wait()
	return slices.Concat(errands...)
}

func TestShutdownLetsTheStepInFlightEnd(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM")
	}
	t.Parallel()
	s := serve(t)
	var plan client.Invocation
	for range 2 {
		step := switchLamp(s.newLamp())
		plan.Steps = append(plan.Steps, client.Step{Capability: step.Capability, Params: step.Params})
	}
	review := s.reply(s.operator.Invoke(t.Context(), plan)).Review
	stopping := make(chan struct{})
	s.target.AfterEffect(func(request *http.Request) {
		select {
		case <-stopping:
		case <-request.Context().Done():
		}
	})
	s.ask(review.ApproveCommand)
	s.run(review.Action)
	apptest.Eventually(t, "the first step", func() bool { return len(s.target.Effects()) == 1 })

	var stopped sync.WaitGroup
	stopped.Go(s.Stop)
	apptest.Eventually(t, "requests to be turned away", func() bool {
		_, err := s.operator.Status(t.Context(), review.Action)
		return err != nil
	})
	close(stopping)
	stopped.Wait()
	s.start()
	stage.Want(t, s.settled(review.Action), card.Completed, card.OutcomeReported)
	s.wantEffects(2)
	stage.WantIntact(t, s.Home)
}
