package files_test

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/files"
)

// snapshot describes everything in the world's folders: kind, mode, bytes and time.
func (w *world) snapshot(more ...string) tree {
	found := tree{}
	for _, dir := range append(more, w.dir) {
		w.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil {
				return err
			}
			data, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			found[path] = fmt.Sprintf("%s %s %.4x %d", info.Mode(), target, sha256.Sum256(data), info.ModTime().UnixNano())
			return nil
		}))
	}
	return found
}

func difference(got, want tree) (lines string) {
	both := maps.Clone(got)
	maps.Copy(both, want)
	for name := range both {
		if got[name] != want[name] {
			lines += fmt.Sprintf("\n%s is %.200q, want %.200q", name, got[name], want[name])
		}
	}
	return lines
}

var somePaths = []string{
	"a", "b", "large", "box", "box/a", "box/c", "box/in", "box/in/d", "new", "new/a", "new/deep/b", "notes:a", "notes:box", "inner:d", "inner:e",
}

// everythingSeen returns what the three reads say after the steps of p.
func everythingSeen(p *plan) tree {
	seen := tree{}
	note := func(verb string, params args) {
		text, err := p.see(verb, params)
		if err != nil {
			text = "refused"
		}
		seen[fmt.Sprint(verb, params)] = text
	}
	for _, path := range append(somePaths, "") {
		note("list", args{"path": path})
		note("read", args{"path": path})
	}
	note("search", args{"query": "x"})
	note("search", args{"matching": "*"})
	return seen
}

func drawPlan(r *rapid.T, w *world) *plan {
	p, path := w.newPlan(), rapid.SampledFrom(somePaths)
	for range 16 {
		verb := rapid.SampledFrom([]string{"write", "edit", "move", "move", "copy", "delete"}).Draw(r, "verb")
		params := args{"path": path.Draw(r, "path"), "recursive": true, "old": "x", "new": "yx", "all": true}
		switch params["from"] = params["path"]; verb {
		case "write":
			params["content"] = rapid.StringMatching(`[xy\n]{0,4}`).Draw(r, "content")
		case "move", "copy":
			params["to"] = path.Draw(r, "to") + rapid.SampledFrom([]string{"", "", "/"}).Draw(r, "slash")
		}
		if rapid.IntRange(0, 5).Draw(r, "pattern") == 5 {
			params["matching"] = "*"
		}
		_ = p.add(verb, params) // many make no sense, and are refused
	}
	return p
}

func TestADraftSeesTheRealResultAndUndoReturnsTheStart(t *testing.T) {
	seed(t)
	rapid.Check(t, func(r *rapid.T) {
		w := newWorld(t, tree{
			"workspace/a": "x1", "workspace/box/a": "x2", "workspace/box/in/d": "3", "notes/box/d": "x4", "workspace/large": strings.Repeat("\x00", 1<<20+1),
		})
		w.open(files.Root{Name: "notes", Dir: w.path("notes")}, files.Root{Name: "inner", Dir: w.path("notes/box")})
		w.must(os.Chmod(w.path("workspace/box/a"), 0o600))
		start, p := w.snapshot(), drawPlan(r, w)
		same := func(what string, got, want tree) {
			if lines := difference(got, want); lines != "" {
				r.Fatal(what, lines)
			}
		}
		foreseen := everythingSeen(p)
		same("planning changed something", w.snapshot(), start)
		end := len(p.earlier.Steps) - rapid.IntRange(0, min(2, len(p.earlier.Steps))).Draw(r, "not run")
		if err := p.runTo(end); err != nil {
			r.Fatal(err)
		}
		if end == len(p.earlier.Steps) {
			same("the draft's view was wrong", foreseen, everythingSeen(w.newPlan()))
		}
		for _, want := range []tree{start, w.snapshot(), start} {
			p = p.reverse()
			if err := errors.Join(errors.Join(p.omitted...), p.run()); err != nil {
				r.Fatal(err)
			}
			same("an undo was not exact", w.snapshot(), want)
		}
	})
}

// seed fixes rapid's seed and takes fewer cases, unless the command line says otherwise.
func seed(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "16", "rapid.checks": "40"} {
		if !given[name] && flag.Set(name, value) != nil {
			t.Fatal("there is no flag", name)
		}
	}
}
