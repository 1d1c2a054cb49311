package kernel_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func undoAs(t *testing.T, user *apptest.User, id string) apptest.Reply {
	t.Helper()
	reply, err := user.Session.Undo(t.Context(), id)
	must(t, err)
	return apptest.Pick(reply)
}

// complete approves and runs what a reply asks to have reviewed, and returns the action's id.
func (r *rig) complete(requested apptest.Reply) string {
	r.t.Helper()
	wantState(r.t, requested, card.AwaitingLich)
	wantState(r.t, r.ApproveAndRun(r.Status(requested.Action.ID).Review), card.Completed)
	return requested.Action.ID
}

func (r *rig) wantFile(name, content string) {
	r.t.Helper()
	if got := r.read(name); got != content {
		r.t.Fatalf("%s is %q, want %q", name, got, content)
	}
}

func calls(capabilitiesAndParams ...string) (plan kernel.Invocation) {
	for i := 0; i < len(capabilitiesAndParams); i += 2 {
		plan.Steps = append(plan.Steps, kernel.Step{Capability: capabilitiesAndParams[i], Params: []byte(capabilitiesAndParams[i+1])})
	}
	return plan
}

func TestAnUndoIsReviewedAndCanBeUndone(t *testing.T) {
	r := gated(t)
	r.write("tax.txt", "owed")
	deleted := r.complete(r.Invoke("files_delete", `{"path":"tax.txt"}`))
	r.restart()
	undo := undoAs(t, r.User, deleted)
	wantText(t, undo, "Undo: Delete tax.txt")
	r.wantFile("tax.txt", "absent")
	restored := r.complete(undo)
	r.wantFile("tax.txt", "owed")

	again := undoAs(t, r.User, deleted)
	wantUnavailable(t, again, card.NeedsTarget)
	r.complete(undoAs(t, r.User, restored))
	r.wantFile("tax.txt", "absent")
}

func TestAnUndoLosesNoLaterEdit(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "old a")
	r.write("b.txt", "old b")
	id := r.complete(r.Submit(calls("files_write", `{"path":"a.txt","content":"new a"}`, "files_write", `{"path":"b.txt","content":"new b"}`)))

	early := undoAs(t, r.User, id)
	r.write("a.txt", "edited since")
	wantState(t, r.ApproveAndRun(early.Review), card.StateUnavailable)
	r.wantFile("b.txt", "new b")

	partial := undoAs(t, r.User, id)
	wantText(t, partial, "only part", "a.txt")
	r.complete(partial)
	r.wantFile("a.txt", "edited since")
	r.wantFile("b.txt", "old b")
	wantUnavailable(t, undoAs(t, r.User, id), card.NeedsTarget)
}

func TestAPlanThatStoppedMidwayIsUndoneAsFarAsItCame(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "a")
	r.write("b.txt", "b")
	review := r.Submit(calls("files_delete", `{"path":"a.txt"}`, "lamp_set", `{"name":"hall"}`, "files_delete", `{"path":"b.txt"}`)).Review
	r.target.AfterEffect(func(*http.Request) { _ = os.Remove(r.path("b.txt")) })
	wantUnavailable(t, undoAs(t, r.User, review.Action), card.NeedsInvariant)
	wantState(t, r.ApproveAndRun(review), card.StateUnavailable)

	undo := undoAs(t, r.User, review.Action)
	wantText(t, undo, "lamp_set has no inverse")
	r.complete(undo)
	r.wantFile("a.txt", "a")
	r.wantFile("b.txt", "absent")
}

func TestANamedInverseIsAlwaysReviewedAndGetsTheSameValues(t *testing.T) {
	r := gated(t)
	r.Configure(r.target.Lamp("auto_execute", `inverse = "lamp_off"`, `[capability.lamp_off]`, `adapter = "http"`, `method = "POST"`,
		`url = "`+r.target.URL+`/off/{name}"`, `authority_mode = "auto_execute"`, `params.name = { type = "string" }`))
	id := r.Invoke("lamp_set", `{"name":"hall"}`).Action.ID
	r.Settled(id)
	undone := r.complete(undoAs(t, r.User, id))
	r.complete(undoAs(t, r.User, undone))
	r.wantEffects("/lamps/hall", "/off/hall", "/lamps/hall")

	token, err := r.Admin.IssueToken(access.Request{Name: "tablet", For: "operator", Capabilities: []string{"lamp_set"}})
	must(t, err)
	_, err = r.Connect(token, "").Session.Undo(t.Context(), id)
	wantError(t, err, kernel.CodeForbidden)
}

func TestWhatCannotBeUndoneSaysWhy(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "a")
	declined := r.request("hall")
	r.Decide(declined.DeclineBinding)
	read := r.Invoke("files_read", `{"path":"a.txt"}`).Action.ID
	r.Settled(read)
	switched := r.complete(r.Invoke("lamp_set", `{"name":"hall"}`))
	for id, cause := range map[string]string{declined.Action: "changed nothing", read: "changed nothing", switched: "no inverse"} {
		if reply := undoAs(t, r.User, id); reply.Unavailable == nil || reply.Review != nil {
			t.Fatal(reply.Text())
		} else {
			wantText(t, reply, cause)
		}
	}
	wantRefusal(t, undoAs(t, r.Connect(r.NewToken("bot", card.Agent), ""), switched), action.Unknown)
	wantUnavailable(t, r.Invoke("files_restore", `{}`), card.NeedsCapability)
}

func TestNoStepIsTakenBackTwice(t *testing.T) {
	r := gated(t)
	r.Configure(r.target.Lamp("require_lich", `inverse = "all_off"`, `[capability.all_off]`, `adapter = "http"`, `method = "POST"`,
		`url = "`+r.target.URL+`/off"`, `authority_mode = "require_lich"`))
	r.write("a.txt", "a")
	r.write("b.txt", "b")
	r.write("c.txt", "c")
	id := r.complete(r.Submit(calls("files_move", `{"from":"a.txt","to":"x"}`, "files_move", `{"from":"b.txt","to":"a.txt"}`,
		"files_move", `{"from":"x","to":"b.txt"}`, "files_delete", `{"path":"c.txt"}`, "lamp_set", `{"name":"hall"}`)))
	first, second := undoAs(t, r.User, id), undoAs(t, r.User, id)
	wantText(t, second, "already about to take back")
	r.Decide(second.Review.DeclineBinding)
	undone := r.complete(first)
	r.restart()
	wantText(t, undoAs(t, r.User, id), "undone already, by "+undone)

	redone := r.complete(undoAs(t, r.User, undone))
	r.wantFile("a.txt", "b")
	r.complete(undoAs(t, r.User, id)) // c.txt is kept by the redo now
	r.wantFile("a.txt", "a")
	r.wantFile("c.txt", "c")
	wantText(t, undoAs(t, r.User, redone), "undone already")
	r.wantEffects("/lamps/hall", "/off", "/lamps/hall", "/off")
}
