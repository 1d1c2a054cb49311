package kernel_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// rig is a host with one lamp, and its operator.
type rig struct {
	*apptest.Host
	*apptest.User
	t      *testing.T
	target *apptest.Target
}

func newRig(t *testing.T, mode string, settings ...string) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, target: apptest.NewTarget(t)}
	r.Host = apptest.Start(t, r.target.Lamp(mode, settings...))
	r.User = r.Operator()
	return r
}

func gated(t *testing.T, settings ...string) *rig {
	t.Helper()
	return newRig(t, "require_lich", settings...)
}

func (r *rig) restart() {
	r.Restart()
	r.User = r.Operator()
}

func (r *rig) request(lamp string) *card.Review {
	r.t.Helper()
	reply := r.Invoke("lamp_set", `{"name":"`+lamp+`"}`)
	wantState(r.t, reply, card.AwaitingLich)
	return reply.Review
}

func (r *rig) wantEffects(want ...string) {
	r.t.Helper()
	if got := r.target.Effects(); !slices.Equal(got, want) {
		r.t.Fatalf("the target received %q, want %q", got, want)
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.Home.Workspace(), name) }

func (r *rig) write(name, content string) {
	r.t.Helper()
	must(r.t, os.WriteFile(r.path(name), []byte(content), 0o600))
}

// read returns a workspace file's content, or "absent".
func (r *rig) read(name string) string {
	content, err := os.ReadFile(r.path(name))
	if err != nil {
		return "absent"
	}
	return string(content)
}

func (r *rig) records() int64 { return r.Kernel.Stats().Records }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantState(t *testing.T, r apptest.Reply, state card.State) {
	t.Helper()
	if r.Action == nil || r.Action.State != state {
		t.Fatalf("want an action that is %s, got:\n%s", state, r.Text())
	}
}

func wantOutcome(t *testing.T, r apptest.Reply, state card.State, outcome card.Outcome) {
	t.Helper()
	if wantState(t, r, state); r.Action.Outcome != outcome {
		t.Fatalf("the outcome is %q, want %q:\n%s", r.Action.Outcome, outcome, r.Text())
	}
}

func wantRefusal(t *testing.T, r apptest.Reply, code action.Code) {
	t.Helper()
	if r.Refusal == nil || r.Refusal.Code != string(code) || r.Executed || r.Mutated {
		t.Fatalf("want the refusal %s, got:\n%s", code, r.Text())
	}
}

func wantUnavailable(t *testing.T, r apptest.Reply, requirement card.Requirement) {
	t.Helper()
	if r.Unavailable == nil || r.Unavailable.Requirement != requirement || r.Unavailable.Remediation == "" || r.Refusal != nil || r.Executed {
		t.Fatalf("want an unavailable %s with a remedy, got:\n%s", requirement, r.Text())
	}
}

func wantText(t *testing.T, r apptest.Reply, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Text(), part) {
			t.Fatalf("the reply lacks %q:\n%s", part, r.Text())
		}
	}
}

func wantError(t *testing.T, err error, code string) {
	t.Helper()
	if e, ok := errors.AsType[*kernel.Error](err); !ok || e.Code != code {
		t.Fatalf("got the error %v, want the code %s", err, code)
	}
}
