package files_test

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const accessACL = "system.posix_acl_access"

// otherDisk adds the root "other" on a second file system, and returns its folder.
func (w *world) otherDisk() string {
	other, err := os.MkdirTemp("/dev/shm", "ancient-test")
	w.must(err)
	w.Cleanup(func() { w.must(errors.Join(os.RemoveAll(other), os.RemoveAll(w.config.Trash.StoreIn("/dev/shm")))) })
	w.open(files.Root{Name: "other", Dir: other})
	return other
}

func (w *world) attribute(name, attribute string) string {
	value := make([]byte, 256)
	n, _ := unix.Getxattr(w.path(name), attribute, value)
	return string(value[:max(n, 0)])
}

// aclForOneUser is an ACL by which the owner and the user 1234 may read and write, and nobody else.
func aclForOneUser() []byte {
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, e := range [][3]uint32{{0x01, 6, ^uint32(0)}, {0x02, 6, 1234}, {0x04, 0, ^uint32(0)}, {0x10, 6, ^uint32(0)}, {0x20, 0, ^uint32(0)}} {
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, e[0]|e[1]<<16), e[2])
	}
	return acl
}

func TestAWriteGivesNobodyMoreAccess(t *testing.T) {
	w := newWorld(t, tree{"workspace/shared": "old", "workspace/plain": "old"})
	acl := aclForOneUser()
	w.must(unix.Setxattr(w.path("workspace/shared"), accessACL, acl, 0))
	w.must(unix.Setxattr(w.path("workspace/shared"), "user.tag", []byte("red"), 0))
	w.must(unix.Setxattr(w.path("workspace"), "system.posix_acl_default", acl, 0))
	for name, want := range map[string]string{"shared": string(acl) + "red", "plain": ""} {
		w.mustDo("write", "path", name, "content", "new")
		if got := w.attribute("workspace/"+name, accessACL) + w.attribute("workspace/"+name, "user.tag"); got != want {
			t.Errorf("%s has the attributes %q, want %q", name, got, want)
		}
	}
}

func TestAFolderMovesBetweenDisksAndBack(t *testing.T) {
	w := newWorld(t, tree{"workspace/box/a": "a", "workspace/box/in/large": strings.Repeat("x", 2<<20)})
	other := w.otherDisk()
	w.must(errors.Join(os.Symlink("a", w.path("workspace/box/link")), os.Mkdir(w.path("workspace/box/empty"), 0o750),
		unix.Setxattr(w.path("workspace/box/a"), accessACL, aclForOneUser(), 0)))
	start, p := w.snapshot(other), w.newPlan()
	w.must(p.add("move", args{"from": "box", "to": "other:new/"}))
	w.must(p.add("copy", args{"from": "other:new/box/in/large", "to": "copy"}))
	w.must(p.add("delete", args{"path": "other:new/box/in", "recursive": true}))
	w.must(p.run())
	if got := w.mustDo("list") + "\n" + w.mustDo("list", "path", "other:new/box"); got != "copy  (2.0 MiB)\na  (1 B)\nempty/\nlink  (link)" {
		t.Errorf("listed %q", got)
	}
	p.undo()
	w.wantSame(start, other)
	if w.attribute("workspace/box/a", accessACL) == "" {
		t.Error("the ACL was lost")
	}
}

func TestWhatIsKeptOnAnotherDiskIsOutOfReach(t *testing.T) {
	for name, shared := range map[string][]string{"beside the root": nil, "in the home": {"/dev/shm"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.config.Shared = shared
			diary := filepath.Join(w.otherDisk(), "diary")
			w.must(os.WriteFile(diary, []byte("private"), 0o600))
			start, done := w.snapshot(filepath.Dir(diary)), w.act("delete", args{"path": "other:diary"})
			items, err := w.config.Trash.Items()
			w.must(err)
			if kept := w.config.Trash.Location(items[0]); strings.HasPrefix(kept, filepath.Dir(diary)) || (items[0].Store == "") != (shared != nil) {
				t.Errorf("it is kept at %s", kept)
			}
			done.undo()
			w.wantSame(start, filepath.Dir(diary))
		})
	}
}

func TestAStoreInsideARootCannotBeUsed(t *testing.T) {
	w := newWorld(t, tree{"workspace/.ancient-trash-01234567/act_1/0": "private", "workspace/a": ""})
	w.must(os.Symlink(".ancient-trash-01234567/act_1", w.path("workspace/link")))
	for _, c := range [][2]string{
		{"read", ".ancient-trash-01234567/act_1/0"}, {"read", "link/0"}, {"list", "link"}, {"search", "link"},
		{"list", ".Ancient-Trash-01234567"}, {"delete", ".ancient-trash-01234567/act_1/0"}, {"copy", ".ancient-trash-01234567"},
	} {
		_, err := w.do(c[0], "path", c[1], "from", c[1], "to", "b", "query", "private")
		adaptertest.WantUnavailable(t, err, card.NeedsTarget, "trash")
	}
	if got := w.mustDo("list") + w.mustDo("search", "query", "private"); strings.Contains(got, "ancient") {
		t.Errorf("it shows in %q", got)
	}
	adaptertest.WantError(t, w.newPlan().add("copy", args{"from": ".*", "to": "b"}), "no file")
}

func TestAMoveBetweenDisksLeavesAnotherHomesStore(t *testing.T) {
	w := newWorld(t, tree{"workspace/box/.ancient-trash-01234567/act_1/0": "kept"})
	other := w.otherDisk()
	start := w.snapshot(other)
	_, err := w.do("move", "from", "box", "to", "other:new/")
	adaptertest.WantUnavailable(t, err, card.NeedsTarget, "trash")
	w.wantSame(start, other)
}

func TestANameThatIsNotUTF8(t *testing.T) {
	w := newWorld(t, tree{"workspace/caf\xe9.txt": "a", "workspace/100% \xff.log": "b"})
	start := w.snapshot()
	if got := w.mustDo("read", "path", card.VisibleLine("caf\xe9.txt")); got != "a" {
		t.Errorf("read %q", got)
	}
	done := w.act("move", args{"from": "*", "to": "notes:"})
	w.want(tree{"notes/caf\xe9.txt": "a", "notes/100% \xff.log": "b"})
	done.undo()
	w.wantSame(start)
}

func TestALargeFileIsNotRead(t *testing.T) {
	w := newWorld(t, tree{"workspace/film": ""})
	w.must(os.Truncate(w.path("workspace/film"), 1<<40)) // hashing it would outlast the test
	p := w.newPlan()
	w.must(p.add("move", args{"from": "film", "to": "films/"}))
	w.must(p.add("delete", args{"path": "films", "recursive": true}))
	w.must(p.run())
	p.undo()

	call := w.plan("delete", "path", "film")
	info, err := os.Stat(w.path("workspace/film"))
	w.must(err)
	film, err := os.OpenFile(w.path("workspace/film"), os.O_WRONLY, 0)
	w.must(err)
	_, err = film.WriteString("x")
	w.must(errors.Join(err, film.Close(), os.Chtimes(film.Name(), info.ModTime(), info.ModTime())))
	if _, err := w.handler("delete").Run(t.Context(), call); !errors.Is(err, adapter.ErrDrift) {
		t.Errorf("after an edit, got %v", err)
	}
}

func TestAToolsWriteOnAnotherDiskIsUndone(t *testing.T) {
	w := newWorld(t, nil)
	other := w.otherDisk()
	file := filepath.Join(other, "a")
	w.must(os.WriteFile(file, []byte("old"), 0o640))
	start, step := w.snapshot(other), adapter.Step{}
	w.must(w.files.Pin(t.Context(), adapter.Call{}, &step, []files.Touch{{Path: file}}))
	done, err := w.runTool(step, func() { w.must(os.WriteFile(file, []byte("new"), 0o640)) })
	w.must(err)
	left, undone := w.snapshot(other), done.undo()
	w.wantSame(start, other)
	undone.undo()
	w.wantSame(left, other)
}
