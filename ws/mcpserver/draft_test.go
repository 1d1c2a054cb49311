package mcpserver_test

import (
	"strings"
	"testing"
)

func TestDraftTakesOneReview(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("?wait=0s")
	if got := a.call("ancient_submit_draft", `{}`); !got.failed {
		t.Errorf("with no draft: %+v", got)
	}
	a.call("ancient_open_draft", `{"objective":"Say good night"}`)
	for _, call := range [][2]string{{"lamp", desk}, {"lamp", desk}, {"files_write", `{"path":"a.txt","content":"asleep"}`}} {
		if got := a.call(call[0], call[1]); got.failed || !strings.Contains(strings.ToLower(got.text), "nothing has run") {
			t.Fatalf("%s: %+v", call[0], got)
		}
	}
	if got := a.call("ancient_open_draft", `{"objective":"Another"}`); !got.failed || !strings.Contains(got.text, "Say good night") {
		t.Errorf("a second draft: %+v", got)
	}
	first := a.call("ancient_submit_draft", `{}`)
	r.Restart()
	review := r.review()
	if r.wantEffects(0); !first.pending() || review.Objective != "Say good night" || r.Kernel.Stats().Awaiting != 1 {
		t.Fatalf("%+v\n%s", first, review.Text)
	}
	r.say(review.ApproveCommand)
	if done := r.connect("").call("ancient_submit_draft", `{}`); done.failed || done.action != first.action || !strings.Contains(done.text, "effect 2") {
		t.Errorf("submitted again: %+v", done)
	}
}

func TestDiscardedDraftChangesNothing(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("?wait=0s")
	a.call("ancient_open_draft", `{"objective":"Ring"}`)
	a.call("bell", desk)
	if got := a.call("ancient_discard_draft", `{}`); got.failed {
		t.Errorf("%+v", got)
	}
	if r.wantEffects(0); !a.call("lamp", desk).pending() {
		t.Error("a call after the discard did not wait for its own review")
	}
}
