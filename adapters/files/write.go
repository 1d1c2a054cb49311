package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type writer struct{ changer }

func (w writer) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	given, err := decode(request)
	if err != nil {
		return nil, err
	}
	p, err := w.roots.locateEntry(given.Path)
	if err != nil {
		return nil, err
	}
	state, err := p.foresee(ctx, request.Expected)
	switch {
	case err != nil:
		return nil, err
	case isFolder(state) || strings.HasSuffix(given.Path, "/"):
		return nil, p.notFile()
	case isLink(state):
		return nil, adapter.Lacks(card.NeedsTarget, "%s is a %s, and no change is made through one", p, state).
			Remedy("Write to the file that it points to, or delete the link first.")
	}
	step := adapter.Step{
		Summary:  "Create " + p.String(),
		Facts:    append([]adapter.Fact{p.fact(state)}, rootFacts(p)...),
		Effects:  []adapter.Fact{p.fact(contentState(given.Content))},
		Targets:  []string{p.subject()},
		Diff:     p.diff(state, given.Content),
		Undo:     "Delete the file.",
		Deadline: changeDeadline,
	}
	if state != absent {
		step.Summary, step.Undo = "Replace the content of "+p.String(), "No copy of the old content is kept."
	}
	return []adapter.Step{step}, nil
}

func (p place) notFile() error {
	return adapter.Lacks(card.NeedsTarget, "%s names a folder, not a file", p.title()).Remedy("Name a file in it.")
}

func (w writer) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	given, err := decode(call.Request)
	if err != nil {
		return adapter.Result{}, err
	}
	var result adapter.Result
	err = w.change(ctx, call.Step, 1, func(places []place) error {
		err := places[0].write(given.Content, call.Step.Facts[0].Value != absent)
		if err == nil {
			result.Text = fmt.Sprintf("Wrote %s to %s", size(int64(len(given.Content))), places[0])
		}
		return err
	})
	return result, err
}

func (p place) write(content string, replace bool) error {
	dir, err := p.openParent(true)
	if err != nil {
		return p.refused(err)
	}
	defer closeQuietly(dir)
	var old fs.FileInfo
	if replace {
		if old, err = dir.Lstat(p.name()); err != nil {
			return p.refused(err)
		}
	}
	staged, err := stage(dir, old, func(file *os.File) error {
		_, err := file.WriteString(content)
		return err
	})
	if err != nil {
		return p.refused(err)
	}
	if !replace {
		err = renameNew(dir, staged, dir, p.name())
	} else if err = unchanged(dir, p.name(), old); err == nil { // syncing takes a while
		err = dir.Rename(staged, p.name())
	}
	if err != nil {
		return p.refused(errors.Join(err, dir.Remove(staged)))
	}
	return settle(dir)
}

func unchanged(dir *os.Root, name string, was fs.FileInfo) error {
	now, err := dir.Lstat(name)
	if err == nil && (!os.SameFile(was, now) || was.Size() != now.Size() || !was.ModTime().Equal(now.ModTime())) {
		return errChanging
	}
	return err
}
