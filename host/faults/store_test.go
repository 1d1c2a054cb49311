package faults_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

// spent is a stopped server that has run an action, with a copy of its store
// from when that was only approved: one that would revive the approval.
type spent struct {
	*server
	action  string
	pending *card.Review
	earlier []byte
}

func newSpent(t *testing.T) *spent {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM, and an open file cannot be removed")
	}
	t.Parallel()
	s := &spent{server: serve(t)}
	s.pending, s.action = s.request(), s.approved()
	s.Stop()
	s.earlier = s.readStore()
	s.start()
	s.wantToRun(s.action)
	s.Stop()
	return s
}

func (s *server) readStore() []byte {
	content, err := os.ReadFile(s.Home.Database())
	stage.Must(s.t, err)
	return content
}

func (s *server) wantQueueUnknown() {
	s.t.Helper()
	if queue := s.queue(); queue.Queue.Available || queue.Unavailable == nil {
		s.t.Fatalf("the queue is shown as known:\n%s", queue.Text())
	}
}

func TestAStoreLostWhileUpRunsNothing(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string, earlier []byte) error{
		"deleted":            func(path string, _ []byte) error { return os.Remove(path) },
		"its WAL is deleted": func(path string, _ []byte) error { return os.Remove(path + "-wal") },
		"replaced":           home.WriteFile,
		"overwritten":        func(path string, earlier []byte) error { return os.WriteFile(path, earlier, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSpent(t)
			s.start()
			approved := s.approved()
			stage.Must(t, damage(s.Home.Database(), s.earlier))
			s.wantNothingToRun(s.pending, approved)
			s.wantQueueUnknown()
			s.run(s.action)
			s.wantEffects(1)
		})
	}
}

func TestAStoreLostWhileDownIsNeverTakenForANewOne(t *testing.T) {
	s := newSpent(t)
	path, good := s.Home.Database(), s.readStore()
	replace := func(content []byte) {
		stage.Must(t, errors.Join(os.RemoveAll(path+"-wal"), os.RemoveAll(path+"-shm"), os.WriteFile(path, content, 0o600)))
	}
	stage.Must(t, os.Remove(path))
	s.wantNoStart("missing or empty")
	replace(nil)
	s.wantNoStart("missing or empty")
	replace(bytes.Repeat([]byte("junk"), 4096))
	s.wantNoStart("not a database")

	replace(s.earlier)
	s.start()
	s.wantNothingToRun(s.pending, s.action)
	s.wantQueueUnknown()
	if text := s.queue().Text(); !strings.Contains(text, "rolled back") {
		t.Fatalf("the cause is not named:\n%s", text)
	}
	s.Stop()

	replace(good)
	s.start()
	s.ask(s.pending.ApproveCommand)
	s.wantToRun(s.pending.Action)
	s.wantEffects(2)
	stage.WantIntact(t, s.Home)
}

func TestASecondServerOnAHomeIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t)
	approved := s.approved()
	s.wantNoStart(home.ErrLocked.Error())
	if _, problem, code := s.Run("run", approved); code != 0 {
		t.Fatalf("the first server is no longer found: %s", problem)
	}
	s.wantEffects(1)
	stage.WantIntact(t, s.Home)
}

func TestTwoServersOnAHomeThatLostItsLockRunAnActionOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be removed")
	}
	t.Parallel()
	s := serve(t)
	approved := s.approved()
	stage.Must(t, os.Remove(filepath.Join(s.Home.Dir, "ancient.lock")))
	second := &server{t: t, target: s.target, Process: apptest.NewProcess(t, s.Home)}
	second.start()
	second.wantToRun(approved)
	stage.WantNoEvidence(t, s.run(approved))
	s.wantEffects(1)
}
