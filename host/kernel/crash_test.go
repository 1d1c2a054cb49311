package kernel_test

import (
	"net/http"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// remote talks to the real binary over its socket, with a new connection for each request.
type remote struct {
	*apptest.Process
	t *testing.T
}

func (r remote) do(request func(*client.Client) (*card.Reply, error)) apptest.Reply {
	r.t.Helper()
	c, err := client.Dial(r.t.Context(), client.Options{URL: r.URL, Token: r.Token})
	must(r.t, err)
	defer c.Close()
	reply, err := request(c)
	must(r.t, err)
	return apptest.Pick(reply)
}

func (r remote) ask(text string) apptest.Reply {
	r.t.Helper()
	return r.do(func(c *client.Client) (*card.Reply, error) { return c.Ask(r.t.Context(), client.Question{Text: text}) })
}

func TestS1AReviewOutlivesTheProcess(t *testing.T) {
	t.Parallel()
	r := remote{apptest.Serve(t, apptest.NewTarget(t).Lamp("require_lich")), t}
	before := r.ask("switch the hall lamp").Review
	r.Kill()
	r.Start()

	if after := r.ask("What are my pending approvals?").Review; after.ID != before.ID || after.ExpiresAt != before.ExpiresAt || after.Text != before.Text {
		t.Fatalf("the review was %+v and is %+v", before, after)
	}
	approve := func(c *client.Client) (*card.Reply, error) { return c.Decide(t.Context(), before.ApproveBinding) }
	wantState(t, r.do(approve), card.Approved)
	r.Kill()
	r.Start()
	wantRefusal(t, r.do(approve), action.Decided)
}

func TestS2ACrashNeverDoublesAnEffect(t *testing.T) {
	for name, c := range map[string]struct {
		expect  string // what the check looks for, if there is one
		state   card.State
		outcome card.Outcome
	}{
		"nothing can tell":                   {"", card.Failed, card.OutcomeUnknown},
		"the check could have passed anyway": {"/lamps/hall", card.Failed, card.OutcomeUnknown},
		"the check cannot tell":              {"/lamps/other", card.Failed, card.OutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target, check := apptest.NewTarget(t), ""
			if c.expect != "" {
				check = `check = { url = "` + target.URL + `", expect = "` + c.expect + `" }`
			}
			target.AfterEffect(func(request *http.Request) { <-request.Context().Done() })
			r := remote{apptest.Serve(t, target.Lamp("require_lich", check)), t}
			review := r.ask("switch the hall lamp").Review
			r.ask(review.ApproveCommand)
			r.ask("Run action " + review.Action)
			apptest.Eventually(t, "the effect", func() bool { return len(target.Effects()) == 1 })
			r.Kill()
			r.Start()

			var status apptest.Reply
			apptest.Eventually(t, "the recovery", func() bool {
				status = r.do(func(c *client.Client) (*card.Reply, error) { return c.Status(t.Context(), review.Action) })
				return !status.Action.State.Open()
			})
			wantOutcome(t, status, c.state, c.outcome)
			wantRefusal(t, r.ask("Run action "+review.Action), action.LifecycleMismatch)
			wantText(t, r.ask("Show replay continuity"), review.Action)
			if effects := target.Effects(); len(effects) != 1 {
				t.Fatalf("the target received %q", effects)
			}
		})
	}
}
