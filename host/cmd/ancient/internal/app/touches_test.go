//go:build unix

package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

func TestTheFilesThatACommandTouchesArePinnedAndKept(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "site.conf")
	must(t, os.WriteFile(path, []byte("first"), 0o600))
	user := apptest.Start(t, fmt.Sprintf(`[capability.reset]
adapter = "command"
dir = %q
argv = ["sh", "-c", "printf reset > {name}.conf"]
touches = ["{name}.conf"]
authority_mode = "require_lich"
params.name = { type = "string" }`, dir)).Operator()
	want := func(reply apptest.Reply, state card.State, content string) apptest.Reply {
		t.Helper()
		if got, _ := os.ReadFile(path); reply.Action.State != state || string(got) != content {
			t.Fatalf("the file holds %q after:\n%s", got, reply.Text())
		}
		return reply
	}
	review := user.Invoke("reset", `{"name":"site"}`).Review
	must(t, os.WriteFile(path, []byte("edited"), 0o600))
	drifted := want(user.ApproveAndRun(review), card.AwaitingLich, "edited")
	want(user.ApproveAndRun(drifted.Review), card.Completed, "reset")
	undo, err := user.Session.Undo(t.Context(), review.Action)
	must(t, err)
	want(user.ApproveAndRun(apptest.Pick(undo).Review), card.Completed, "edited")
}
