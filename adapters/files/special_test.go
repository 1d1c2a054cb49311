//go:build unix

package files_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/wasm/card"
)

func TestLinksAndPipes(t *testing.T) {
	content := tree{"workspace/real/a": "a", "outside/secret": "s"}
	w := newWorld(t, content)
	for link, target := range map[string]string{"out": "../outside", "leak": w.path("outside/secret"), "in": "real", "alias": "real/a"} {
		w.must(os.Symlink(target, w.path("workspace/"+link)))
	}
	w.must(unix.Mkfifo(w.path("workspace/pipe"), 0o600))

	for _, c := range [][3]string{
		{"read", "leak", "escapes"}, {"read", "out/secret", "escapes"}, {"list", "out", "escapes"},
		{"write", "leak", "symbolic link"}, {"write", "alias", "symbolic link"}, {"write", "out/new", "symbolic link"},
		{"delete", "out/secret", "symbolic link"}, {"delete", "in/a", "symbolic link"},
		{"read", "pipe", "pipe"}, {"write", "pipe", "pipe"}, {"delete", "pipe", "pipe"}, {"list", "pipe", "not a folder"},
		{"delete", "pipe/a", "not a folder"},
	} {
		_, err := w.do(c[0], "path", c[1])
		adaptertest.WantUnavailable(t, err, card.NeedsTarget, c[2])
	}
	if got := w.mustDo("read", "path", "in/a"); got != "a" {
		t.Errorf("read %q through a link inside the root", got)
	}
	w.mustDo("move", "from", "leak", "to", "moved")
	w.mustDo("delete", "path", "moved")
	w.mustDo("delete", "path", "out")
	if got, want := w.mustDo("list"), "alias  (link)\nin  (link)\npipe  (special)\nreal/"; got != want {
		t.Errorf("listed %q, want %q", got, want)
	}
	w.want(content)
}

func TestAFolderSwappedForALinkStopsTheStep(t *testing.T) {
	w := newWorld(t, tree{"workspace/box/a": "same", "workspace/other/a": "same"})
	call := w.plan("delete", "path", "box/a")
	w.must(os.RemoveAll(w.path("workspace/box")))
	w.must(os.Symlink("other", w.path("workspace/box")))
	_, err := w.handler("delete").Run(t.Context(), call)
	adaptertest.WantUnavailable(t, err, card.NeedsTarget, "symbolic link")
	w.want(tree{"workspace/other/a": "same"})
}

func TestWriteIsAtomicAndKeepsTheMode(t *testing.T) {
	versions := []string{strings.Repeat("a", 1<<18), strings.Repeat("b", 1<<17)}
	w := newWorld(t, tree{"workspace/a": versions[0]})
	w.must(os.Chmod(w.path("workspace/a"), 0o750))
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			if data, err := os.ReadFile(w.path("workspace/a")); err != nil || string(data) != versions[0] && string(data) != versions[1] {
				t.Errorf("a reader saw %d bytes, %v", len(data), err)
			}
			select {
			case <-stop:
				return
			default:
			}
		}
	}()
	for i := range 10 {
		w.mustDo("write", "path", "a", "content", versions[i%2])
	}
	close(stop)
	<-stopped
	if info, err := os.Stat(w.path("workspace/a")); err != nil || info.Mode() != 0o750 {
		t.Errorf("the file is now %v, %v", info, err)
	}
	w.want(tree{"workspace/a": versions[1]})
}

func TestMoveToAnotherDisk(t *testing.T) {
	other, err := os.MkdirTemp("/dev/shm", "ancient-test")
	if err != nil {
		t.Skip("this machine has no second file system at /dev/shm")
	}
	w := newWorld(t, tree{"workspace/a": "content"})
	t.Cleanup(func() { w.must(os.RemoveAll(other)) })
	w.open(files.Root{Name: "other", Dir: other})
	w.must(os.Chmod(w.path("workspace/a"), 0o640))
	before, err := os.Stat(w.path("workspace/a"))
	w.must(err)

	w.mustDo("move", "from", "a", "to", "other:")
	after, err := os.Stat(filepath.Join(other, "a"))
	w.must(err)
	if after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the copy is %v of %v", after.Mode(), after.ModTime())
	}
	if got := w.mustDo("list", "path", "other:") + w.mustDo("read", "path", "other:a"); got != "a  (7 B)content" {
		t.Errorf("the other disk holds %q", got)
	}
	w.want(tree{})
}
