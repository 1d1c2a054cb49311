package faults_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/home"
)

// lacking skips a test that this machine cannot run, except in CI, where that is a failure.
func lacking(t *testing.T, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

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
			lacking(t, "this machine does not let a test mount a tmpfs: %v\n%s", err, output)
		} else if err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return nil
	}
	h := home.Home{Dir: t.TempDir()}
	if err := unix.Mount("tmpfs", h.Dir, "tmpfs", 0, "size=32m,mode=700"); err != nil {
		lacking(t, "this machine does not let a test mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { stage.Must(t, unix.Unmount(h.Dir, unix.MNT_DETACH)) })
	s := &server{t: t, target: apptest.NewTarget(t)}
	stage.Must(t, errors.Join(h.Prepare(), os.WriteFile(h.Config(), []byte(s.target.Lamp("require_lich")), 0o600)))
	s.Process = apptest.NewProcess(t, h)
	s.start()
	return s
}

func (s *server) ballast() string { return filepath.Join(s.Home.Workspace(), "ballast") }

func (s *server) fillDisk() {
	if err := os.WriteFile(s.ballast(), make([]byte, 32<<20), 0o600); !errors.Is(err, unix.ENOSPC) {
		s.t.Fatalf("the disk did not fill: %v", err)
	}
}

func (s *server) freeDisk() { stage.Must(s.t, os.Remove(s.ballast())) }

func (s *server) wantToSucceed(args ...string) {
	s.t.Helper()
	if stdout, stderr, status := s.Run(args...); status != 0 {
		s.t.Fatalf("%v exited with %d: %s%s", args, status, stdout, stderr)
	}
}

func TestAFullDiskRunsNothingUntilThereIsRoom(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	s.wantOutage(s.fillDisk, s.freeDisk)

	approved := s.approved()
	s.Stop()
	stage.Must(t, os.Remove(s.Home.Reserve()))
	s.fillDisk()
	s.wantNoStart("the disk seems to be full")
	s.wantToSucceed("evidence", "verify")
	s.freeDisk()
	s.start()
	s.wantToRun(approved)
	stage.WantIntact(t, s.Home)
}

func (s *server) wantMetric(line string) {
	s.t.Helper()
	contact, err := s.Home.Server()
	stage.Must(s.t, err)
	token, err := s.Home.Token()
	stage.Must(s.t, err)
	request, err := http.NewRequest(http.MethodGet, contact.URL+"/metrics", nil)
	stage.Must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := contact.Client().Do(request)
	stage.Must(s.t, err)
	metrics, err := io.ReadAll(response.Body)
	stage.Must(s.t, errors.Join(err, response.Body.Close()))
	if !bytes.Contains(metrics, []byte("\n"+line+"\n")) {
		s.t.Fatalf("the metrics lack %q", line)
	}
}

func TestAFullDiskCanBeServedPrunedAndRevokedOn(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	apptest.Eventually(t, "a warning of the small disk", func() bool {
		latest, _, _ := s.Run("evidence", "show")
		return strings.Contains(latest, "nothing runs once it is full")
	})
	for range 20 {
		s.wantToRun(s.approved())
	}
	s.wantToSucceed("token", "new", "first", "--role", "agent")
	s.wantToSucceed("token", "new", "second", "--role", "agent")
	approved := s.approved()
	s.fillDisk()
	stage.WantNoEvidence(t, s.run(approved))
	s.wantMetric("ancient_evidence_broken 1")
	for _, work := range []func(){
		func() { s.wantToSucceed("token", "revoke", "first") },
		func() { s.wantToSucceed("evidence", "prune", "--before", "now") },
		s.Stop,
		func() { s.wantToSucceed("token", "revoke", "second") },
		func() { s.wantToSucceed("evidence", "prune", "--before", "now") },
		func() { s.wantToSucceed("backup", filepath.Join(t.TempDir(), "backup.zip")) },
		s.start,
	} {
		s.fillDisk()
		work()
	}
	s.freeDisk()
	s.wantToRun(approved)
	s.wantMetric("ancient_evidence_broken 0")
	stage.WantIntact(t, s.Home)
}

func TestAHomeOnAReadOnlyDiskIsVerifiedAndBackedUp(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	withoutIndex := func() {
		s.Kill()
		stage.Must(t, os.Remove(s.Home.Database()+"-shm"))
	}
	for i, stop := range []func(){s.Stop, s.Kill, withoutIndex} {
		s.wantToRun(s.approved())
		stop()
		stage.Must(t, unix.Mount("", s.Home.Dir, "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		s.wantToSucceed("evidence", "verify")
		report, err := evidence.Backup(t.Context(), s.Home, filepath.Join(t.TempDir(), "backup.zip"))
		if stage.Must(t, err); report.Actions != int64(i+1) {
			t.Fatalf("the backup holds %d actions, not %d", report.Actions, i+1)
		}
		stage.Must(t, unix.Mount("", s.Home.Dir, "", unix.MS_REMOUNT, ""))
		s.start()
	}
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
