package kernel_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// steps takes a capability and its parameters in turn.
func steps(pairs ...string) (invocation kernel.Invocation) {
	for i := 0; i < len(pairs); i += 2 {
		invocation.Steps = append(invocation.Steps, kernel.Step{Capability: pairs[i], Params: json.RawMessage(pairs[i+1])})
	}
	return invocation
}

func TestAnApprovedChangeIsNotDrift(t *testing.T) {
	r := gated(t)
	review := r.Submit(steps(
		"files_write", `{"path":"a.txt","content":"one"}`, "files_move", `{"from":"a.txt","to":"b.txt"}`,
		"files_write", `{"path":"a.txt","content":"two"}`, "files_delete", `{"path":"b.txt"}`,
	)).Review
	if len(review.Steps) != 4 {
		t.Fatalf("the review shows %d steps", len(review.Steps))
	}
	wantOutcome(t, r.ApproveAndRun(review), card.Completed, card.OutcomeObserved)
	if r.read("a.txt") != "two" || r.read("b.txt") != "absent" {
		t.Fatal("the plan left the wrong files")
	}
}

func TestS3FinishedStepsStayFinished(t *testing.T) {
	r := newRig(t, "auto_execute")
	r.write("a.txt", "one")
	first := r.Submit(steps("lamp_set", `{"name":"1"}`, "lamp_set", `{"name":"2"}`, "files_delete", `{"path":"a.txt"}`, "lamp_set", `{"name":"4"}`)).Review
	r.wantEffects() // the strictest gate holds the auto steps too
	r.target.AfterEffect(func(*http.Request) { r.write("a.txt", "two") })

	fresh := r.ApproveAndRun(first).Review
	if fresh.StepsDone != 2 || len(fresh.Steps) != 2 || len(fresh.Changes) != 1 {
		t.Fatalf("the fresh review is %+v", fresh)
	}
	r.restart()
	wantText(t, r.Ask("What workflows are blocked?"), first.Action, "a.txt changed")
	wantState(t, r.ApproveAndRun(fresh), card.Completed)
	r.wantEffects("/lamps/1", "/lamps/2", "/lamps/4")

	timeline, err := r.Session.Timeline(t.Context(), "")
	must(t, err)
	for _, step := range []string{"Finished step 1", "Finished step 2", "Dispatched step 1", "Dispatched step 3"} {
		if n := strings.Count(timeline.Cards[0].Head().Text, step); n != 1 {
			t.Errorf("%d records say %q", n, step)
		}
	}
}

func TestAPlanDoesNotBeginIfALaterStepAlreadyCannotFollow(t *testing.T) {
	r := gated(t)
	r.write("report.txt", "old")
	r.write("report.new", "new")
	first := r.Submit(steps("files_delete", `{"path":"report.txt"}`, "files_move", `{"from":"report.new","to":"report.txt"}`)).Review
	r.write("report.new", "changed")
	fresh := r.ApproveAndRun(first)
	wantState(t, fresh, card.AwaitingLich)

	must(t, os.Remove(r.path("report.new")))
	ended := r.ApproveAndRun(fresh.Review)
	wantUnavailable(t, ended, card.NeedsTarget)
	if missing := ended.Unavailable.Missing; r.read("report.txt") != "old" || !strings.Contains(missing, "step 2") || strings.Contains(missing, "step 1") {
		t.Fatal(ended.Text())
	}
}

const evening = `
[workflow.evening]
description = "Note the room and light it"
phrases = ["start the evening in {room}"]
params.room = { type = "string" }
steps = [
  { capability = "files_write", params = { path = "evening.txt", content = "lit {room}" } },
  { capability = "lamp_set", params = { name = "{room}" } },
]`

func TestAWorkflowIsOneReview(t *testing.T) {
	r := gated(t, `on_approve = "release"`, evening)
	review := r.Ask("start the evening in Hall").Review
	if review.Capability != "evening" || review.OnApprove != card.OnApproveRecord {
		t.Fatalf("one step that releases must not release the others: %+v", review)
	}
	wantState(t, r.ApproveAndRun(review), card.Completed)
	if r.wantEffects("/lamps/Hall"); r.read("evening.txt") != "lit Hall" {
		t.Fatal("the first step did not run")
	}
}

func TestABadStepStagesNothing(t *testing.T) {
	r := newRig(t, "auto_execute")
	reply := r.Submit(steps("lamp_set", `{"name":"1"}`, "files_delete", `{"path":"absent.txt"}`))
	wantUnavailable(t, reply, card.NeedsTarget)
	wantText(t, reply, "step 2")
	r.wantEffects()
}

func TestRevocationStopsAJobBetweenSteps(t *testing.T) {
	r := newRig(t, "auto_execute")
	bot := r.Connect(r.NewToken("bot", card.Agent), "")
	r.target.AfterEffect(func(*http.Request) {
		if _, err := r.Admin.RevokeToken("bot"); err != nil {
			t.Error(err)
		}
	})
	id := bot.Submit(steps("lamp_set", `{"name":"1"}`, "lamp_set", `{"name":"2"}`)).Action.ID
	wantOutcome(t, r.Settled(id), card.Failed, card.OutcomeRevoked)
	wantRefusal(t, r.Execute(id), action.LifecycleMismatch)
	r.wantEffects("/lamps/1")
}
