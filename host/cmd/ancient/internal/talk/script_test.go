package talk_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

type script = testscript.TestScript

// TestTranscripts runs each of testdata's transcripts against a server of its
// own, which is configured by the transcript's ancient.toml if it has one.
func TestTranscripts(t *testing.T) {
	bin := filepath.Dir(apptest.Binary(t))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			config, _ := os.ReadFile(filepath.Join(env.WorkDir, "ancient.toml"))
			server := apptest.Serve(t, string(config))
			env.Values["server"] = server
			env.Setenv("ANCIENT_HOME", server.Home.Dir)
			env.Setenv("WORKSPACE", server.Home.Workspace())
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*script, bool, []string){
			"exits":   exits,
			"pending": pending,
			"capture": func(ts *script, _ bool, args []string) {
				ts.Setenv(args[0], regexp.MustCompile(args[1]).FindString(ts.ReadFile("stdout")))
			},
			"restart": func(ts *script, _ bool, _ []string) {
				serverOf(ts).Kill()
				serverOf(ts).Start()
			},
			"kill-server": func(ts *script, _ bool, _ []string) { serverOf(ts).Kill() },
		},
	})
}

func serverOf(ts *script) *apptest.Process { return ts.Value("server").(*apptest.Process) }

// exits STATUS COMMAND... runs a command that has to fail with that status.
func exits(ts *script, _ bool, args []string) {
	failure, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...))
	if !ok || strconv.Itoa(failure.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], failure)
	}
}

// pending waits for a review other than $REVIEW, and sets that and $ACTION.
func pending(ts *script, _ bool, _ []string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	host, err := client.Dial(ctx, client.Options{URL: serverOf(ts).URL, Token: serverOf(ts).Token})
	ts.Check(err)
	defer host.Close()
	for ; ; time.Sleep(20 * time.Millisecond) {
		inbox, err := host.Inbox(ctx, "")
		ts.Check(err)
		if r := card.Find[*card.Review](inbox.Cards); r != nil && r.ID != ts.Getenv("REVIEW") {
			ts.Setenv("REVIEW", r.ID)
			ts.Setenv("ACTION", r.Action)
			return
		}
	}
}

func TestApprovalsShowsEveryPage(t *testing.T) {
	const total = 120
	server := apptest.Serve(t, "[limits]\nrequests_per_second = 0\n")
	host, err := client.Dial(t.Context(), client.Options{URL: server.URL, Token: server.Token})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	for i := range total {
		params := `{"path":"` + strconv.Itoa(i) + `.txt","content":"x"}`
		if _, err := host.Invoke(t.Context(), client.Invocation{Capability: "files_write", Params: []byte(params)}); err != nil {
			t.Fatal(err)
		}
	}
	stdout, stderr, code := server.Run("approvals")
	if got := strings.Count(stdout, `ask "Approve Lich review`); got != total || code != 0 || strings.Contains(stdout, "More follow") {
		t.Errorf("%d of %d reviews shown, with status %d: %s\n%.300s", got, total, code, stderr, stdout)
	}
}
