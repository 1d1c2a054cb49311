package trashcmd_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

var reviewID, actionID = regexp.MustCompile(`lich_[0-9a-f]+`), regexp.MustCompile(`act_[0-9a-f]+`)

func want(t *testing.T, p *apptest.Process, words string, args ...string) string {
	t.Helper()
	out, problem, _ := p.Run(args...)
	if !strings.Contains(out+problem, words) {
		t.Fatalf("%v printed %s%s, want %q in it", args, out, problem, words)
	}
	return out
}

// approved requests an action, approves it and returns its id.
func approved(t *testing.T, p *apptest.Process, args ...string) string {
	t.Helper()
	review := want(t, p, "lich_", append([]string{"do", "--no-wait"}, args...)...)
	want(t, p, "pproved", "ask", "Approve Lich review "+reviewID.FindString(review))
	return actionID.FindString(review)
}

func TestListAndEmpty(t *testing.T) {
	p := apptest.Serve(t, "")
	want(t, p, "The trash is empty", "trash")
	actions := map[string]string{}
	for _, name := range []string{"tax.txt", "diary.txt"} {
		if err := os.WriteFile(filepath.Join(p.Home.Workspace(), name), []byte("1234"), 0o600); err != nil {
			t.Fatal(err)
		}
		actions[name] = approved(t, p, "files_delete", "path="+name)
		want(t, p, "Deleted "+name, "run", actions[name])
	}
	want(t, p, "2 items (8 B)", "trash")
	want(t, p, "nothing is kept for", "trash", "empty", "act_0")
	want(t, p, "Deleted 1 item (4 B) for good", "trash", "empty", actions["diary.txt"])
	want(t, p, "no longer kept", "ask", "undo "+actions["diary.txt"])
	if listed := want(t, p, "tax.txt", "trash", "list"); strings.Contains(listed, "diary") {
		t.Errorf("the trash still lists it:\n%s", listed)
	}
	p.Stop()
	want(t, p, "Deleted 1 item", "trash", "empty")
	want(t, p, "The trash is empty", "trash")
}

func TestAKillDuringAMoveBetweenDisksLeavesNoTemporaryFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /dev/shm for a second file system")
	}
	other, err := os.MkdirTemp("/dev/shm", "ancient-test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(other) })
	p := apptest.Serve(t, "[files.roots]\nother = '"+other+"'\n")
	film := filepath.Join(other, "film") // sparse, so that it takes no memory
	if err := errors.Join(os.WriteFile(film, nil, 0o600), os.Truncate(film, 2<<30)); err != nil {
		t.Fatal(err)
	}
	run := p.Command("run", approved(t, p, "files_move", "from=other:film", "to=film"))
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	hasFiles := func() bool {
		entries, _ := os.ReadDir(p.Home.Workspace())
		return len(entries) > 0
	}
	apptest.Eventually(t, "the copy begins", hasFiles)
	p.Kill()
	_, _ = run.Process.Kill(), run.Wait()

	p.Start()
	apptest.Eventually(t, "the partial copy is removed", func() bool { return !hasFiles() })
	if info, err := os.Stat(film); err != nil || info.Size() != 2<<30 {
		t.Errorf("the original is %v, %v", info, err)
	}
}
