package faults_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/home"
)

// onSmallDisk returns a server whose home is a small tmpfs. To need no privilege
// and leave no mount behind, it runs the test again in namespaces of its own; in
// the first run it then returns nil.
func onSmallDisk(t *testing.T) *server {
	const inside = "ANCIENT_TEST_NAMESPACE"
	t.Parallel()
	if os.Getenv(inside) == "" {
		again := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), inside+"=1")
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		if output, err := again.CombinedOutput(); again.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
			t.Skipf("this machine does not let a test mount a tmpfs: %v\n%s", err, output)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return nil
	}
	h := home.Home{Dir: t.TempDir()}
	if err := unix.Mount("tmpfs", h.Dir, "tmpfs", 0, "size=16m,mode=700"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { stage.Must(t, unix.Unmount(h.Dir, unix.MNT_DETACH)) })
	s := &server{t: t, target: apptest.NewTarget(t)}
	stage.Must(t, errors.Join(h.Prepare(), os.WriteFile(h.Config(), []byte(s.target.Lamp("require_lich")), 0o600)))
	s.Process = apptest.NewProcess(t, h)
	s.start()
	return s
}

func TestAFullDiskRunsNothingUntilThereIsRoom(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	ballast := filepath.Join(s.Home.Workspace(), "ballast")
	fill := func() {
		if err := os.WriteFile(ballast, make([]byte, 16<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
			t.Fatalf("the disk did not fill: %v", err)
		}
	}
	free := func() { stage.Must(t, os.Remove(ballast)) }
	s.wantOutage(fill, free)

	approved := s.approved()
	s.Stop()
	fill()
	s.wantNoStart("the disk seems to be full")
	free()
	s.start()
	s.wantToRun(approved)
	stage.WantIntact(t, s.Home)
}

func TestAStoreMadeReadOnlyWhileDownRunsNothing(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	pending, approved := s.request(), s.approved()
	s.Stop()
	// A mode would not stop root.
	path := s.Home.Database()
	stage.Must(t, unix.Mount(path, path, "", unix.MS_BIND, ""))
	stage.Must(t, unix.Mount("", path, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	s.start()
	s.wantNothingToRun(pending, approved)
	s.Stop()
	stage.Must(t, unix.Unmount(path, 0))

	stage.Must(t, unix.Mount("", s.Home.Dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
	s.wantNoStart("read-only file system")
	stage.Must(t, unix.Mount("", s.Home.Dir, "", unix.MS_REMOUNT, ""))
	s.start()
	s.wantToRun(approved)
	stage.WantIntact(t, s.Home)
}
