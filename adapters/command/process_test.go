//go:build unix

package command_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/command"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fifo returns a named pipe, by which a test and a process wait for each other.
func fifo(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, unix.Mkfifo(path, 0o600))
	return path
}

func TestAServiceThatACommandStartsGoesOnWriting(t *testing.T) {
	proceed, report := fifo(t), fifo(t)
	service := `exec 4> "$2"; read x < "$1"; seq 100000 && echo alive >&4`
	said := make(chan []byte)
	go func() { text, _ := os.ReadFile(report); said <- text }()
	_, err := run(t, argv("sh", "-c", `nohup sh -c "$0" sh "$1" "$2" &`, service, proceed, report), "")
	must(t, err)
	must(t, os.WriteFile(proceed, []byte("\n"), 0o600))
	if text := <-said; string(text) != "alive\n" {
		t.Fatalf("the service died, having said %q", text)
	}
}

func TestTheTimeLimitOutlivesTheHost(t *testing.T) {
	if pipe := os.Getenv("HOST_FOR_PIPE"); pipe != "" {
		s := argv("sh", "-c", `sleep 0.5; exec sleep 600 > "$0"`, pipe)
		s.Timeout.Duration = 3 * time.Second
		_, _ = run(t, s, "")
		return
	}
	pipe := fifo(t)
	host := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	host.Env = append(os.Environ(), "HOST_FOR_PIPE="+pipe)
	must(t, host.Start())
	held, err := os.Open(pipe) // returns once the command has the other end
	must(t, err)
	defer func() { _ = held.Close() }()
	must(t, host.Process.Kill())
	_ = host.Wait()
	gone := make(chan error)
	go func() { _, err := io.ReadAll(held); gone <- err }()
	select {
	case err := <-gone:
		must(t, err)
	case <-time.After(time.Minute):
		t.Fatal("the command lives on")
	}
}

func TestAFailureQuotesTheEndOfALongOutput(t *testing.T) {
	got, err := run(t, argv("sh", "-c", "echo starting; seq 200000; echo no space left >&2; exit 1"), "")
	adaptertest.WantError(t, err, "200000 no space left")
	if !strings.HasPrefix(got, "starting\n") || !strings.HasSuffix(got, "no space left\n") || len(got) > 300<<10 {
		t.Errorf("%d bytes were kept, ending %q", len(got), got[max(0, len(got)-40):])
	}
}

func TestGoodExitCodes(t *testing.T) {
	s := command.Settings{Argv: []string{"sh", "-c", "echo stopped; exit {v}"}, ExitCodes: []int{0, 3}}
	if got, err := run(t, s, "3"); got != "stopped\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := run(t, s, "4")
	adaptertest.WantError(t, err, "exit status 4")
}

func TestAPreviewIsShownAndPinned(t *testing.T) {
	s := command.Settings{Argv: []string{"true"}, Dir: t.TempDir(), Preview: &command.Settings{Argv: []string{"ls", "{v}"}}}
	handler := capability(t, s, nil).Handler
	before := adaptertest.Plan(t, handler, `{}`).Step
	must(t, os.WriteFile(filepath.Join(s.Dir, "new.txt"), nil, 0o600))
	after := adaptertest.Plan(t, handler, `{}`).Step
	if subject := "the preview's output"; after.Preview != "new.txt\n" || after.Unpinned || after.Fact(subject) == before.Fact(subject) {
		t.Errorf("the steps are %+v and %+v", before, after)
	}
	_, err := handler.Plan(t.Context(), adapter.Request{Params: []byte(`{"v":"/etc"}`)})
	adaptertest.WantUnavailable(t, err, card.NeedsParameter, "no review")
	_, err = handler.Plan(t.Context(), adapter.Request{Params: []byte(`{"v":"absent"}`)})
	if adaptertest.WantUnavailable(t, err, card.NeedsTarget, "the preview failed"); strings.Contains(err.Error(), "absent") {
		t.Errorf("the requester is shown the preview's output: %v", err)
	}
	if !adaptertest.Plan(t, capability(t, argv("true"), nil).Handler, `{}`).Step.Unpinned {
		t.Error("a command without a preview claims to pin something")
	}
}
