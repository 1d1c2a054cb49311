package faults_test

import (
	"context"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// errand is one cycle of request, decision and run, and how much of it the host acknowledged.
type errand struct {
	lamp    string
	decline bool

	review             *card.Review
	decided, completed bool
}

// carryOut goes on from the last acknowledgement, as a client would, and
// reports whether it got to the end.
func (e *errand) carryOut(ctx context.Context, c *client.Client) bool {
	if e.review == nil {
		request := switchLamp(e.lamp)
		request.Key = e.lamp
		if e.review = answered(c.Invoke(ctx, request)).Review; e.review == nil {
			return false
		}
	}
	binding, want := e.review.ApproveBinding, card.Approved
	if e.decline {
		binding, want = e.review.DeclineBinding, card.Declined
	}
	if !e.decided {
		a := answered(c.Decide(ctx, binding)).Action
		if e.decided = a != nil && a.State == want; !e.decided {
			return false
		}
	}
	a := answered(c.Execute(ctx, e.review.Action)).Action
	e.completed = e.completed || a != nil && a.State == card.Completed
	return a != nil && !a.State.Open()
}

func answered(reply *card.Reply, err error) apptest.Reply {
	if err != nil {
		return apptest.Reply{}
	}
	return apptest.Pick(reply)
}

// wantPromisesKept checks errands against what the host now says and what the
// target got. It then has each one tried again to its end, and checks once more.
func (s *server) wantPromisesKept(errands ...*errand) (unknown int) {
	s.t.Helper()
	s.check(errands)
	for _, e := range errands {
		if e.carryOut(s.t.Context(), s.operator); !e.decided || s.settled(e.review.Action).Action.State.Open() {
			s.t.Fatalf("%+v cannot be finished, though all is well again", e)
		}
	}
	return s.check(errands)
}

func (s *server) check(errands []*errand) (unknown int) {
	s.t.Helper()
	actions := make([]card.Action, len(errands))
	for i, e := range errands {
		if e.review != nil {
			actions[i] = *s.settled(e.review.Action).Action
		}
	}
	effects := map[string]int{}
	for _, path := range s.target.Effects() {
		if effects[path]++; effects[path] > 1 {
			s.t.Fatalf("%s was posted twice", path)
		}
	}
	for i, e := range errands {
		a, acted, kept := actions[i], effects["/lamps/"+e.lamp] > 0, false
		switch a.State {
		case "", card.AwaitingLich:
			kept = !e.decided && !acted
		case card.Declined:
			kept = e.decline && !acted
		case card.Approved:
			kept = !e.decline && !e.completed && !acted
		case card.Completed:
			kept = !e.decline && e.decided && acted
		case card.Failed:
			kept = !e.decline && e.decided && !e.completed && a.Outcome == card.OutcomeUnknown
			unknown++
		}
		if !kept {
			s.t.Fatalf("the client saw %+v, the target was switched: %v, and the host says:\n%s", e, acted, a.Text)
		}
	}
	return unknown
}
