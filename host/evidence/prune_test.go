package evidence_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestPruneKeepsWhatIsNeededAndStillAnswers(t *testing.T) {
	w := newWorld(t)
	me := w.Operator()
	revision := me.Status(w.done.Action).Action.Revision
	contains(t, w.run(0, "evidence", "prune", "--before", "90d"), "of 0 records")
	w.run(0, "evidence", "prune", "--before", "now", "--dry-run")
	if report := verify(t, w.Home); report.Pruned != 0 {
		t.Fatalf("a dry run pruned %d records", report.Pruned)
	}
	w.run(0, "evidence", "prune", "--before", "NOW")
	w.run(0, "evidence", "verify")

	check := func() {
		me := w.Operator()
		if a := me.Status(w.done.Action).Action; a.State != card.Completed || a.Outcome != card.OutcomeObserved || a.Revision != revision || a.Warning != "" {
			t.Errorf("the pruned action is %+v", a)
		}
		for _, reply := range []*card.Refusal{
			me.Decide(w.done.ApproveBinding).Refusal, me.Ask(w.done.ApproveCommand).Refusal,
			me.Execute(w.done.Action).Refusal, me.Cancel(w.done.Action).Refusal,
		} {
			if reply == nil {
				t.Error("a pruned action's approval was not refused")
			}
		}
		_, err := me.Session.Invoke(t.Context(), write("once"))
		if conflict, ok := errors.AsType[*kernel.Error](err); !ok || conflict.Code != kernel.CodeConflict {
			t.Errorf("a pruned action's key gave %v", err)
		}
		timeline, err := me.Session.Timeline(t.Context(), "")
		must(t, err)
		contains(t, timeline.Cards[0].Head().Text, "(pruned)")
		feed, _ := me.Session.Subscribe(0, func() {})
		seen := map[string]bool{}
		for _, event := range feed.Next(nil) {
			if a, ok := event.Card.(*card.Action); ok {
				seen[a.ID] = true
			}
		}
		if len(seen) != 2 || !seen[w.approved.Action] || !seen[w.waiting.Action] || !w.live(w.agent) || w.live(w.revoked) {
			t.Errorf("resumed %v; agent live %v, revoked live %v", seen, w.live(w.agent), w.live(w.revoked))
		}
	}
	check()
	w.Restart()
	check()
	me = w.Operator()
	if me.Execute(w.approved.Action); me.Settled(w.approved.Action).Action.State != card.Completed {
		t.Error("the open action did not run")
	}
	w.Stop()
	contains(t, w.run(0, "evidence", "show", w.done.Action), "(pruned)")

	// These records are older than the prune, which did not remove them.
	edit(t, w.Home, "UPDATE log SET payload = NULL, salt = NULL WHERE subject = '"+w.approved.Action+"'")
	contains(t, w.run(1, "evidence", "verify"), "was removed")
}

func TestPrunedBytesLeaveTheFiles(t *testing.T) {
	w := newWorld(t)
	w.Stop()
	w.process.Start()
	for _, serving := range []bool{true, false} {
		review, secret := w.approved, "private-approved"
		if serving {
			w.run(0, "run", review.Action)
		} else {
			review, secret = w.waiting, "private-waiting"
			w.run(0, "cancel", review.Action)
			w.process.Stop()
		}
		holds := func() bool {
			wal, _ := os.ReadFile(w.Home.Database() + "-wal") // there is none after a shutdown
			return bytes.Contains(append(read(t, w.Home.Database()), wal...), []byte(secret))
		}
		if !holds() {
			t.Fatalf("%s was never stored", secret)
		}
		if w.run(0, "evidence", "prune", "--before", "now"); holds() {
			t.Errorf("%s is still in the files", secret)
		}
		export := filepath.Join(t.TempDir(), "export.zip")
		w.run(0, "evidence", "export", review.Action, "-o", export)
		contains(t, w.run(0, "evidence", "verify", export, "--key", w.Home.PublicKey()), "Pruned before the export")
	}
}
