package files

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// restorer takes steps back. Its own steps are ordinary moves, deletes and
// restores, so they can be taken back in turn.
type restorer struct{ changer }

func (restorer) Plan(context.Context, adapter.Request) ([]adapter.Step, error) {
	return nil, adapter.Lacks(card.NeedsCapability, "files are restored only by an undo").Remedy("Undo the action that changed them.")
}

// Recheck never offers another step, as that would replace a later edit.
func (h restorer) Recheck(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	c, err := h.decodeChange(call.Step)
	if err != nil {
		return call.Step, err
	}
	_, same, err := h.after(call.Earlier).compare(ctx, c.places(), call.Step.Facts, afresh)
	if err == nil && (!same || !sameRoots(call.Step, c.places()...)) {
		err = adapter.Lacks(card.NeedsTarget, "%s has changed since this undo was planned", c.places()[len(c.places())-1]).
			Remedy("Ask for the undo again, to see what can still be taken back.")
	}
	if err == nil && c.Op == opRestore {
		_, err = h.kept(c.Path, c.Item)
	}
	return call.Step, err
}

// Reverse implements adapter.Restorer.
func (h restorer) Reverse(ctx context.Context, past adapter.Past) ([]adapter.Step, error) {
	c, err := h.decodeChange(past.Step)
	if err != nil {
		return nil, err
	}
	v := h.after(past.Earlier)
	journal, err := v.journal(past.Action)
	if err != nil {
		return nil, err
	}
	reverse := v.reverseChange
	if c.Op == opTool {
		reverse = v.reverseTool
	}
	steps, err := reverse(ctx, c, past, journal)
	return h.withTimes(steps, journal[timesEntryName(past.Index)].Folders), err
}

func (v *view) reverseChange(ctx context.Context, c change, past adapter.Past, journal map[string]trash.Entry) ([]adapter.Step, error) {
	if !sameRoots(past.Step, c.places()...) {
		return nil, c.Path.otherRoot()
	}
	name := strconv.Itoa(past.Index)
	was := history{
		item: item{c.Keep.Store, past.Action, name}, made: journal[name].Made, finished: past.Finished,
		before: past.Step.Facts[len(c.places())-1].Value, after: past.Step.Effects[len(past.Step.Effects)-1].Value,
	}
	switch c.Op {
	case opMove:
		return v.reverseMove(ctx, c.Path, c.To, was)
	case opCopy:
		return v.reverseCopy(ctx, c.Path, c.To, was)
	}
	return v.reverse(ctx, c.Path, was)
}

// reverseCopy deletes the copy at to, unless its original has gone and it may be the only one.
func (v *view) reverseCopy(ctx context.Context, from, to place, was history) ([]adapter.Step, error) {
	steps, err := v.reverse(ctx, to, was)
	found, _, unseen := v.compare(ctx, []place{from, to}, nil, alike)
	if len(steps) > 0 && (unseen != nil || found[0].kind == kindAbsent && found[1].kind != kindAbsent) {
		return nil, adapter.Lacks(card.NeedsTarget, "%s is no longer there, so its copy %s may be the only one", from, to).
			Remedy("Delete the copy, if it is not needed.")
	}
	return steps, err
}

func (v *view) journal(action string) (entries map[string]trash.Entry, err error) {
	if entries, ok := v.journals[action]; ok {
		return entries, nil
	}
	if entries, err = v.trash.Journal(action); err == nil {
		v.journals = map[string]map[string]trash.Entry{action: entries}
	}
	return entries, err
}

// history is what a step did, or was about to do, at one place.
type history struct {
	// after is empty if it is not known.
	before, after string
	item          item
	made          int
	finished      bool
}

// reverse returns the steps that put p back as it was.
func (v *view) reverse(ctx context.Context, p place, was history) ([]adapter.Step, error) {
	now, err := v.look(p)
	if err != nil {
		return nil, err
	}
	if now.kind == kindAbsent && was.before == absent {
		return v.unmake(ctx, p, was.made)
	}
	// Where nothing is there now, bringing the old file back loses nothing.
	asLeft := was.after == "" || now.kind == kindAbsent
	if !asLeft {
		if asLeft, err = now.is(ctx, was.after, alike); err != nil {
			return nil, err
		}
	}
	if was.before == absent {
		if !asLeft {
			return nil, p.changedSince()
		}
		return one(v.deleteStep(ctx, change{Op: opDelete, Prune: v.emptied(p, was.made)}, now, params{Recursive: true}))
	}
	kept, notKept := v.kept(p, was.item)
	if notKept != nil || !asLeft || !was.finished {
		if asBefore, err := now.is(ctx, was.before, alike); err != nil || asBefore {
			return nil, err
		}
	}
	if !asLeft {
		return nil, p.changedSince()
	}
	if notKept != nil {
		return nil, notKept
	}
	return one(v.restoreStep(ctx, now, kept, was.item))
}

// reverseMove moves back what is at to. An edit made since travels with it, so none is lost.
func (v *view) reverseMove(ctx context.Context, from, to place, was history) ([]adapter.Step, error) {
	found, _, err := v.compare(ctx, []place{from, to}, nil, alike)
	if err != nil {
		return nil, err
	}
	origin, moved := found[0], found[1]
	switch {
	case moved.kind == kindAbsent && origin.kind != kindAbsent:
		return v.unmake(ctx, to, was.made)
	case moved.kind == kindAbsent:
		return nil, adapter.Lacks(card.NeedsTarget, "%s is no longer there", to).Remedy("First undo the action that moved or deleted it.")
	case origin.kind != kindAbsent && was.finished:
		return nil, adapter.Lacks(card.NeedsTarget, "something else is at %s now", from).Remedy("Move that away, and ask for the undo again.")
	case origin.kind != kindAbsent: // a move between disks that was cut off has left a copy
		if was.after, err = origin.wholeState(ctx, afresh); err != nil {
			return nil, err
		}
		return v.reverse(ctx, to, was)
	}
	step, err := v.transferStep(ctx, change{Op: opMove, Prune: v.emptied(to, was.made)}, moved, origin)
	if err != nil {
		return nil, err
	}
	asLeft, err := moved.is(ctx, was.after, alike)
	if !asLeft && was.after != "" {
		step.Summary += " (it has changed since, and keeps those changes)"
	}
	return one(step, err)
}

func (v *view) restoreStep(ctx context.Context, now, kept entry, from item) (adapter.Step, error) {
	before, err := now.wholeState(ctx, afresh)
	if err != nil {
		return adapter.Step{}, err
	}
	kept.place = now.place // errors and the review never name the trash
	after, err := kept.wholeState(ctx, afresh)
	if err != nil {
		return adapter.Step{}, err
	}
	c, file := change{Op: opRestore, Path: now.place, Item: from}, kept.describe(ctx, adapter.FileRestore)
	if now.kind == kindAbsent {
		step := c.step("Bring back "+now.String(), file, []string{before}, []string{after})
		step.Undo = "Undoing it deletes it again."
		return step, nil
	}
	var words string
	c.Keep, words = v.planKeeping(now.place, now.describe(ctx, adapter.FileDelete).Size)
	summary := "Restore the earlier content of " + now.String()
	if file.Overwrites = true; now.kind == kindFile && kept.kind == kindFile {
		file.Op = adapter.FileEdit
		if now.info != nil && now.info.Mode() != kept.info.Mode() {
			summary += fmt.Sprintf(", and its mode of %04o (now %04o)", kept.info.Mode().Perm(), now.info.Mode().Perm())
		}
	}
	step := c.Keep.promised(c.step(summary, file, []string{before}, []string{after}), words)
	if text, err := kept.readText(); err == nil {
		step.Diff = now.diff(now, text)
	}
	return step, nil
}

// kept returns the item that holds what was at p.
func (f *Files) kept(p place, i item) (entry, error) {
	e, err := f.disk().look(f.itemPlace(i))
	if err == nil && e.kind == kindAbsent {
		err = adapter.Lacks(card.NeedsTarget, "%s is no longer kept: it was restored already, its time ran out, or the trash was emptied", p).
			Remedy("`ancient trash` lists what is kept.")
	}
	return e, err
}

// emptied returns how many of the made folders above p hold nothing else.
func (v *view) emptied(p place, made int) (n int) {
	for _, above := range p.above(made) {
		folder, err := v.look(above)
		if err != nil || folder.kind != kindFolder && folder.kind != kindAbsent {
			break
		}
		names, err := folder.names()
		if err != nil || slices.ContainsFunc(names, func(name string) bool { return name != p.name() }) {
			break
		}
		p, n = above, n+1
	}
	return n
}

// unmake returns the step that removes the folders that were made for p, which is not there.
func (v *view) unmake(ctx context.Context, p place, made int) ([]adapter.Step, error) {
	folders := p.above(v.emptied(p, made))
	for i, folder := range folders {
		if e, err := v.look(folder); err == nil && e.kind == kindFolder {
			return one(v.deleteStep(ctx, change{Op: opDelete, Prune: len(folders) - i - 1}, e, params{}))
		}
	}
	return nil, nil
}

func one(step adapter.Step, err error) ([]adapter.Step, error) {
	if err != nil {
		return nil, err
	}
	return []adapter.Step{step}, nil
}

func (p place) changedSince() error {
	return adapter.Lacks(card.NeedsTarget, "%s has changed since, and an undo would lose that change", p).
		Remedy("First undo the later change, or move the file away.")
}

func (p place) otherRoot() error {
	return adapter.Lacks(card.NeedsTarget, "the root of %s is no longer the folder that the action changed", p).
		Remedy("Set it back under [files.roots] in ancient.toml.")
}
