package effect_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/effect"
)

func steps(changes ...adapter.FileChange) (steps []action.Step) {
	for _, change := range changes {
		steps = append(steps, action.Step{Step: adapter.Step{Files: []adapter.FileChange{change}}})
	}
	return steps
}

func TestSummary(t *testing.T) {
	var photos []adapter.FileChange
	for i := range 300 {
		photos = append(photos, adapter.FileChange{Op: adapter.FileMove, Path: fmt.Sprint("inbox/", i), To: fmt.Sprint("photos/", i%14, "/", i)})
	}
	type change = adapter.FileChange
	for want, plan := range map[string][]action.Step{
		"Move 300 files from inbox/ into 14 folders; nothing is overwritten": steps(photos...),
		"": steps(change{Op: adapter.FileDelete, Path: "a"}),
		"Create 1 file in docs/; nothing is overwritten": steps(
			change{Op: adapter.FileCreate, Path: "a"}, change{Op: adapter.FileEdit, Path: "a"}, change{Op: adapter.FileMove, Path: "a", To: "docs/a"}),
		"Move 1 file from new/ and remove 1 empty folder; nothing is overwritten": steps(
			change{Op: adapter.FileMove, Path: "new/a", To: "a"}, change{Op: adapter.FileDelete, Path: "new", Folder: true}),
		"Delete 1 file, move 1 file, create 1 file and edit 1 file": steps(change{Op: adapter.FileDelete, Path: "d/a"},
			change{Op: adapter.FileMove, Path: "d/b", To: "e/b"}, change{Op: adapter.FileCreate, Path: "d/c"}, change{Op: adapter.FileEdit, Path: "d/d"}),
		"Leave every file as it is":                   steps(change{Op: adapter.FileCreate, Path: "a"}, change{Op: adapter.FileDelete, Path: "a"}),
		"Move 1 file; 1 existing file is overwritten": steps(change{Op: adapter.FileDelete, Path: "b"}, change{Op: adapter.FileMove, Path: "a", To: "b"}),
		"Delete 1 folder holding 40 files in notes: and make 1 other call": append(
			steps(change{Op: adapter.FileDelete, Path: "notes:old", Folder: true, Entries: 40}), action.Step{}),
		"Move 1 folder and create 1 file in new/; nothing is overwritten": steps(
			change{Op: adapter.FileCreate, Path: "old/a"}, change{Op: adapter.FileMove, Path: "old", To: "new", Folder: true}),
	} {
		if got := effect.Of(plan).Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Applying the net effect to the start must give what applying each step gives.
func TestTheNetEffectEqualsTheSteps(t *testing.T) {
	names := []string{"a", "b", "c", "d/a", "d/b", "e/f/g"}
	rapid.Check(t, func(t *rapid.T) {
		start := map[string]string{}
		for _, name := range rapid.SliceOf(rapid.SampledFrom(names)).Draw(t, "start") {
			start[name] = name
		}
		end := maps.Clone(start)
		var changes []adapter.FileChange
		for range rapid.IntRange(0, 12).Draw(t, "steps") {
			c := adapter.FileChange{Path: rapid.SampledFrom(names).Draw(t, "path")}
			content, exists := end[c.Path]
			switch to := rapid.SampledFrom(names).Draw(t, "to"); {
			case !exists:
				c.Op, end[c.Path] = adapter.FileCreate, "new"
			case to == c.Path:
				c.Op = adapter.FileDelete
				delete(end, c.Path)
			default:
				_, c.Overwrites = end[to]
				c.Op, c.To, end[to] = adapter.FileMove, to, content
				delete(end, c.Path)
			}
			changes = append(changes, c)
		}
		got, net := maps.Clone(start), effect.Of(steps(changes...))
		for _, f := range net.Files {
			if delete(got, f.From); f.Op == adapter.FileDelete || f.Replaces {
				if _, existed := start[f.Path]; !existed || slices.Contains(slices.Collect(maps.Values(end)), f.Path) {
					t.Fatalf("%s is said to be lost, and is not", f.Path)
				}
				delete(got, f.Path)
			}
		}
		for _, f := range net.Files {
			if _, taken := got[f.Path]; taken {
				t.Fatalf("%s is overwritten without a word", f.Path)
			}
			if f.Op != adapter.FileDelete {
				got[f.Path] = cmp.Or(f.From, "new")
			}
		}
		if !maps.Equal(got, end) {
			t.Fatalf("the net effect gives %v, and the steps %v", got, end)
		}
	})
}

func TestATitleDoesNotSayWhatAToolWillFind(t *testing.T) {
	plan := steps(adapter.FileChange{Op: adapter.FileCreate, Path: "a"}, adapter.FileChange{Op: adapter.FileEdit, Path: "b"})
	for i := range plan {
		plan[i].Identity = []adapter.Fact{{Subject: "MCP server"}}
	}
	if got := effect.Title(plan); got != "Let a tool change 2 files" || plan[0].Files[0].Op != adapter.FileCreate {
		t.Errorf("got %q, and the plan has %v", got, plan[0].Files)
	}
}
