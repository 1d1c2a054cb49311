package files_test

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
)

// pin plans a tool's step on these files of the folder "outside".
func (w *world) pin(call adapter.Call, content *string, names ...string) adapter.Step {
	w.Helper()
	var touches []files.Touch
	for _, name := range names {
		touches = append(touches, files.Touch{Path: w.path("outside/" + name), Folders: []string{w.path("outside")}, Content: content})
	}
	step := adapter.Step{Summary: "Call the tool"}
	w.must(w.files.Pin(w.Context(), call, &step, touches))
	return step
}

func (w *world) runTool(step adapter.Step, tool func()) (*plan, error) {
	p := w.newPlan()
	p.append("tool", nil, []adapter.Step{step})
	_, err := w.files.Keep(w.Context(), p.call(0), func() (adapter.Result, error) {
		tool()
		p.ran++
		return adapter.Result{}, nil
	})
	return p, err
}

func TestAToolsChangesAreUndone(t *testing.T) {
	rename := func(from, to string) func(*world) {
		return func(w *world) { w.must(os.Rename(w.path("outside/"+from), w.path("outside/"+to))) }
	}
	for names, tool := range map[string]func(*world){
		"a":             func(w *world) { w.put("outside/a", "written in place") },
		"b":             func(w *world) { w.must(os.Remove(w.path("outside/b"))) },
		"new/a":         func(w *world) { w.put("outside/new/a", "created") },
		"new":           func(w *world) { w.put("outside/new/a", "in a new folder") },
		"box/c":         func(w *world) { w.must(os.Chmod(w.path("outside/box/c"), 0o600)) },
		"a c":           rename("a", "c"),
		"a b":           rename("a", "b"),
		"crate box":     rename("box", "crate"),
		"link":          func(w *world) { w.must(os.Remove(w.path("outside/link"))) },
		"link b":        func(w *world) { w.put("outside/link", "written through it") },
		"\u00e9/\u00fc": func(w *world) { w.put("outside/e\u0301/u\u0308", "taken for the same name") },
		"box a":         func(*world) {},
	} {
		t.Run(names, func(t *testing.T) {
			w := newWorld(t, tree{"outside/a": "1", "outside/b": "2", "outside/box/c": "3", "outside/e\u0301/u\u0308": "4"})
			w.must(os.Symlink("a", w.path("outside/link")))
			start := w.snapshot()
			done, err := w.runTool(w.pin(adapter.Call{}, nil, strings.Fields(names)...), func() { tool(w) })
			w.must(err)
			left, undone := w.snapshot(), done.undo()
			w.wantSame(start)
			undone.undo()
			w.wantSame(left)
		})
	}
}

func TestAToolNeverDestroysALaterEdit(t *testing.T) {
	w := newWorld(t, tree{"outside/a": "old\n"})
	approved := w.pin(adapter.Call{}, new("new\n"), "a")
	if !strings.Contains(approved.Diff, "-old\n+new\n") || approved.Unpinned || !approved.Restorable {
		t.Errorf("planned %+v", approved)
	}
	if !reflect.DeepEqual(w.pin(adapter.Call{Step: approved}, new("new\n"), "a"), approved) {
		t.Error("the recheck differs though nothing changed")
	}
	w.put("outside/a", "old\nadded\n")
	fresh := w.pin(adapter.Call{Step: approved}, new("new\n"), "a")
	if _, err := w.runTool(approved, func() { t.Error("the tool ran") }); !errors.Is(err, adapter.ErrDrift) || reflect.DeepEqual(fresh.Facts, approved.Facts) {
		t.Errorf("got %v, want drift", err)
	}
	done, err := w.runTool(fresh, func() { w.put("outside/a", "new\n") })
	w.must(err)
	w.put("outside/a", "new\nadded\n")
	if undo := done.reverse(); len(undo.earlier.Steps) > 0 || len(undo.omitted) != 1 {
		t.Errorf("the undo has %d steps", len(undo.earlier.Steps))
	}
}

func TestWhatAToolCannotReachOrForeseeIsNotPinned(t *testing.T) {
	w := newWorld(t, tree{"outside/a": "1", "notes/private": "2"})
	if step := w.pin(adapter.Call{}, new("x"), "../notes/private"); !step.Unpinned || step.Diff != "" || len(step.Facts) > 0 {
		t.Errorf("planned %+v", step)
	}
	p := w.newPlan()
	p.append("tool", nil, []adapter.Step{w.pin(adapter.Call{}, nil, "a")})
	second := w.pin(adapter.Call{Request: p.request(nil)}, nil, "a")
	w.put("outside/a", "left by the first step")
	if now := w.pin(adapter.Call{Step: second}, nil, "a"); !second.Unpinned || !reflect.DeepEqual(now, second) {
		t.Errorf("planned %+v, and rechecked %+v", second, now)
	}
	done, err := w.runTool(second, func() { w.put("outside/a", "left by the second") })
	w.must(err)
	done.undo()
	w.want(tree{"outside/a": "left by the first step", "notes/private": "2"})
}

func TestAnEditBetweenTwoToolStepsIsDrift(t *testing.T) {
	w := newWorld(t, tree{"outside/a": "1\n"})
	done, err := w.runTool(w.pin(adapter.Call{}, nil, "a"), func() { w.put("outside/a", "first\n") })
	w.must(err)
	second := adapter.Call{Action: done.action, Index: 1, Step: w.pin(adapter.Call{Request: done.request(nil)}, new("second\n"), "a")}
	if now := w.pin(second, new("second\n"), "a"); !reflect.DeepEqual(now.Facts, second.Step.Facts) {
		t.Errorf("the first step's change is drift: %v", now.Facts)
	}
	w.put("outside/a", "first\nadded\n")
	if now := w.pin(second, new("second\n"), "a"); reflect.DeepEqual(now.Facts, second.Step.Facts) || !strings.Contains(now.Diff, "-added") {
		t.Errorf("rechecked %+v", now)
	}
}

func TestNoToolIsPointedAtKeptFiles(t *testing.T) {
	w := newWorld(t, tree{"notes/.ancient-trash-01234567/act_1/0": "kept"})
	w.must(os.Symlink(w.path("notes/.ancient-trash-01234567"), w.path("outside/link")))
	for _, path := range []string{w.path("outside/link/act_1/0"), w.config.Trash.Store("") + "/act_1/0"} {
		if w.files.CheckReach([]files.Touch{{Path: path}}) == nil {
			t.Errorf("%s can be reached", path)
		}
	}
}
