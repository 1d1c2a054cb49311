package faults_test

import (
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/wasm/card"
)

func (c call) toStore() bool { return strings.HasPrefix(c.file, "ancient.db") }

// fault strikes at the nth call that it applies to.
type fault struct {
	applies func(call) bool
	n       int
	struck  atomic.Bool
}

// rule makes that call return what strike does, and the later ones fail with after.
func (f *fault) rule(strike func() unix.Errno, after unix.Errno) func(call) unix.Errno {
	seen := 0
	return func(c call) unix.Errno {
		if f.struck.Load() {
			return after
		}
		if f.applies(c) {
			if seen++; seen == f.n {
				f.struck.Store(true)
				return strike()
			}
		}
		return 0
	}
}

func failWith(errno unix.Errno) func() unix.Errno { return func() unix.Errno { return errno } }

func kill(pid int) func() unix.Errno {
	return func() unix.Errno {
		_ = unix.Kill(pid, unix.SIGKILL) // it is waiting for this answer, so it is there
		return unix.EIO
	}
}

// atEachCall tries a fault at each sync and each write in turn, until one comes
// too late to strike. The ordinary run goes by strides.
func atEachCall(t *testing.T, of func(call) bool, strides map[kind]int, try func(*fault)) {
	var f *fault
	var k kind
	defer func() {
		if t.Failed() {
			t.Logf("the fault was at %s %d", k, f.n)
		}
	}()
	for _, k = range []kind{syncing, writing} {
		struck := 0
		for ; ; struck++ {
			want := k
			f = &fault{n: 1 + struck*size(strides[k], 1), applies: func(c call) bool { return c.kind == want && of(c) }}
			if try(f); !f.struck.Load() {
				break
			}
		}
		if t.Logf("struck at %d %ss", struck, k); struck == 0 {
			t.Fatal("no call was seen")
		}
	}
}

func anyCall(call) bool { return true }

func serveOnDisk(t *testing.T) (*server, *disk) {
	t.Parallel()
	s, d := newServer(t), &disk{t: t}
	d.under(s.Start)
	s.connect()
	return s, d
}

func (d *disk) restart(s *server) {
	s.Kill()
	d.set(nil)
	d.under(s.Start)
	s.connect()
}

func TestAFaultAtEachWriteAndSyncOfACycle(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		strike  func(*server) func() unix.Errno
		after   unix.Errno
		restart bool
	}{
		"one call fails":               {func(*server) func() unix.Errno { return failWith(unix.EIO) }, 0, false},
		"the disk fails, then a crash": {func(*server) func() unix.Errno { return failWith(unix.ENOSPC) }, unix.ENOSPC, true},
		"a crash":                      {func(s *server) func() unix.Errno { return kill(s.PID()) }, unix.EIO, true},
	} {
		t.Run(name, func(t *testing.T) {
			s, d := serveOnDisk(t)
			atEachCall(t, call.toStore, map[kind]int{syncing: 1, writing: 11}, func(f *fault) {
				e := &errand{lamp: s.newLamp()}
				d.set(f.rule(c.strike(s), c.after))
				e.carryOut(t.Context(), s.operator)
				if d.set(nil); c.restart {
					d.restart(s)
				}
				if unknown := s.wantPromisesKept(e); unknown > 0 && !c.restart {
					t.Fatal("an outcome was lost, though the host never stopped")
				}
			})
			stage.WantIntact(t, s.Home)
		})
	}
}

func TestAFaultAtEachWriteAndSyncOfAShutdown(t *testing.T) {
	s, d := serveOnDisk(t)
	atEachCall(t, anyCall, map[kind]int{syncing: 2, writing: 11}, func(f *fault) {
		e := &errand{lamp: s.newLamp()}
		e.carryOut(t.Context(), s.operator)
		d.set(f.rule(failWith(unix.EIO), unix.EIO))
		s.Stop()
		d.restart(s)
		s.wantPromisesKept(e)
		stage.WantIntact(t, s.Home)
	})
}

func TestACrashAtEachWriteAndSyncOfTheFirstStart(t *testing.T) {
	t.Parallel()
	atEachCall(t, anyCall, map[kind]int{syncing: 5, writing: 23}, func(f *fault) {
		s, d := newServer(t), &disk{t: t}
		var first *exec.Cmd
		launched := make(chan struct{})
		d.set(f.rule(func() unix.Errno { <-launched; return kill(first.Process.Pid)() }, unix.EIO))
		d.under(func() { first, _ = s.launch() })
		close(launched)
		apptest.Eventually(t, "the crash or the start", func() bool {
			_, err := s.Home.Server()
			return err == nil || f.struck.Load()
		})
		d.set(nil)
		_ = first.Process.Kill() // unless the fault has done it
		_ = first.Wait()
		s.start()
		s.wantToRun(s.approved())
		stage.WantIntact(t, s.Home)
		s.Kill()
	})
}

// A kill leaves the page cache whole, so only this shows that a power cut would lose nothing.
func TestNothingIsAcknowledgedOrDispatchedBeforeItsSync(t *testing.T) {
	s, d := serveOnDisk(t)
	var unsynced atomic.Bool
	var syncs atomic.Int64
	d.set(func(c call) unix.Errno {
		if c.file == "ancient.db-wal" {
			if unsynced.Store(c.kind == writing); c.kind == syncing {
				syncs.Add(1)
			}
		}
		return 0
	})
	wantSynced := func(what string) {
		if syncs.Swap(0) == 0 || unsynced.Load() {
			t.Errorf("%s came before its sync", what)
		}
	}
	s.target.AfterEffect(func(*http.Request) { wantSynced("the effect") })
	review := s.request()
	wantSynced("the review")
	s.ask(review.ApproveCommand)
	wantSynced("the approval")
	s.wantToRun(review.Action)
	wantSynced("the outcome")
}

func TestAStoreThatTurnsReadOnlyRunsNothingUntilItIsMended(t *testing.T) {
	s, d := serveOnDisk(t)
	s.wantOutage(func() { d.set(func(call) unix.Errno { return unix.EROFS }) }, func() { d.set(nil) })
}

func TestAFileSizeLimitRunsNothingUntilItIsLifted(t *testing.T) {
	t.Parallel()
	s := serve(t)
	var usual unix.Rlimit
	s.wantOutage(func() {
		stage.Must(t, unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, nil, &usual))
		stage.Must(t, unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil))
	}, func() { stage.Must(t, unix.Prlimit(s.PID(), unix.RLIMIT_FSIZE, &usual, nil)) })
}

// wantOutage makes writing fail just as a step has had its effect. Nothing more
// may run, questions must get the truth, and all must go on once it is mended.
func (s *server) wantOutage(begin, mend func()) {
	s.t.Helper()
	pending, approved, inFlight := s.request(), s.approved(), s.approved()
	begun := make(chan struct{})
	s.target.AfterEffect(func(request *http.Request) {
		select {
		case <-begun:
		case <-request.Context().Done():
		}
	})
	s.run(inFlight)
	apptest.Eventually(s.t, "the effect", func() bool { return len(s.target.Effects()) == 1 })
	begin()
	close(begun)

	s.wantNothingToRun(pending, approved)
	apptest.Eventually(s.t, "the step to say why it waits", func() bool {
		return strings.Contains(s.reply(s.operator.Status(s.t.Context(), inFlight)).Text(), "waiting to write evidence")
	})
	if queue := s.queue(); queue.Queue.Total != 1 || queue.Review.ID != pending.ID {
		s.t.Fatalf("the queue is:\n%s", queue.Text())
	}
	if report := s.ask("Show replay continuity").Text(); !strings.Contains(report, "storage is unavailable") {
		s.t.Fatalf("the report hides the failure:\n%s", report)
	}

	mend()
	stage.Want(s.t, s.settled(inFlight), card.Completed, card.OutcomeReported)
	stage.Want(s.t, s.ask(pending.ApproveCommand), card.Approved, "")
	s.wantToRun(approved)
	s.wantEffects(2)
	stage.WantIntact(s.t, s.Home)
}

func TestACheckpointThatCannotBeWrittenIsMadeUpFor(t *testing.T) {
	s, d := serveOnDisk(t)
	id := s.approved()
	f := &fault{n: 1, applies: func(c call) bool { return !c.toStore() }}
	d.set(f.rule(failWith(unix.EIO), 0))
	s.wantToRun(id)
	apptest.Eventually(t, "the checkpoint to fail", f.struck.Load)
	apptest.Eventually(t, "a checkpoint of the whole log", func() bool {
		report, err := evidence.Verify(t.Context(), s.Home, "")
		return err == nil && report.Intact && report.Signed == report.Records
	})
}
