package stage

import (
	"errors"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Want fails the test unless the reply shows an action in this state, and has each of the texts.
func Want(t testing.TB, r apptest.Reply, state card.State, outcome card.Outcome, texts ...string) {
	t.Helper()
	if r.Action == nil || r.Action.State != state || r.Action.Outcome != outcome {
		t.Fatalf("want an action that is %s with the outcome %q, got:\n%s", state, outcome, r.Text())
	}
	for _, text := range texts {
		if !strings.Contains(r.Text(), text) {
			t.Fatalf("the reply lacks %q:\n%s", text, r.Text())
		}
	}
}

// WantRefusal fails the test unless the reply is this refusal.
func WantRefusal(t testing.TB, r apptest.Reply, code action.Code) {
	t.Helper()
	if r.Refusal == nil || r.Refusal.Code != string(code) || r.Executed {
		t.Fatalf("want the refusal %s, got:\n%s", code, r.Text())
	}
}

// CodeOf returns the code of a refusal, "" for no error, and the text of any other.
func CodeOf(err error) action.Code {
	if refusal, ok := errors.AsType[*action.Refusal](err); ok {
		return refusal.Code
	} else if err != nil {
		return action.Code(err.Error())
	}
	return ""
}

// WantNoEvidence fails the test unless the reply says that nothing ran for want of evidence.
func WantNoEvidence(t testing.TB, r apptest.Reply) {
	t.Helper()
	if r.Unavailable == nil || r.Unavailable.Requirement != card.NeedsEvidence || r.Refusal != nil || r.Executed {
		t.Fatalf("want a reply that evidence is unavailable, got:\n%s", r.Text())
	}
}
