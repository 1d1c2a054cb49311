package files_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
)

func TestAnEditThatKeepsSizeAndTimeIsDrift(t *testing.T) {
	t.Parallel()
	old, edited := strings.Repeat("a", 2<<20), strings.Repeat("b", 2<<20)
	w := newWorld(t, tree{"workspace/delete": old, "workspace/write": old, "workspace/move": old, "workspace/kept": old})
	for verb, params := range map[string][]string{
		"delete": {"path", "delete"}, "write": {"path", "write", "content", "x"}, "move": {"from", "move", "to", "moved"},
	} {
		call, name := w.plan(verb, params...), "workspace/"+verb
		info, err := os.Stat(w.path(name))
		w.must(err)
		w.put(name, edited)
		w.must(os.Chtimes(w.path(name), info.ModTime(), info.ModTime()))

		if _, err := w.handler(verb).Run(t.Context(), call); !errors.Is(err, adapter.ErrDrift) {
			t.Errorf("%s returned %v, want drift", verb, err)
		}
		if reflect.DeepEqual(w.plan(verb, params...).Step.Facts, call.Step.Facts) {
			t.Errorf("the recheck of %s sees no change", verb)
		}
	}
	call := w.plan("move", "from", "kept", "to", "renamed")
	_, err := w.handler("move").Run(t.Context(), call)
	if err != nil || w.observe("move", call) != adapter.Done {
		t.Errorf("the move of an unchanged file was not observed: %v", err)
	}
	w.want(tree{"workspace/delete": edited, "workspace/write": edited, "workspace/move": edited, "workspace/renamed": old})
}

func TestOnlyTheRootsThatAStepUsesCanDrift(t *testing.T) {
	for verb, params := range map[string][]string{
		"list": {"path", "notes:"}, "read": {"path", "notes:a"}, "write": {"path", "notes:a", "content", "x"},
		"delete": {"path", "notes:a"}, "move": {"from", "a", "to", "notes:b"},
	} {
		w := newWorld(t, tree{"workspace/a": "a", "notes/a": "a", "outside/a": "a"})
		approved, identity := w.plan(verb, params...), w.set.Capabilities[0].Identity

		w.open(files.Root{Name: "notes", Dir: w.path("notes")}, files.Root{Name: "more", Dir: w.path("outside")})
		if !reflect.DeepEqual(w.plan(verb, params...).Step, approved.Step) || !reflect.DeepEqual(w.set.Capabilities[0].Identity, identity) {
			t.Errorf("another root is drift for %s", verb)
		}
		w.open(files.Root{Name: "notes", Dir: w.path("outside")})
		if reflect.DeepEqual(w.plan(verb, params...).Step.Facts, approved.Step.Facts) {
			t.Errorf("another folder with the same files is no drift for %s", verb)
		}
		if _, observes := w.handler(verb).(adapter.Observer); observes && w.observe(verb, approved) != adapter.Unobservable {
			t.Errorf("%s was looked for in a folder that was not approved", verb)
		}
	}
}

func TestOneOfManyRivalsWins(t *testing.T) {
	w := newWorld(t, nil)
	var rivals sync.WaitGroup
	var winners atomic.Int32
	start := make(chan struct{})
	for i := range 16 {
		w.put(fmt.Sprint("workspace/", i), fmt.Sprint(i))
		call := w.plan("move", "from", fmt.Sprint(i), "to", "prize")
		rivals.Go(func() {
			<-start
			if _, err := w.handler("move").Run(t.Context(), call); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, adapter.ErrDrift) {
				t.Error(err)
			}
		})
	}
	close(start)
	rivals.Wait()
	if winners.Load() != 1 || len(w.tree()) != 16 {
		t.Errorf("%d moves won and %d files are left", winners.Load(), len(w.tree()))
	}
}

func TestObserveTellsThreeCasesApart(t *testing.T) {
	w := newWorld(t, nil)
	w.put("workspace/a", "old")
	call := w.plan("write", "path", "a", "content", "new")
	for text, want := range map[string]adapter.Status{"old": adapter.Absent, "new": adapter.Done, "other": adapter.Unobservable} {
		if w.put("workspace/a", text); w.observe("write", call) != want {
			t.Errorf("with %q the status is not %d", text, want)
		}
	}
}

func BenchmarkDeleteAndUndo(b *testing.B) {
	for _, size := range []int64{1 << 10, 1 << 30} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w := newWorld(b, tree{"workspace/a": ""})
			w.must(os.Truncate(w.path("workspace/a"), size))
			for b.Loop() {
				w.act("delete", args{"path": "a"}).undo()
			}
		})
	}
}

func BenchmarkDiffOfUnrelatedFiles(b *testing.B) {
	var old, content strings.Builder
	for i := 0; old.Len() < 1<<20-16; i++ {
		fmt.Fprintln(&old, i*7919%1000)
		fmt.Fprintln(&content, i*104729%997)
	}
	w := newWorld(b, tree{"workspace/a": old.String()})
	for b.Loop() {
		w.plan("write", "path", "a", "content", content.String())
	}
}
