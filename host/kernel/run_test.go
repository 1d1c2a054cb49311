package kernel_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAutoAuthorizedWorkRunsAtOnceWithEvidence(t *testing.T) {
	r := newRig(t, "auto_execute")
	before := r.records()
	reply := r.Invoke("lamp_set", `{"name":"hall"}`)
	if reply.Review != nil || !reply.Executed || !reply.Mutated {
		t.Fatal(reply.Text())
	}
	wantState(t, r.Settled(reply.Action.ID), card.Completed)
	if r.wantEffects("/lamps/hall"); r.records() != before+2 {
		t.Fatalf("got %d records, want the dispatch and the end", r.records()-before)
	}
	r.write("a.txt", "hello")
	read := r.Ask("read a.txt")
	if result := r.Settled(read.Action.ID).Action.Result; !read.Executed || read.Mutated || result != "hello" {
		t.Fatal(read.Text())
	}
}

func TestACheckSeparatesObservedFromReported(t *testing.T) {
	r := gated(t)
	check := func(expect string) card.Outcome {
		r.Configure(r.target.Lamp("require_lich", `check = { url = "`+r.target.URL+`", expect = "`+expect+`" }`))
		return r.ApproveAndRun(r.request("hall")).Action.Outcome
	}
	if seen, unseen := check("/lamps/{name}"), check("never"); seen != card.OutcomeObserved || unseen != card.OutcomeError {
		t.Fatalf("the outcomes are %s and %s", seen, unseen)
	}
}

func TestS9TheReviewedArgumentsAreTheOnesThatRun(t *testing.T) {
	r := gated(t)
	bright := func(level string) string {
		return strings.Replace(r.target.Lamp("require_lich", `params.level = { type = "integer", default = `+level+` }`), "{name}\"", "{name}/{level}\"", 1)
	}
	r.Configure(bright("1"))
	first := r.request("hall")
	r.Configure(bright("9")) // planning again would now choose 9

	fresh := r.ApproveAndRun(first)
	wantState(t, fresh, card.AwaitingLich)
	r.wantEffects()
	wantState(t, r.ApproveAndRun(fresh.Review), card.Completed)
	r.wantEffects("/lamps/hall/1")
}

func TestDriftShowsTheDifferenceAndSpendsTheApproval(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "one")
	first := r.Invoke("files_write", `{"path":"a.txt","content":"new"}`).Review
	r.write("a.txt", "two")
	fresh := r.ApproveAndRun(first)
	wantText(t, fresh, "Changed: file a.txt", "-two")
	if r.read("a.txt") != "two" || fresh.Review.PlanHash == first.PlanHash {
		t.Fatal(fresh.Text())
	}
	wantOutcome(t, r.ApproveAndRun(fresh.Review), card.Completed, card.OutcomeObserved)
	if r.read("a.txt") != "new" {
		t.Fatal("the file was not written")
	}
}

func TestTheRecheckFailsClosed(t *testing.T) {
	t.Run("a changed definition is drift, even to auto_execute", func(t *testing.T) {
		r := gated(t)
		review := r.request("hall")
		r.Configure(strings.Replace(r.target.Lamp("auto_execute"), "/lamps/", "/ovens/", 1))
		wantRefusal(t, r.Execute(review.Action), action.NotApproved)
		wantText(t, r.ApproveAndRun(review), "Changed:", "/ovens/")
		r.wantEffects()
	})
	t.Run("a removed capability", func(t *testing.T) {
		r := gated(t)
		review := r.request("hall")
		r.Configure("")
		ended := r.ApproveAndRun(review)
		wantState(t, ended, card.StateUnavailable)
		wantUnavailable(t, ended, card.NeedsCapability)
	})
	t.Run("a provider that is down", func(t *testing.T) {
		r := gated(t)
		review := r.request("hall")
		r.target.Close()
		wantUnavailable(t, r.ApproveAndRun(review), card.NeedsProvider)
	})
	t.Run("a target that is gone", func(t *testing.T) {
		r := gated(t)
		r.write("a.txt", "one")
		review := r.Ask("delete a.txt").Review
		must(t, os.Remove(r.path("a.txt")))
		wantUnavailable(t, r.ApproveAndRun(review), card.NeedsTarget)
	})
}

func TestWhatIsLackingIsNamedAndChangesNothing(t *testing.T) {
	r := gated(t, `[capability.keyed]`, `adapter = "http"`, `url = "http://127.0.0.1:1/"`, `authority_mode = "auto_execute"`,
		`headers = { Authorization = "{secret.absent}" }`, `[secrets]`, `absent = { file = "absent" }`)
	before := r.records()
	wantUnavailable(t, r.Invoke("nothing", `{}`), card.NeedsCapability)
	wantUnavailable(t, r.Invoke("keeper_task_management", `{}`), card.NeedsAdapter)
	wantUnavailable(t, r.Invoke("keyed", `{}`), card.NeedsProvider)
	wantUnavailable(t, r.Invoke("files_delete", `{"path":"absent.txt"}`), card.NeedsTarget)
	for params, cause := range map[string]string{`{}`: `"name"`, `{"name":5}`: "text", `{"name":"a","nmae":"b"}`: `"nmae"`, `[1]`: "object"} {
		reply := r.Invoke("lamp_set", params)
		wantUnavailable(t, reply, card.NeedsParameter)
		wantText(t, reply, cause)
	}
	for _, text := range []string{"Execute the coordination proposal", "deploy the new build to production"} {
		preview := r.Ask(text)
		if wantUnavailable(t, preview, card.NeedsCapability); !preview.Has(card.KindPreview) || preview.Action != nil {
			t.Fatal(preview.Text())
		}
	}
	if r.records() != before {
		t.Fatal("something was stored")
	}
}

func TestCancel(t *testing.T) {
	r := gated(t)
	pending, running := r.request("hall"), r.request("porch")
	wantOutcome(t, r.Cancel(pending.Action), card.Declined, card.OutcomeCancelled)
	wantRefusal(t, r.Decide(pending.ApproveBinding), action.Stale)

	r.target.AfterEffect(func(request *http.Request) { <-request.Context().Done() })
	r.Decide(running.ApproveBinding)
	r.Execute(running.Action)
	apptest.Eventually(t, "the effect", func() bool { return len(r.target.Effects()) == 1 })
	r.Cancel(running.Action)
	ended := r.Settled(running.Action)
	wantOutcome(t, ended, card.Failed, card.OutcomeCancelled)
	wantText(t, ended, "may have taken effect")
}

func TestAKeyReturnsTheSameAction(t *testing.T) {
	r := newRig(t, "auto_execute")
	invocation := kernel.Invocation{Capability: "lamp_set", Params: json.RawMessage(`{"name":"hall"}`), Key: "k"}
	first := r.Settled(r.Submit(invocation).Action.ID)
	r.restart()
	invocation.Params = json.RawMessage(`{ "name": "hall" }`)
	if again := r.Submit(invocation); again.Action.ID != first.Action.ID || again.Executed {
		t.Fatal(again.Text())
	}
	r.wantEffects("/lamps/hall")

	invocation.Params = json.RawMessage(`{"name":"porch"}`)
	_, err := r.Session.Invoke(t.Context(), invocation)
	wantError(t, err, kernel.CodeConflict)
	wantState(t, r.Settled(r.Connect(r.NewToken("bot", card.Agent), "").Submit(invocation).Action.ID), card.Completed)
}

func TestSecretsReachNoCardAndNoEvidence(t *testing.T) {
	const secret = "s3cr3t-value"
	r := gated(t)
	must(t, os.WriteFile(filepath.Join(r.Home.Dir, "key"), []byte(secret+"\r\n"), 0o600))
	r.Configure("[secrets]\nkey = { file = \"key\" }")
	r.write("a.txt", "token="+secret)
	for _, reply := range []apptest.Reply{
		r.Settled(r.Invoke("files_read", `{"path":"a.txt"}`).Action.ID),
		r.Invoke("files_write", `{"path":"a.txt","content":"gone"}`),
		r.Ask("write " + secret + " to b.txt"),
		r.Submit(kernel.Invocation{Capability: "files_list", Objective: "with " + secret}),
	} {
		if strings.Contains(string(reply.AppendWire(nil)), secret) {
			t.Fatalf("a reply holds the secret:\n%s", reply.Text())
		}
	}
	r.Stop()
	stored, err := os.ReadFile(r.Home.Database())
	if must(t, err); strings.Contains(string(stored), secret) {
		t.Fatal("the store holds the secret")
	}
}
