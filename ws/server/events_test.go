package server_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

func subscribe(t *testing.T, url string, hello protocol.Request) (*peer, int64) {
	t.Helper()
	p := greet(t, url, hello)
	return p, expect[*protocol.Welcome](p).Seq
}

// eventsUntil returns, as JSON, the events up to an action's reaching a state.
func (p *peer) eventsUntil(action string, state card.State) string {
	var all []byte
	for {
		event := expect[*protocol.Event](p)
		all = protocol.Append(all, event, false)
		if a, ok := event.Card.(*card.Action); ok && a.ID == action && a.State == state {
			return string(all)
		}
	}
}

func TestEachRoleHearsOnlyWhatItMaySee(t *testing.T) {
	h := start(t, "")
	luna := h.NewToken("luna", "agent")
	operator, _ := subscribe(t, h.URL, protocol.Request{Token: h.Token})
	agent, _ := subscribe(t, h.URL, protocol.Request{Token: luna})
	observer, _ := subscribe(t, h.URL, protocol.Request{Token: h.NewToken("display", "observer")})

	person, bot := signIn(t, h.URL, h.Token), signIn(t, h.URL, luna)
	elsewhere, _ := subscribe(t, h.URL, protocol.Request{Token: h.Token, Channel: "kitchen", NoEvents: true})
	elsewhere.openReview("kettle")
	person.openReview("bedroom")
	requested := bot.openReview("hallway")
	review := card.Find[*card.Review](person.request(protocol.Request{Type: protocol.TypeStatus, Action: requested.Action}))
	if requested.ApproveBinding != "" || review.ApproveBinding == "" {
		t.Fatalf("the agent got the binding %q, and the operator %q", requested.ApproveBinding, review.ApproveBinding)
	}
	decision := protocol.Request{Type: protocol.TypeDecide, Binding: review.ApproveBinding}
	if card.Find[*card.Refusal](bot.request(decision)) == nil {
		t.Error("the agent's decision was not refused")
	}
	person.request(decision)

	for _, c := range []struct {
		role          string
		peer          *peer
		hears, misses []string
	}{
		{"operator", operator, []string{"bedroom", "hallway", review.ApproveBinding}, []string{"kettle"}},
		{"agent", agent, []string{"hallway"}, []string{"kettle", "bedroom", "_binding"}},
		{"observer", observer, nil, []string{"kettle", "bedroom", "hallway", "_binding"}},
	} {
		events := c.peer.eventsUntil(review.Action, card.Approved)
		for _, text := range slices.Concat(c.hears, c.misses) {
			if heard := strings.Contains(events, text); heard != slices.Contains(c.hears, text) {
				t.Errorf("the %s heard %q: %v", c.role, text, heard)
			}
		}
	}
}

// S12, frame by frame. The Go client's tests have the rest of it.
func TestAReturningClientCatchesUp(t *testing.T) {
	h := start(t, "")
	desk := signIn(t, h.URL, h.Token)
	job := desk.openReview("job")
	phone, since := subscribe(t, h.URL, protocol.Request{Token: h.Token})
	phone.Abort()
	desk.request(protocol.Request{Type: protocol.TypeDecide, Binding: job.ApproveBinding})
	desk.request(protocol.Request{Type: protocol.TypeExecute, Action: job.Action})
	apptest.Eventually(t, "the job's end", func() bool { return h.Kernel.Stats().Executing == 0 })
	waiting := desk.openReview("waiting")
	h.Restart()

	phone, _ = subscribe(t, h.URL, protocol.Request{Token: h.Token, Since: &since})
	live := signIn(t, h.URL, h.Token).openReview("live")
	var completions, openings int
	var last card.State
	for caughtUp := false; !caughtUp; {
		event := expect[*protocol.Event](phone)
		if event.Seq <= since {
			t.Fatalf("event %d came after %d", event.Seq, since)
		}
		since = event.Seq
		switch c := event.Card.(type) {
		case *card.Action:
			caughtUp = c.ID == live.Action
			if c.ID == job.Action {
				if last = c.State; last == card.Completed {
					completions++
				}
			}
		case *card.Review:
			if c.ID == waiting.ID && c.ApproveBinding == waiting.ApproveBinding {
				openings++
			}
		}
	}
	if completions != 1 || last != card.Completed || openings != 1 {
		t.Errorf("the job completed %d times and is %s; the review opened %d times", completions, last, openings)
	}
}

// S13.
func TestAStalledClientHarmsNoOne(t *testing.T) {
	t.Parallel()
	// Each round makes four events a request, and is read before the next.
	const total, round = 10_000, 25
	h := start(t, "")
	stalled, since := subscribe(t, h.URL, protocol.Request{Token: h.Token})
	healthy, _ := subscribe(t, h.URL, protocol.Request{Token: h.Token})
	worker := signIn(t, h.URL, h.Token)
	sessions := h.Kernel.Stats().Sessions

	var published []int64
	for len(published) < total {
		for i := range round {
			request := lamp(strconv.Itoa(len(published) + i))
			request.Objective = strings.Repeat("fill the socket's buffers ", 40)
			action := card.Find[*card.Action](worker.request(request))
			worker.request(protocol.Request{Type: protocol.TypeCancel, Action: action.ID})
		}
		for range 4 * round {
			published = append(published, expect[*protocol.Event](healthy).Seq)
		}
	}
	if !slices.IsSorted(published) || len(slices.Compact(slices.Clone(published))) != total {
		t.Fatal("the healthy client's events were repeated or out of order")
	}
	apptest.Eventually(t, "the stalled client to be cut", func() bool { return h.Kernel.Stats().Sessions == sessions-1 })

	var received []int64
	for message, err := stalled.read(); err == nil; message, err = stalled.read() {
		switch frame, _ := protocol.ReadFrame(message); frame := frame.(type) {
		case *protocol.Event:
			received, since = append(received, frame.Seq), frame.Seq
		case *protocol.Error:
			if frame.Code != kernel.CodeSlow {
				t.Errorf("it was told %+v", frame)
			}
		}
	}
	if len(received) == total {
		t.Fatal("the host kept every event for the stalled client")
	}
	stalled, _ = subscribe(t, h.URL, protocol.Request{Token: h.Token, Since: &since})
	for len(received) < total {
		received = append(received, expect[*protocol.Event](stalled).Seq)
	}
	if !slices.Equal(received, published) {
		t.Error("the stalled client did not catch up on the same events")
	}
}
