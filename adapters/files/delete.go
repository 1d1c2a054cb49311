package files

import (
	"context"
	"fmt"
	"os"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func (v *view) planDelete(ctx context.Context, given params) (steps []adapter.Step, err error) {
	doomed, _, err := v.selected(given.Path, given.Matching, func(e entry) bool { return given.Recursive || e.kind != kindFolder })
	if err != nil {
		return nil, err
	}
	defer func(reserved int64) { v.reserved = reserved }(v.reserved) // the steps are counted again when they join the plan
	for _, e := range doomed {
		step, err := v.deleteStep(ctx, change{Op: opDelete}, e, given)
		if err != nil {
			return nil, err
		}
		c, _ := v.decodeChange(step) // it has just been encoded
		steps, v.reserved = append(steps, step), v.reserved+c.Keep.Counted()
	}
	return steps, nil
}

// deleteStep completes c, which is a delete.
func (v *view) deleteStep(ctx context.Context, c change, e entry, given params) (adapter.Step, error) {
	if e.kind == kindAbsent {
		return adapter.Step{}, e.missing()
	}
	if err := v.holdsNoRoot(e); err != nil {
		return adapter.Step{}, err
	}
	state, err := e.state(ctx)
	full := e.kind == kindFolder && state != emptyFolder
	if err == nil && full && !given.Recursive {
		err = adapter.Lacks(card.NeedsTarget, "%s is a folder that is not empty", e.place).
			Remedy("Set recursive to delete it with all that is in it.")
	} else if err == nil && full {
		state, err = e.wholeState(ctx, afresh)
	}
	if err != nil {
		return adapter.Step{}, err
	}
	file, summary := e.describe(ctx, adapter.FileDelete), "Delete "+e.String()
	switch {
	case full:
		summary = fmt.Sprintf("Delete the folder %s and all in it (%s, %s)", e.place, count(file.Entries, "file"), size(file.Size))
	case e.kind == kindFolder:
		summary = "Delete the empty folder " + e.String()
	case e.kind == kindLink:
		summary = "Delete the link " + e.String()
	}
	words := "This cannot be undone: it is deleted for good, as was asked."
	if c.Path = e.place; given.Permanent {
		summary += " for good"
	} else {
		c.Keep, words = v.planKeeping(e.place, file.Size)
	}
	return c.Keep.promised(c.step(summary, file, []string{state}, []string{absent}), words), nil
}

func (r *run) delete(e entry) error {
	if r.keep.For == 0 {
		return r.destroy(e)
	}
	kept, err := r.prepareItem()
	if err != nil {
		return err
	}
	return r.move(e, kept)
}

// destroy removes e for good. A folder is renamed first, so that a part of it is never left under its name.
func (r *run) destroy(e entry) error {
	r.changedFolderOf(e.place)
	if e.kind != kindFolder {
		return e.remove()
	}
	return r.withTemporary(e.place, true, func(tmp place) error {
		err := e.inParent(func(dir *os.Root) error { return RenameNew(dir, e.name(), dir, tmp.name()) })
		r.changed = r.changed || err == nil
		r.changedFolderOf(e.place)
		return err
	})
}
