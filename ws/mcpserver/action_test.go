package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

const desk = `{"name":"desk"}`

func TestWaitingCallRunsOnceApproved(t *testing.T) {
	for _, version := range []string{withSessions, stateless} {
		r := newRig(t, "")
		a := connect(t, overHTTP(r.URL+"/mcp", r.agent), version)
		if got := a.InitializeResult().ProtocolVersion; got != version {
			t.Fatalf("asked for %s and got %s", version, got)
		}
		answers := make(chan answer, 1)
		go func() { answers <- a.call("lamp", desk) }()
		r.say(r.review().ApproveCommand)
		if got := <-answers; got.failed || !strings.Contains(got.text, "effect 1") {
			t.Errorf("approved: %+v", got)
		}
		go func() { answers <- a.call("lamp", desk) }()
		r.say(r.review().DeclineCommand)
		if got := <-answers; !got.failed || !strings.Contains(got.text, "operator declined") {
			t.Errorf("declined: %+v", got)
		}
		r.wantEffects(1)
	}
}

func TestPersonMayTakeLongerThanTheCallerWaits(t *testing.T) {
	r := newRig(t, "")
	first := r.connect("?wait=20ms").call("lamp", desk)
	if !first.pending() || !strings.Contains(first.text, first.action) {
		t.Fatalf("%+v", first)
	}
	if again := r.connect("?wait=0s").check(first.action); !again.pending() {
		t.Fatalf("before the decision: %+v", again)
	}
	r.Restart()
	if approved := r.say(r.review().ApproveCommand); approved.State != card.Approved {
		t.Fatalf("with nobody waiting, approval left it %s", approved.State)
	}
	a := r.connect("")
	for range 2 {
		if got := a.check(first.action); got.failed || !strings.Contains(got.text, "effect 1") {
			t.Errorf("check: %+v", got)
		}
	}
	if next := r.connect("?wait=0s").call("lamp", desk); !next.pending() || next.action == first.action {
		t.Errorf("the same call after its result was delivered: %+v", next)
	}
	r.wantEffects(1)
}

func TestRetryJoinsUntilTheResultIsDelivered(t *testing.T) {
	r := newRig(t, "")
	first := r.connect("?wait=0s").call("lamp", desk)
	r.Restart()
	if retry := r.connect("?wait=0s").call("lamp", `{ "name" : "d\u0065sk" }`); retry.action != first.action {
		t.Fatalf("a retry made %s beside %s", retry.action, first.action)
	}
	r.say(r.say(r.review().ApproveCommand).RunCommand)
	apptest.Eventually(t, "its end", func() bool { return r.Kernel.Stats().Executing == 0 })
	r.Restart()
	late := r.connect("").call("lamp", desk)
	if late.action != first.action || !strings.Contains(late.text, "effect 1") || !strings.Contains(late.text, "Nothing ran now") {
		t.Fatalf("a retry after the operator ran it: %+v", late)
	}
	r.Restart()
	if next := r.connect("?wait=0s").call("lamp", desk); !next.pending() || next.action == first.action {
		t.Fatalf("the same call after delivery: %+v", next)
	}
	r.wantEffects(1)
}

func TestSameGatedCallsAtOnceShareOneReview(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("?wait=50ms")
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() { a.call("lamp", desk) })
	}
	calls.Wait()
	other := connect(t, overHTTP(r.URL+"/mcp?wait=0s", r.NewToken("other", card.Agent)), withSessions)
	other.call("lamp", desk)
	if n := r.Kernel.Stats().Awaiting; n != 2 {
		t.Errorf("two agents have %d reviews", n)
	}
	if got := other.check(r.review().Action); !got.failed || got.action != "" {
		t.Errorf("an agent saw another's action: %+v", got)
	}
}

func TestAutomaticCallsEachRun(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("")
	var calls sync.WaitGroup
	for range 10 {
		calls.Go(func() { a.call("bell", desk) })
	}
	calls.Wait()
	a.call("bell", desk)
	r.wantEffects(11)
}

func TestRetryAfterATimeoutDoesNotRepeatTheEffect(t *testing.T) {
	for _, version := range []string{withSessions, stateless} {
		r := newRig(t, "")
		hold := make(chan struct{})
		r.hold.Store(&hold)
		a := connect(t, overHTTP(r.URL+"/mcp", r.agent), version)
		impatient, giveUp := context.WithCancel(t.Context())
		go func() {
			_, _ = a.CallTool(impatient, &mcp.CallToolParams{Name: "bell", Arguments: json.RawMessage(desk)})
		}()
		apptest.Eventually(t, "the effect", func() bool { return r.effects.Load() == 1 })
		giveUp()
		r.awaitNoCallers()
		answers := make(chan answer, 1)
		go func() { answers <- a.call("bell", desk) }()
		close(hold)
		if got := <-answers; !strings.Contains(got.text, "effect 1") {
			t.Errorf("%s: the retry got %+v", version, got)
		}
		r.wantEffects(1)
	}
}

func TestReadIsNeverAnsweredFromAnEarlierOne(t *testing.T) {
	r := newRig(t, "")
	r.Configure(r.config + fmt.Sprintf(`
[capability.meter]
description = "Read the meter"
adapter = "http"
method = "GET"
url = %q
authority_mode = "auto_execute"
read_only = true
`, r.lamps))
	hold := make(chan struct{})
	r.hold.Store(&hold)
	first := r.connect("?wait=0s").call("meter", `{}`)
	close(hold)
	if !first.pending() || strings.Contains(first.text, "repeat this call") {
		t.Fatalf("a slow read: %+v", first)
	}
	apptest.Eventually(t, "its end", func() bool { return r.Kernel.Stats().Executing == 0 })
	a := r.connect("")
	if got := a.call("meter", `{}`); !strings.Contains(got.text, "effect 2") {
		t.Errorf("the same read later: %+v", got)
	}
	if got := a.check(first.action); !strings.Contains(got.text, "effect 1") {
		t.Errorf("a check on the first: %+v", got)
	}
}

func TestCancel(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("?wait=0s")
	first := a.call("lamp", desk)
	if got := a.call("ancient_cancel_action", fmt.Sprintf(`{"action":%q}`, first.action)); got.failed || r.Kernel.Stats().Awaiting != 0 {
		t.Errorf("cancel: %+v", got)
	}
	if got := a.check(first.action); !got.failed || strings.Contains(got.text, "operator declined") {
		t.Errorf("check: %+v", got)
	}
	if next := a.call("lamp", desk); !next.pending() || next.action == first.action {
		t.Errorf("after cancelling: %+v", next)
	}
}

func TestPlanIsReviewedOnce(t *testing.T) {
	r := newRig(t, "")
	got := r.connect("?wait=0s").call("ancient_submit_plan",
		`{"objective":"Say good night","steps":[{"tool":"bell","arguments":{"name":"a"}},{"tool":"lamp","arguments":{"name":"b"}}]}`)
	review := r.review()
	if r.wantEffects(0); !got.pending() || len(review.Steps) != 2 || review.Objective != "Say good night" {
		t.Fatalf("%+v\n%s", got, review.Text)
	}
	r.say(review.ApproveCommand)
	if done := r.connect("").check(got.action); done.failed || !strings.Contains(done.text, "effect 1") || !strings.Contains(done.text, "effect 2") {
		t.Errorf("%+v", done)
	}
}

func TestAskingNeitherActsNorApproves(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("?wait=0s")
	a.call("lamp", desk)
	review := r.review()
	for _, text := range []string{review.ApproveCommand, "Run action " + review.Action, "switch the desk bell", "yes", "What are my pending approvals?"} {
		got := a.call("ancient_ask", fmt.Sprintf(`{"text":%q}`, text))
		if got.failed || got.text == "" || strings.Contains(got.text, review.ApproveBinding) {
			t.Errorf("%s: %+v", text, got)
		}
	}
	if stats := r.Kernel.Stats(); stats.Awaiting != 1 || stats.Decisions+stats.Dispatches != 0 {
		t.Errorf("%+v", stats)
	}
}

func TestBadArgumentsSayWhy(t *testing.T) {
	a := newRig(t, "").connect("")
	for _, c := range [][3]string{
		{"lamp", `{}`, `needs the parameter "name"`},
		{"lamp", `[1]`, "not an object"},
		{"nothing", `{}`, "unknown tool"},
		{"ancient_check_action", `{"id":"act_123456"}`, `unknown field "id"`},
		{"ancient_check_action", `{"action":"act_123456"}`, "no action"},
		{"ancient_submit_plan", `{"objective":"x","steps":[]}`, "at least one step"},
		{"ancient_ask", `{}`, "empty"},
	} {
		if got := a.call(c[0], c[1]); !got.failed || !strings.Contains(got.text, c[2]) {
			t.Errorf("%s %s: %+v", c[0], c[1], got)
		}
	}
}

func TestDeclineGivesItsReason(t *testing.T) {
	r := newRig(t, "")
	r.connect("?wait=0s").call("lamp", desk)
	r.say(r.review().DeclineCommand + " because the baby is asleep")
	if got := r.connect("").call("lamp", desk); !got.failed || !strings.Contains(got.text, "the baby is asleep") {
		t.Errorf("%+v", got)
	}
}

func TestCancellationIsNewsOnlyToItsOwnConnection(t *testing.T) {
	r := newRig(t, "")
	cancelled := func(a *agent) string {
		action := a.call("lamp", desk).action
		if _, err := r.operator().Cancel(t.Context(), action); err != nil {
			t.Fatal(err)
		}
		return action
	}
	a := r.connect("?wait=0s")
	if action, retry := cancelled(a), a.call("lamp", desk); !retry.failed || retry.action != action {
		t.Errorf("on the same connection: %+v", retry)
	}
	if action, next := cancelled(a), r.connect("?wait=0s").call("lamp", desk); !next.pending() || next.action == action {
		t.Errorf("on a new connection: %+v", next)
	}
}
