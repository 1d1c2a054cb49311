package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

func (v *view) planWrite(ctx context.Context, given params) ([]adapter.Step, error) {
	return v.planText(ctx, opWrite, v.find, given)
}

func (v *view) planEdit(ctx context.Context, given params) ([]adapter.Step, error) {
	return v.planText(ctx, opEdit, v.existing, given)
}

func (v *view) planText(ctx context.Context, op op, find func(place) (entry, error), given params) ([]adapter.Step, error) {
	p, err := v.roots.locateEntry(given.Path)
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(given.Path, "/") {
		return nil, p.notFile()
	}
	e, err := find(p)
	if err != nil {
		return nil, err
	}
	step, err := v.writeStep(ctx, op, e, given)
	return []adapter.Step{step}, err
}

func (v *view) writeStep(ctx context.Context, op op, e entry, given params) (adapter.Step, error) {
	if err := e.wantFile(); err != nil && e.kind != kindAbsent {
		return adapter.Step{}, err
	}
	before, err := e.state(ctx)
	text := given.Content
	if err == nil && op == opEdit {
		text, err = v.edited(e, given)
	}
	if err != nil {
		return adapter.Step{}, err
	}
	c, after := change{Op: op, Path: e.place}, []string{textState(text)}
	file := adapter.FileChange{Op: adapter.FileCreate, Path: e.String(), Size: int64(len(text))}
	var step adapter.Step
	if e.kind == kindAbsent {
		step = c.step("Create "+e.String(), file, []string{before}, after)
		step.Undo = "Undoing it deletes the file."
	} else {
		summary, words := "Replace the content of "+e.String(), ""
		if op == opEdit {
			summary = "Edit " + e.String()
		}
		file.Op, file.Overwrites = adapter.FileEdit, true
		c.Keep, words = v.planKeeping(e.place, e.size())
		step = c.Keep.promised(c.step(summary, file, []string{before}, after), words)
	}
	step.Diff = e.diff(e, text)
	return step, nil
}

// newText returns the content that a write or an edit leaves.
func (v *view) newText(c change, request []byte) (string, error) {
	given, err := decode(request)
	if err != nil || c.Op == opWrite {
		return given.Content, err
	}
	e, err := v.look(c.Path)
	if err != nil {
		return "", err
	}
	return v.edited(e, given)
}

// write replaces or creates a file in one rename.
func (r *run) write(to entry, text string) error {
	return r.stage(to, false, func(dir *os.Root, name string) error {
		mode := fs.FileMode(0o666)
		if to.kind == kindFile {
			mode = 0o600
		}
		file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		if _, err = file.WriteString(text); err == nil && to.kind == kindFile {
			err = inheritFrom(file, to)
		}
		if err == nil {
			err = file.Sync()
		}
		return errors.Join(err, file.Close())
	})
}

func inheritFrom(file *os.File, old entry) error {
	original, err := old.openOnDisk()
	if err != nil {
		return err
	}
	defer closeQuietly(original)
	return inherit(file, original, old.info, old.info.Mode().Perm())
}

// stage has build make a synced file or folder under a temporary name beside to, and then installs it.
func (r *run) stage(to entry, large bool, build func(dir *os.Root, name string) error) error {
	dir, err := r.makeParent(to.place)
	if err != nil {
		return err
	}
	defer closeQuietly(dir)
	return r.withTemporary(to.place, large, func(tmp place) error {
		if err := build(dir, tmp.name()); err != nil {
			return err
		}
		staged, err := r.disk().look(tmp)
		if err != nil || staged.kind == kindAbsent {
			return errChanging
		}
		return r.install(staged, to)
	})
}

// withTemporary calls use with a free name beside p, and removes what has that
// name afterwards, or after a crash. For something large that holds across a power cut too.
func (r *run) withTemporary(p place, large bool, use func(tmp place) error) error {
	tmp, err := r.trash.Reserve(p.parent().onDisk())
	if err != nil {
		return errors.New("the home's trash cannot be written: " + err.Error())
	}
	if large {
		r.unsynced = append(r.unsynced, tmp.Note, filepath.Dir(tmp.Note))
		err = r.sync()
	}
	if err == nil {
		err = use(p.parent().child(tmp.Name))
	}
	return errors.Join(err, tmp.Release())
}
