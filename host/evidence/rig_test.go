package evidence_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}

// world is a running host with some history, and the real binary to look after it.
type world struct {
	*apptest.Host
	t       *testing.T
	process *apptest.Process
	// The tokens of a live agent and of a revoked one.
	agent, revoked string
	// done has run under the key "once"; approved has not run; waiting is undecided.
	done, approved, waiting *card.Review
	// earlier is a backup from when done was approved, and revoked was live.
	earlier string
}

func write(name string) kernel.Invocation {
	return kernel.Invocation{Capability: "files_write", Params: json.RawMessage(`{"path":"` + name + `","content":"private-` + name + `"}`), Key: name}
}

func newWorld(t *testing.T) *world {
	h := apptest.NewHome(t, "")
	w := &world{t: t, process: apptest.NewProcess(t, h), Host: apptest.StartAt(t, h), earlier: filepath.Join(t.TempDir(), "earlier.zip")}
	w.agent, w.revoked = w.NewToken("agent", card.Agent), w.NewToken("gone", card.Agent)
	me := w.Operator()
	w.done = me.Submit(write("once")).Review
	me.Decide(w.done.ApproveBinding)
	w.sign()
	_, err := evidence.Backup(t.Context(), h, w.earlier)
	must(t, err)

	me.Execute(w.done.Action)
	me.Settled(w.done.Action)
	must(t, os.Remove(filepath.Join(h.Workspace(), "once")))
	_, err = w.Admin.RevokeToken("gone")
	must(t, err)
	w.approved, w.waiting = me.Submit(write("approved")).Review, me.Submit(write("waiting")).Review
	me.Decide(w.approved.ApproveBinding)
	me.Execute(w.waiting.Action) // a refusal
	w.sign()
	return w
}

func (w *world) sign() {
	log, _ := w.Admin.Evidence()
	must(w.t, log.Sign())
}

// run runs a command that must exit with status, and returns all that it printed.
func (w *world) run(status int, args ...string) string {
	w.t.Helper()
	stdout, stderr, got := w.process.Run(args...)
	if got != status {
		w.t.Fatalf("ancient %s exited with %d, not %d:\n%s%s", strings.Join(args, " "), got, status, stdout, stderr)
	}
	return stdout + stderr
}

func (w *world) live(token string) bool {
	session, err := w.Kernel.Connect(token, "", "test")
	if err == nil {
		session.Close()
	}
	return err == nil
}

// nothingRuns tries every way to use the approvals that were given.
func (w *world) nothingRuns() {
	w.t.Helper()
	me := w.Operator()
	for _, review := range []*card.Review{w.done, w.approved, w.waiting} {
		me.Decide(review.ApproveBinding)
		me.Ask(review.ApproveCommand)
		if reply := me.Execute(review.Action); reply.Executed || reply.Refusal == nil && reply.Unavailable == nil {
			w.t.Errorf("%s was not refused: %s", review.Action, reply.Text())
		}
	}
	if files, _ := os.ReadDir(w.Home.Workspace()); len(files) > 0 {
		w.t.Errorf("an action wrote %v", files)
	}
}

func (w *world) worksAgain() {
	w.t.Helper()
	me := w.Operator()
	if reply := me.ApproveAndRun(me.Submit(write("new")).Review); reply.Action.State != card.Completed || reply.Action.Warning != "" {
		w.t.Errorf("a new action did not complete: %s", reply.Text())
	}
}

// edit changes the store as another program would.
func edit(t testing.TB, h home.Home, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", h.Database()+"?_pragma=busy_timeout(60000)")
	must(t, err)
	_, err = db.Exec(statements)
	must(t, err)
	must(t, db.Close())
}

func verify(t testing.TB, h home.Home) evidence.Report {
	t.Helper()
	report, err := evidence.Verify(t.Context(), h, "")
	must(t, err)
	return report
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
