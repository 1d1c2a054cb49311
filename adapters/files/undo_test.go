package files_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const day = 24 * time.Hour

func (w *world) wantSame(start tree, more ...string) {
	w.Helper()
	if lines := difference(w.snapshot(more...), start); lines != "" {
		w.Error(lines)
	}
}

func (w *world) trashWith(settings trash.Settings) {
	w.config.Trash = trash.Open(w.config.Trash.Store(""), settings)
	w.reopen()
}

func (w *world) keptPaths() string {
	items, err := w.config.Trash.Items()
	w.must(err)
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path)
	}
	return strings.Join(paths, " ")
}

func TestUndoBringsBackTheSameFile(t *testing.T) {
	for verb, params := range map[string]args{
		"delete": {"path": "a"}, "write": {"path": "a", "content": "new"}, "edit": {"path": "a", "old": "l", "new": "d"},
	} {
		w := newWorld(t, tree{"workspace/a": "old"})
		before, err := os.Stat(w.path("workspace/a"))
		w.must(err)
		done := w.act(verb, params)
		if step := done.earlier.Steps[0]; !step.Restorable || step.KeptFor != 30*day || w.keptPaths() != "a" {
			t.Errorf("%s promised %q and kept %q", verb, step.Undo, w.keptPaths())
		}
		done.undo()
		if after, err := os.Stat(w.path("workspace/a")); err != nil || !os.SameFile(before, after) {
			t.Errorf("the undo of %s brought back a copy: %v", verb, err)
		}
		if again := done.reverse(); len(again.earlier.Steps)+len(again.omitted) > 0 {
			t.Errorf("a second undo of %s has work to do: %v", verb, again.omitted)
		}
	}
}

func TestALaterEditIsNeverLost(t *testing.T) {
	for _, c := range []struct {
		verb   string
		params args
		edited string
	}{
		{"write", args{"path": "a", "content": "new"}, "a"},
		{"write", args{"path": "b", "content": "new"}, "b"},
		{"delete", args{"path": "a"}, "a"},
		{"copy", args{"from": "a", "to": "b"}, "b"},
		{"copy", args{"from": "box", "to": "b"}, "b/in/c"},
		{"delete", args{"path": "box", "recursive": true}, "box/in/c"},
		{"move", args{"from": "a", "to": "b"}, "a"},
	} {
		w := newWorld(t, tree{"workspace/a": "old", "workspace/box/in/c": "old"})
		done := w.act(c.verb, c.params)
		reviewed := done.reverse()
		w.put("workspace/"+c.edited, "odd")
		edited := w.snapshot()
		adaptertest.WantUnavailable(t, reviewed.run(), card.NeedsTarget, "changed since")
		if undo := done.reverse(); len(undo.earlier.Steps) > 0 || len(undo.omitted) != 1 {
			t.Errorf("%s %v would be undone over an edit", c.verb, c.params)
		}
		w.wantSame(edited)
	}
}

func TestUndoLeavesAFolderThatOthersHaveUsed(t *testing.T) {
	w := newWorld(t, tree{"workspace/a": "a"})
	done := w.act("move", args{"from": "a", "to": "one/two/"})
	w.put("workspace/one/theirs", "x")
	w.put("workspace/one/two/a", "edited")
	done.undo()
	w.want(tree{"workspace/a": "edited", "workspace/one/theirs": "x"})
	if got := w.mustDo("list", "path", "one"); got != "theirs  (1 B)" {
		t.Errorf("the folder holds %q", got)
	}
}

func TestAChangeInAFolderIsDriftForItsDelete(t *testing.T) {
	w := newWorld(t, tree{"workspace/box/in/a": "1"})
	p := w.newPlan()
	w.must(p.add("delete", args{"path": "box", "recursive": true}))
	w.put("workspace/box/in/a", "2")
	if err := p.run(); !errors.Is(err, adapter.ErrDrift) {
		t.Errorf("got %v, want drift", err)
	}
}

func TestTheReviewSaysHowLongAndNothingGoesSooner(t *testing.T) {
	w := newWorld(t, tree{"workspace/1": "123456", "workspace/2": "123456", "workspace/3": "12", "workspace/a": "", "workspace/b": ""})
	w.trashWith(trash.Settings{Limit: trash.Size{Bytes: 10}})
	done := w.act("delete", args{"path": "", "matching": "[0-9]"})
	for i, want := range []string{"for 30 days", "for only 1 day, as it does not fit in the trash's 10 B", "for 30 days"} {
		if got := done.earlier.Steps[i].Undo; !strings.Contains(got, want) {
			t.Errorf("step %d says %q, want %q", i, got, want)
		}
	}
	for _, c := range []struct {
		later time.Duration
		kept  string
	}{{day - time.Minute, "1 2 3"}, {day + time.Minute, "1 3"}, {30*day - time.Minute, "1 3"}, {30*day + time.Minute, ""}} {
		if w.must(w.config.Trash.Sweep(t.Context(), time.Now().Add(c.later))); w.keptPaths() != c.kept {
			t.Errorf("after %v the trash holds %q, want %q", c.later, w.keptPaths(), c.kept)
		}
	}
	adaptertest.WantUnavailable(t, done.reverse().omitted[0], card.NeedsTarget, "no longer kept")

	forGood := w.act("delete", args{"path": "a", "permanent": true})
	w.trashWith(trash.Settings{Days: new(uint(0))})
	for _, p := range []*plan{forGood, w.act("delete", args{"path": "b"})} {
		if step := p.earlier.Steps[0]; step.Restorable || !strings.Contains(step.Undo, "cannot be undone") || w.keptPaths() != "" {
			t.Errorf("%s says %q, and %q is kept", step.Summary, step.Undo, w.keptPaths())
		}
	}
}

func TestAStepThatCannotKeepChangesNothing(t *testing.T) {
	w := newWorld(t, tree{"workspace/a": "old"})
	w.must(os.WriteFile(w.config.Trash.Store(""), nil, 0o600))
	for _, verb := range []string{"delete", "write"} {
		_, err := w.do(verb, "path", "a", "content", "new")
		adaptertest.WantUnavailable(t, err, card.NeedsTarget, "trash")
	}
	w.want(tree{"workspace/a": "old"})
}

func TestAFormat1StepIsPlannedAgainWithItsDigest(t *testing.T) {
	large := strings.Repeat("a", 2<<20)
	w := newWorld(t, tree{"workspace/a": large})
	call := w.plan("delete", "path", "a")
	call.Step.Facts[0].Value = fmt.Sprintf("%d bytes, SHA-256 %x", len(large), sha256.Sum256([]byte(large)))
	call.Step = adapter.Step{Summary: "Delete a", Facts: call.Step.Facts, Effects: call.Step.Effects}
	now, err := w.handler("delete").(adapter.Rechecker).Recheck(t.Context(), call)
	if err != nil || !now.Restorable || !slices.Equal(now.Facts, call.Step.Facts) {
		t.Errorf("rechecked as %+v, %v", now, err)
	}
	call.Step = now
	_, err = w.handler("delete").Run(t.Context(), call)
	w.must(err)
	w.want(tree{})
}

func BenchmarkMoveAndUndo(b *testing.B) {
	for _, n := range []int{300, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w := newWorld(b, nil)
			for i := range n {
				w.put(fmt.Sprintf("workspace/inbox/%d.jpg", i), fmt.Sprint(i))
			}
			for b.Loop() {
				w.act("move", args{"from": "inbox", "matching": "*.jpg", "to": "photos/2024"}).undo()
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(2*n*b.N), "µs/step")
		})
	}
}

func BenchmarkSweep(b *testing.B) {
	w := newWorld(b, nil)
	for b.Loop() {
		b.StopTimer()
		for i := range 5000 {
			w.put(fmt.Sprint("workspace/", i), "x")
		}
		w.act("delete", args{"path": "*"})
		b.StartTimer()
		w.must(w.config.Trash.Sweep(b.Context(), time.Now().Add(31*day)))
	}
}

func TestAnUndoLeavesTheOnlyCopy(t *testing.T) {
	w := newWorld(t, tree{"workspace/a": "1"})
	p := w.newPlan()
	w.must(errors.Join(p.add("copy", args{"from": "a", "to": "b"}), p.add("delete", args{"path": "a", "permanent": true}), p.run()))
	if undo := p.reverse(); len(undo.earlier.Steps) > 0 {
		t.Errorf("the undo would %s", undo.earlier.Steps[0].Summary)
	}
}

func TestAFolderWithALaterFileKeepsItsTime(t *testing.T) {
	w := newWorld(t, tree{"workspace/box/a": "1"})
	long := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	w.must(os.Chtimes(w.path("workspace/box"), long, long))
	deleted := w.act("delete", args{"path": "box/a"})
	w.put("workspace/box/later", "2")
	deleted.undo()
	if info, err := os.Stat(w.path("workspace/box")); err != nil || info.ModTime().Equal(long) {
		t.Errorf("a scan by time would miss the later file (%v)", err)
	}
}

func TestWhatIsObservedHasNoDigest(t *testing.T) {
	w := newWorld(t, tree{"workspace/pin": "1234"})
	finding, err := w.handler("move").(adapter.Observer).Observe(t.Context(), w.act("move", args{"from": "pin", "to": "b"}).call(0))
	if want := "pin: absent; b: 4 bytes, as in the plan"; err != nil || finding.Detail != want {
		t.Errorf("got %q, %v; want %q", finding.Detail, err, want)
	}
}
