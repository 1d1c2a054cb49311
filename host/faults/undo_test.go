package faults_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	folderNames = []string{"docs", "docs/old", "inbox", "new", "new/deep"}
	fileNames   = []string{"a.txt", "b.txt", "c.md"}
)

// A random plan of changes to files is drafted, run and undone. Then it is run
// again for each step, with a kill just before or just after that step's effect.
func TestADraftShowsWhatRunsAndAnUndoRestoresTheStart(t *testing.T) {
	t.Parallel()
	for i := range size(4, 300) {
		seed := firstSeed(t) + uint64(i)
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorkspace(t, seed)
			start := apptest.Tree(t, w.dir)
			review, plan, foreseen := w.draft()
			apptest.WantTree(t, w.dir, start)
			stage.Want(t, w.run(review), card.Completed, card.OutcomeObserved)
			if seen := w.view(); !maps.Equal(seen, foreseen) {
				t.Fatalf("the draft showed\n%q\nand its run gave\n%q", foreseen, seen)
			}
			end := apptest.Tree(t, w.dir)
			if len(foreseen) != len(end) {
				t.Fatalf("the reads show %q of %q", foreseen, end)
			}
			undone := w.undo(review.Action)
			apptest.WantTree(t, w.dir, start)
			redone := w.undo(undone)
			apptest.WantTree(t, w.dir, end)
			w.undo(redone)

			for step := range len(review.Steps) {
				for _, after := range []bool{false, true} {
					t.Logf("killing at step %d, after its effect: %v", step+1, after)
					again := w.user.Submit(plan).Review
					w.runKilled(again, step, after)
					if undo := w.requestUndo(again.Action).Review; undo != nil {
						w.runKilled(undo, w.random.IntN(len(undo.Steps)), w.random.IntN(2) == 0)
						w.undo(again.Action)
					}
					apptest.WantTree(t, w.dir, start)
				}
			}
			stage.WantIntact(t, w.Home)
		})
	}
}

// workspace is a host with the real file capabilities, over a random tree.
type workspace struct {
	*stage.Stage
	t      *testing.T
	random *rand.Rand
	user   *apptest.User
	dir    string
	kill   atomic.Pointer[killPoint]
}

func newWorkspace(t *testing.T, seed uint64) *workspace {
	w := &workspace{Stage: stage.New(t, rubick.Config{}), t: t, random: rand.New(rand.NewPCG(seed, 16))}
	w.dir = w.Home.Workspace()
	for range 8 {
		path := filepath.Join(w.dir, pick(w.random, "", "docs", "docs/old", "inbox"), pick(w.random, fileNames...))
		stage.Must(t, os.MkdirAll(filepath.Dir(path), pick[os.FileMode](w.random, 0o700, 0o755)))
		stage.Must(t, os.WriteFile(path, []byte(w.text()), pick[os.FileMode](w.random, 0o600, 0o644, 0o755)))
	}
	w.register()
	w.user = w.Operator()
	return w
}

func (w *workspace) register() {
	set := files.Open(files.Config{
		Roots: []files.Root{{Name: files.Workspace, Dir: w.dir}},
		Trash: trash.Open(filepath.Join(w.dir, "..", "trash"), trash.Settings{}),
	}).Set()
	for i, c := range set.Capabilities {
		if !c.ReadOnly {
			set.Capabilities[i].Handler = mortal{c.Handler.(changer), &w.kill}
		}
	}
	w.Configure(rubick.Config{Set: set})
}

func (w *workspace) text() string { return fmt.Sprint("line ", w.random.IntN(1000)) }

func (w *workspace) randomCall() kernel.Step {
	folder := func() string { return pick(w.random, folderNames...) }
	file := func() string { return pick(w.random, "", folder()+"/", folder()+"/") + pick(w.random, fileNames...) }
	call := func(capability, format string, values ...any) kernel.Step {
		return kernel.Step{Capability: capability, Params: fmt.Appendf(nil, format, values...)}
	}
	transfer := pick(w.random, "files_move", "files_copy")
	return pick(w.random,
		call("files_write", `{"path":%q,"content":%q}`, file(), w.text()),
		call("files_edit", `{"path":%q,"old":"line","new":%q}`, file(), w.text()),
		call("files_delete", `{"path":%q}`, file()),
		call("files_delete", `{"path":%q,"recursive":true}`, folder()),
		call("files_delete", `{"path":%q,"matching":"*.txt"}`, folder()),
		call(transfer, `{"from":%q,"to":%q}`, file(), file()),
		call(transfer, `{"from":%q,"to":%q}`, file(), folder()+"/"),
		call(transfer, `{"from":%q,"to":%q}`, folder(), folder()),
		call(transfer, `{"from":%q,"to":%q,"matching":"*.txt"}`, folder(), folder()+"/"),
	)
}

// draft submits a draft of the random calls that could be planned, and returns its view too.
func (w *workspace) draft() (review *card.Review, plan kernel.Invocation, view map[string]string) {
	_, err := w.user.Session.OpenDraft(w.t.Context(), "")
	stage.Must(w.t, err)
	for len(plan.Steps) < 6 {
		call := w.randomCall()
		if w.user.Submit(kernel.Invocation{Capability: call.Capability, Params: call.Params}).Has(card.KindDraft) {
			w.t.Logf("%s %s", call.Capability, call.Params)
			plan.Steps = append(plan.Steps, call)
		}
	}
	view = w.view()
	submitted, err := w.user.Session.SubmitDraft(w.t.Context())
	stage.Must(w.t, err)
	stage.Want(w.t, apptest.Pick(submitted), card.AwaitingLich, "")
	return apptest.Pick(submitted).Review, plan, view
}

// view returns the content of each file and the names in each folder, as the reads give them.
func (w *workspace) view() map[string]string {
	view := map[string]string{}
	read := func(capability, path string) (result string, found bool) {
		reply := w.user.Invoke(capability, fmt.Sprintf(`{"path":%q}`, path))
		if reply.Action == nil {
			return "", false
		}
		a := w.user.Settled(reply.Action.ID).Action
		return a.Result, a.State == card.Completed
	}
	var walk func(folder string)
	walk = func(folder string) {
		list, _ := read("files_list", folder)
		view[folder] = "a folder"
		for _, name := range slices.Concat(fileNames, []string{"docs", "old", "inbox", "new", "deep"}) {
			if path := folder + "/" + name; !slices.ContainsFunc(strings.Fields(list), func(word string) bool { return strings.TrimSuffix(word, "/") == name }) {
				continue
			} else if content, isFile := read("files_read", path); isFile {
				view[path] = content
			} else {
				walk(path)
			}
		}
	}
	walk(".")
	return view
}

func (w *workspace) start(review *card.Review) {
	_, err := w.user.Session.Decide(noWait, kernel.Decision{Binding: review.ApproveBinding, Run: true})
	stage.Must(w.t, err)
}

func (w *workspace) run(review *card.Review) apptest.Reply {
	w.start(review)
	return w.user.Settled(review.Action)
}

func (w *workspace) requestUndo(id string) apptest.Reply {
	w.t.Helper()
	reply, err := w.user.Session.Undo(w.t.Context(), id)
	stage.Must(w.t, err)
	return apptest.Pick(reply)
}

// undo takes back what is left of an action, and returns the undo's id, if there is one.
func (w *workspace) undo(id string) string {
	w.t.Helper()
	requested := w.requestUndo(id)
	if requested.Review == nil {
		w.t.Log(requested.Text())
		return ""
	}
	stage.Want(w.t, w.run(requested.Review), card.Completed, card.OutcomeObserved)
	return requested.Review.Action
}

// runKilled runs a plan, kills the host at one of its steps, and waits for what the next start makes of it.
func (w *workspace) runKilled(review *card.Review, step int, afterEffect bool) {
	w.t.Helper()
	kill := &killPoint{step: step, afterEffect: afterEffect, reached: make(chan struct{}), over: make(chan struct{})}
	w.kill.Store(kill)
	w.start(review)
	apptest.Eventually(w.t, "the step", func() bool {
		select {
		case <-kill.reached:
			return true
		default:
			return false
		}
	})
	w.Crash(func() { close(kill.over) })
	w.kill.Store(nil)
	w.register()
	w.Start()
	w.user = w.Operator()
	if ended := w.user.Settled(review.Action); afterEffect {
		stage.Want(w.t, ended, card.Completed, card.OutcomeObserved)
	} else {
		stage.Want(w.t, ended, card.Failed, card.OutcomeError)
	}
}

type killPoint struct {
	step          int
	afterEffect   bool
	reached, over chan struct{}
}

type changer interface {
	adapter.Handler
	adapter.Rechecker
	adapter.Observer
}

// mortal is a file capability whose Run never returns to its host from a kill point.
type mortal struct {
	changer
	kill *atomic.Pointer[killPoint]
}

func (m mortal) Reverse(ctx context.Context, past adapter.Past) ([]adapter.Step, error) {
	return m.changer.(adapter.Restorer).Reverse(ctx, past)
}

func (m mortal) Run(ctx context.Context, call adapter.Call) (result adapter.Result, err error) {
	kill := m.kill.Load()
	if kill == nil || kill.step != call.Index {
		return m.changer.Run(ctx, call)
	}
	if kill.afterEffect {
		_, err = m.changer.Run(ctx, call)
	}
	close(kill.reached)
	<-kill.over
	return result, fmt.Errorf("%w (%v)", errCrashed, err)
}
