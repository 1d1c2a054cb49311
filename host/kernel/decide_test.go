package kernel_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestApprovalRecordsTheGateAndExecuteRuns(t *testing.T) {
	r := gated(t)
	asked := r.Ask("Please switch the Hall lamp.")
	wantState(t, asked, card.AwaitingLich)
	review := asked.Review
	if review.ReviewKind != card.ImplementationAuthorization || review.ApproveCommand != "Approve Lich review "+review.ID ||
		review.DeclineCommand != "Decline Lich review "+review.ID || review.ApproveBinding == review.DeclineBinding {
		t.Fatalf("the review is %+v", review)
	}
	wantRefusal(t, r.Execute(review.Action), action.NotApproved)

	approved := r.Ask(strings.ToUpper(review.ApproveCommand) + " under the usual governance boundaries")
	wantState(t, approved, card.Approved)
	if approved.Route.Intent != card.LichDecision || approved.Executed {
		t.Fatalf("the decision was %+v", approved.Reply)
	}
	r.wantEffects()

	r.Ask(approved.Action.RunCommand)
	wantOutcome(t, r.Settled(review.Action), card.Completed, card.OutcomeReported)
	wantRefusal(t, r.Execute(review.Action), action.LifecycleMismatch)
	wantRefusal(t, r.Decide(review.ApproveBinding), action.Decided)
	r.wantEffects("/lamps/Hall")
}

func TestDeclineIsFinal(t *testing.T) {
	r := gated(t)
	review := r.request("hall")
	wantState(t, r.Decide(review.DeclineBinding), card.Declined)
	wantRefusal(t, r.Decide(review.ApproveBinding), action.Decided)
	wantRefusal(t, r.Execute(review.Action), action.LifecycleMismatch)
	r.wantEffects()
}

func TestS4OnlyTheRequesterDecides(t *testing.T) {
	r := gated(t)
	review := r.request("hall")
	limited, err := r.Admin.IssueToken(access.Request{Name: "tablet", For: "operator", Capabilities: []string{"files_*"}})
	must(t, err)
	for _, stranger := range []struct {
		user *apptest.User
		code action.Code
	}{
		{r.Connect(r.NewToken("bob", card.Operator), ""), action.WrongActor},
		{r.Connect(r.NewToken("bot", card.Agent), ""), action.Unauthorized},
		{r.Connect(r.NewToken("wall", card.Observer), ""), action.Unauthorized},
		{r.Connect(r.Token, "kitchen"), action.WrongChannel},
		{r.Connect(limited, ""), action.Unauthorized},
	} {
		before := r.records()
		wantRefusal(t, stranger.user.Decide(review.ApproveBinding), stranger.code)
		wantRefusal(t, stranger.user.Ask(review.DeclineCommand), stranger.code)
		if r.records() != before+2 {
			t.Fatal("each refusal should leave one record")
		}
		if seen := stranger.user.Status(review.Action).Review; seen != nil && seen.ApproveBinding != "" {
			t.Fatal("someone who cannot decide was given a binding")
		}
	}
	wantState(t, r.ApproveAndRun(review), card.Completed)
}

func TestS5AnOldControlCannotReachANewerReview(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "one")
	old := r.Ask("delete a.txt").Review
	r.write("a.txt", "two")
	fresh := r.ApproveAndRun(old).Review

	wantRefusal(t, r.Decide(old.ApproveBinding), action.Stale)
	wantRefusal(t, r.Ask(old.ApproveCommand), action.Stale)
	wantRefusal(t, r.Execute(old.Action), action.NotApproved)
	wantText(t, r.Ask("Approve Lich review"), fresh.ApproveCommand)
	if now := r.Status(old.Action).Review; now.ID != fresh.ID || now.State != card.ReviewPending || r.read("a.txt") != "two" {
		t.Fatalf("the newer review is %+v", now)
	}
}

func TestS6ConversationIsNotAuthority(t *testing.T) {
	r := gated(t)
	review := r.request("hall")
	before := r.records()
	for _, text := range []string{"yes", "ok", "do it", "proceed", "now do it", "Yes."} {
		reply := r.Ask(text)
		if wantText(t, reply, review.ApproveCommand); reply.Route.Intent != card.ConversationalAssent || reply.Executed {
			t.Fatalf("%q was taken as %s", text, reply.Route.Intent)
		}
		r.Ask("What workflows are blocked?")
	}
	for _, text := range []string{
		review.ID + " approve", "approve " + review.ID, `"` + review.ApproveCommand + `"`, review.ApproveCommand + "?",
		"don't " + review.ApproveCommand, review.ApproveCommand + " only if it is safe", review.ApproveCommand + " and lich_0123456789ab",
	} {
		reply := r.Ask(text)
		if wantText(t, reply, review.ApproveCommand); reply.Route.Intent != card.LichSyntaxHelp {
			t.Fatalf("%q was taken as %s", text, reply.Route.Intent)
		}
	}
	wantState(t, r.Status(review.Action), card.AwaitingLich)
	if r.records() != before {
		t.Fatal("talk was recorded")
	}

	r.Decide(review.ApproveBinding)
	wantText(t, r.Ask("do it"), "Run action "+review.Action)
	r.wantEffects()
}

func TestS8DeadlinesHold(t *testing.T) {
	for name, pass := range map[string]func(*rig){
		"while up":       func(r *rig) { r.Advance(16 * time.Minute) },
		"while down":     func(r *rig) { r.Stop(); r.Advance(16 * time.Minute); r.restart() },
		"clock set back": func(r *rig) { r.Advance(-time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			r := gated(t, `expires_after = "15m"`)
			pending, approved := r.request("hall"), r.request("porch")
			r.Decide(approved.ApproveBinding)
			pass(r)

			if queue := r.Ask("What are my pending approvals?"); queue.Queue.Total != 0 || queue.Review != nil {
				t.Fatalf("an expired review is listed:\n%s", queue.Text())
			}
			for _, late := range []apptest.Reply{r.Decide(pending.ApproveBinding), r.Execute(approved.Action)} {
				wantRefusal(t, late, action.Expired)
				wantState(t, late, card.Expired)
			}
			r.wantEffects()
		})
	}
}

func TestAReviewExpiresByItself(t *testing.T) {
	r := gated(t, `expires_after = "200ms"`)
	r.Invoke("lamp_set", `{"name":"hall"}`)
	apptest.Eventually(t, "the expiry to be recorded", func() bool { return r.Kernel.Stats().Awaiting == 0 })
}

func TestBadIdsAndBindingsFailClosed(t *testing.T) {
	r := gated(t)
	review, other := r.request("hall"), r.request("porch")
	wantRefusal(t, r.Ask("Approve Lich review lich_0123456789ab"), action.Unknown)
	wantRefusal(t, r.Decide("yes"), action.Malformed)
	wantRefusal(t, r.Decide(review.ApproveBinding[:8]+other.ApproveBinding[8:]), action.BindingMismatch)
	wantRefusal(t, r.Execute("act_0123456789ab"), action.Unknown)
	wantRefusal(t, r.Status("the lamp one"), action.Malformed)
	wantState(t, r.Status(" "+strings.ToUpper(review.Action)), card.AwaitingLich)
}

func TestAPlanReviewNeverAuthorizes(t *testing.T) {
	r := gated(t, "plan_review = true", `on_approve = "release"`)
	first := r.request("hall")
	second := r.Decide(first.ApproveBinding).Review
	if first.ReviewKind != card.PlanReview || second.ReviewKind != card.ImplementationAuthorization || second.ID == first.ID {
		t.Fatalf("the reviews are %+v and %+v", first, second)
	}
	wantRefusal(t, r.Execute(first.Action), action.NotApproved)
	wantRefusal(t, r.Decide(first.ApproveBinding), action.Decided)
	r.wantEffects()

	r.Decide(second.ApproveBinding) // which releases it
	wantState(t, r.Settled(first.Action), card.Completed)
	r.wantEffects("/lamps/hall")
}

func TestDangerousWordsPutAPlanReviewBeforeAnAutoCapability(t *testing.T) {
	r := newRig(t, "auto_execute", "[router]", `danger_terms = ["furnace"]`)
	if reply := r.Ask("switch the furnace lamp"); reply.Review == nil || reply.Review.ReviewKind != card.PlanReview {
		t.Fatal(reply.Text())
	}
	r.wantEffects()
}

func TestTheQueueIsOrderedAndPaged(t *testing.T) {
	r := gated(t)
	if empty := r.Ask("What are my pending approvals?"); !empty.Queue.Available || empty.Queue.Total != 0 || empty.Route.Intent != card.PendingApprovals {
		t.Fatal(empty.Text())
	}
	var want, got []string
	for i := range 120 {
		want = append(want, r.request(fmt.Sprint("lamp", i)).ID)
	}
	r.restart()
	for question := (kernel.Question{Text: "What are my pending approvals?"}); ; {
		reply, err := r.Session.Ask(context.Background(), question)
		must(t, err)
		queue := reply.Cards[0].(*card.Queue)
		if queue.Total != 120 || len(reply.Cards) > 51 {
			t.Fatalf("a page has %d cards of %d", len(reply.Cards), queue.Total)
		}
		for _, c := range reply.Cards[1:] {
			got = append(got, c.(*card.Review).ID)
		}
		if question.Cursor = queue.Cursor; queue.Cursor == "" {
			break
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the queue is %v, want %v", got, want)
	}
}

func TestAReviewShowsAllOfItsPlanAsText(t *testing.T) {
	r := gated(t)
	long := strings.Repeat("x", 5000) + " and the last words"
	reply := r.Invoke("files_write", `{"path":"a.txt","content":"`+long+`\u202e\u001b[2J\nUndo: forged"}`)
	wantText(t, reply, long+"⟨U+202E⟩⟨U+001B⟩[2J", "  | Undo: forged")
	if strings.ContainsAny(reply.Text(), "\u202e\x1b") || strings.Contains(reply.Text(), "\nUndo: forged") {
		t.Fatalf("a value escaped its field:\n%s", reply.Text())
	}
}
