package kernel_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// drafter is an agent with an open draft.
type drafter struct {
	*apptest.User
	rig   *rig
	token string
}

func (r *rig) drafter() *drafter {
	d := &drafter{rig: r, token: r.NewToken("bot", card.Agent)}
	d.reconnect()
	_, err := d.Session.OpenDraft(r.t.Context(), "Tidy up")
	must(r.t, err)
	return d
}

func (d *drafter) reconnect() { d.User = d.rig.Connect(d.token, "") }

func (d *drafter) send(request func(context.Context) (*card.Reply, error)) apptest.Reply {
	d.rig.t.Helper()
	reply, err := request(d.rig.t.Context())
	must(d.rig.t, err)
	return apptest.Pick(reply)
}

func (d *drafter) add(capability, params string) {
	d.rig.t.Helper()
	reply := d.Invoke(capability, params)
	if wantText(d.rig.t, reply, "Nothing has run"); !reply.Has(card.KindDraft) || reply.Action != nil || reply.Executed {
		d.rig.t.Fatal(reply.Text())
	}
}

func (d *drafter) look(capability, params string) apptest.Reply {
	d.rig.t.Helper()
	reply := d.Invoke(capability, params)
	if reply.Action == nil {
		return reply
	}
	return d.Settled(reply.Action.ID)
}

func TestAJobOfTwentyCallsTakesOneApprovalAndOneUndo(t *testing.T) {
	r := gated(t)
	for i := range 8 {
		r.write(fmt.Sprintf("note%d.txt", i), fmt.Sprint("note ", i))
	}
	start := apptest.Tree(t, r.Home.Workspace())
	d := r.drafter()
	for i := range 6 {
		d.add("files_move", fmt.Sprintf(`{"from":"note%d.txt","to":"archive/%d/"}`, i, i%2))
		d.add("files_edit", fmt.Sprintf(`{"path":"archive/%d/note%d.txt","old":"note","new":"memo"}`, i%2, i))
	}
	d.add("files_delete", `{"path":"note6.txt"}`)
	d.add("files_copy", `{"from":"note7.txt","to":"backup/note7.txt"}`)
	d.add("files_write", `{"path":"note7.txt","content":"see the archive"}`)
	d.add("files_write", `{"path":"index.md","content":"# Index"}`)
	d.add("lamp_set", `{"name":"commit"}`)
	wantText(t, d.look("files_read", `{"path":"archive/1/note3.txt"}`), "memo 3")
	wantText(t, d.look("files_list", `{"path":"archive/0"}`), "note4.txt")
	wantUnavailable(t, d.look("files_read", `{"path":"note6.txt"}`), card.NeedsTarget)
	apptest.WantTree(t, r.Home.Workspace(), start)
	r.wantEffects()

	submitted := d.send(d.Session.SubmitDraft)
	if submitted.Review.Objective != "Tidy up" || submitted.Review.ApproveBinding != "" || r.Kernel.Stats().Awaiting != 1 {
		t.Fatal(submitted.Text())
	}
	id := r.complete(submitted)
	r.wantFile("archive/1/note3.txt", "memo 3")
	r.wantEffects("/lamps/commit")

	r.complete(undoAs(t, r.User, id))
	apptest.WantTree(t, r.Home.Workspace(), start)
}

func TestADraftOutlivesARestartAndBelongsToOneToken(t *testing.T) {
	r := gated(t)
	d := r.drafter()
	keyed := kernel.Invocation{Capability: "files_write", Params: []byte(`{"path":"a.txt","content":"drafted"}`), Key: "once"}
	d.Submit(keyed)
	r.restart()
	d.reconnect()
	d.Submit(keyed)
	wantUnavailable(t, d.Submit(calls("lamp_set", `{"name":"hall"}`, "files_delete", `{"path":"absent"}`)), card.NeedsTarget)
	wantText(t, d.send(d.Session.DraftStatus), "has 1 step.", "Tidy up")
	wantText(t, d.look("files_read", `{"path":"a.txt"}`), "drafted")

	wantUnavailable(t, r.Invoke("files_read", `{"path":"a.txt"}`), card.NeedsTarget)
	_, err := r.Session.SubmitDraft(t.Context())
	wantError(t, err, kernel.CodeConflict)
	_, err = d.Session.OpenDraft(t.Context(), "Another")
	wantError(t, err, kernel.CodeConflict)

	review := r.Status(d.send(d.Session.SubmitDraft).Action.ID).Review
	wantState(t, r.Decide(review.DeclineBinding), card.Declined)
	r.wantFile("a.txt", "absent")
	wantState(t, d.Invoke("lamp_set", `{"name":"hall"}`), card.AwaitingLich)
}

func TestADraftOfAutomaticChangesIsStillReviewed(t *testing.T) {
	r := newRig(t, "auto_execute")
	d := r.drafter()
	wantUnavailable(t, d.send(d.Session.SubmitDraft), card.NeedsInvariant)
	d.add("lamp_set", `{"name":"hall"}`)
	wantState(t, d.send(d.Session.SubmitDraft), card.AwaitingLich)
	r.wantEffects()
}

func TestWhatChangesUnderADraftIsShownInItsReview(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "first")
	r.write("b.txt", "b")
	d := r.drafter()
	d.add("files_write", `{"path":"a.txt","content":"the agent's"}`)
	d.add("files_delete", `{"path":"b.txt"}`)
	r.write("a.txt", "the owner's")
	must(t, os.Rename(r.path("b.txt"), r.path("away")))
	wantText(t, d.send(d.Session.SubmitDraft), "b.txt", "still open")

	must(t, os.Rename(r.path("away"), r.path("b.txt")))
	wantText(t, r.Status(d.send(d.Session.SubmitDraft).Action.ID), "Things changed", "-the owner's")
}

func TestADraftEndsWhenItIsDiscardedOrExpires(t *testing.T) {
	r := newRig(t, "auto_execute")
	d := r.drafter()
	d.add("lamp_set", `{"name":"hall"}`)
	wantText(t, d.send(d.Session.DiscardDraft), "discarded")
	_, err := d.Session.OpenDraft(t.Context(), "")
	must(t, err)
	r.Advance(24 * time.Hour)
	_, err = d.Session.Invoke(t.Context(), calls("lamp_set", `{"name":"hall"}`))
	wantError(t, err, kernel.CodeConflict)
	r.wantEffects()
}
