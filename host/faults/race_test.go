package faults_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const racers = 32

// race has every session send a request at the same moment, and returns their replies.
func race(t *testing.T, sessions []*kernel.Session, send func(int, *kernel.Session) (*card.Reply, error)) []apptest.Reply {
	replies, errs := make([]apptest.Reply, racers), make([]error, racers)
	start := make(chan struct{})
	var racing sync.WaitGroup
	for i, session := range sessions {
		racing.Go(func() {
			<-start
			var reply *card.Reply
			reply, errs[i] = send(i, session)
			replies[i] = answered(reply, errs[i])
		})
	}
	close(start)
	racing.Wait()
	stage.Must(t, errors.Join(errs...))
	return replies
}

func count[T any](items []T, match func(T) bool) int {
	return len(slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) }))
}

func TestOfRacingRequestsOneCounts(t *testing.T) {
	t.Parallel()
	for _, onApprove := range []string{card.OnApproveRecord, card.OnApproveRelease} {
		t.Run(onApprove, func(t *testing.T) {
			target := apptest.NewTarget(t)
			h := apptest.Start(t, target.Lamp("require_lich", `on_approve = "`+onApprove+`"`, unlimited))
			user, sessions := h.Operator(), make([]*kernel.Session, racers)
			for i := range sessions {
				sessions[i] = h.Operator().Session
			}
			for round := range size(12, 500) {
				lamp := fmt.Sprint("lamp", round)
				review := raceToRequest(t, sessions, lamp)
				approved, cancels := raceToDecide(t, sessions, review, round), round%3 == 0
				race(t, sessions, func(i int, s *kernel.Session) (*card.Reply, error) {
					if cancels && i == round%racers {
						return s.Cancel(t.Context(), review.Action)
					}
					return s.Execute(t.Context(), review.Action)
				})
				state := user.Settled(review.Action).Action.State
				effects := count(target.Effects(), func(path string) bool { return path == "/lamps/"+lamp })
				switch {
				case state == card.Completed && approved && effects == 1:
				case state == card.Declined && (!approved || cancels) && effects == 0:
				case state == card.Failed && approved && cancels && effects <= 1:
				default:
					t.Fatalf("round %d: approved: %v; the action is %s, with %d effects", round, approved, state, effects)
				}
			}
			stage.WantIntact(t, h.Home)
		})
	}
}

func raceToRequest(t *testing.T, sessions []*kernel.Session, lamp string) *card.Review {
	replies := race(t, sessions, func(_ int, s *kernel.Session) (*card.Reply, error) {
		return s.Invoke(t.Context(), kernel.Invocation{Capability: "lamp_set", Params: switchLamp(lamp).Params, Key: lamp})
	})
	review := replies[0].Review
	if same := count(replies, func(r apptest.Reply) bool { return r.Review.ID == review.ID }); same != racers {
		t.Fatalf("only %d requests with one key got the same review", same)
	}
	return review
}

func raceToDecide(t *testing.T, sessions []*kernel.Session, review *card.Review, round int) (approved bool) {
	approves := func(i int) bool { return (i+round)%4 > 0 }
	replies := race(t, sessions, func(i int, s *kernel.Session) (*card.Reply, error) {
		words, binding := review.ApproveCommand, review.ApproveBinding
		if !approves(i) {
			words, binding = review.DeclineCommand, review.DeclineBinding
		}
		if i%3 == 0 {
			return s.Ask(t.Context(), kernel.Question{Text: words})
		}
		return s.Decide(t.Context(), kernel.Decision{Binding: binding})
	})
	accepted := func(r apptest.Reply) bool { return r.Refusal == nil }
	if n := count(replies, accepted); n != 1 {
		t.Fatalf("%d decisions on one review were accepted", n)
	}
	return approves(slices.IndexFunc(replies, accepted))
}
