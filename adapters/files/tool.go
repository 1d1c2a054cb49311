package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// These states are for tools alone.
const (
	// anyFolder pins no more, as a tool that is given a folder seldom changes all of it.
	anyFolder  = "a folder"
	unforeseen = "as an earlier step leaves it"
)

type touchedFile struct {
	Path place   `json:"path"`
	Keep keeping `json:"keep,omitzero"`
}

// Pin adds to another adapter's step the state of each file that it touches, a
// diff where the new content is known, and what an undo can do. It sets
// step.Data. Call it from Recheck too, with the call that holds the approved step.
func (f *Files) Pin(ctx context.Context, call adapter.Call, step *adapter.Step, touches []Touch) error {
	v := f.after(call.Earlier)
	approved, _ := f.decodeChange(call.Step) // empty in planning
	c, sentences := change{Op: opTool}, []string(nil)
	step.Unpinned = true
	if err := f.CheckReach(touches); err != nil {
		return err
	}
	var all []reached
	for _, touch := range touches {
		more, err := v.reachedBy(touch)
		if all = append(all, more...); err != nil {
			return err
		}
	}
	for _, touch := range all {
		p := touch.place
		if slices.ContainsFunc(c.Touched, func(t touchedFile) bool { return t.Path == p }) {
			continue
		}
		e, err := v.look(p)
		if err != nil {
			return err
		}
		pinned := call.Step.Fact(p.subject())
		if pinned == unforeseen && (e.node == nil || !e.node.touched) && v.changedBetweenSteps(ctx, call, e) {
			pinned = ""
		}
		state, held, err := e.toolState(ctx, pinned, afresh)
		if err != nil {
			return err
		}
		file, words := touchedFile{Path: p}, ""
		if file.Keep, words = v.planCopying(e, state); held && len(approved.Touched) > len(c.Touched) {
			file.Keep = approved.Touched[len(c.Touched)].Keep // the promise that was approved stands
		}
		if !slices.Contains(sentences, words) {
			sentences = append(sentences, words)
		}
		c.Touched = append(c.Touched, file)
		step.Facts = append(step.Facts, p.fact(state))
		if !sameRoots(*step, p) {
			step.Facts = append(step.Facts, rootFacts(p)...)
		}
		step.Targets = append(step.Targets, p.subject())
		step.Unpinned = step.Unpinned && (state == anyFolder || state == unforeseen)
		if step.Restorable = step.Restorable || state == absent || file.Keep.For > 0; step.KeptFor == 0 || file.Keep.OverLimit {
			step.KeptFor = file.Keep.For
		}
		e.showTouch(step, touch.Touch, state)
	}
	if len(all) == 2 && len(step.Files) == 2 && all[0].MovesToNext && all[1].Path != "" {
		step.Files[0].Op, step.Files[0].To = adapter.FileMove, step.Files[1].Path
		to := step.Fact(all[1].subject())
		step.Files[0].Overwrites, step.Files = to != absent && to != anyFolder && to != unforeseen, step.Files[:1]
	}
	if len(c.Touched) > 0 {
		step.Data, step.Undo = c.encode(), strings.Join(sentences, " ")
	}
	if slices.Equal(step.Facts, call.Step.Facts) && slices.Equal(c.Touched, approved.Touched) && len(c.Touched) > 0 {
		step.Undo, step.Files = call.Step.Undo, call.Step.Files
	}
	return nil
}

// changedBetweenSteps reports whether e is not as the last tool step of the action that touched it has left it.
func (v *view) changedBetweenSteps(ctx context.Context, call adapter.Call, e entry) bool {
	journal, err := v.trash.Journal(call.Action)
	var last trash.Entry
	for _, earlier := range journal {
		if earlier.After != "" && earlier.Path == e.String() && earlier.Time.After(last.Time) {
			last = earlier
		}
	}
	if err != nil || last.After == "" || e.kind == kindFolder {
		return err != nil
	}
	same, _ := e.is(ctx, last.After, afresh) // what cannot be read has changed
	return !same
}

// toolState returns pinned if e is still in that state, and otherwise the state that it is in.
func (e entry) toolState(ctx context.Context, pinned string, r rigor) (state string, held bool, err error) {
	switch {
	case pinned == unforeseen:
		return pinned, true, nil
	case e.node != nil && e.node.touched && e.kind != kindFolder:
		state = unforeseen
	case e.kind == kindFolder:
		state = anyFolder
	case e.kind == kindSpecial:
		state = "a pipe, a socket or a device"
	default:
		if held, err = e.is(ctx, pinned, r); held || err != nil {
			return pinned, held, err
		}
		state, err = e.state(ctx)
	}
	return state, state == pinned, err
}

// planCopying is planKeeping for a tool, which may write in place.
func (v *view) planCopying(e entry, state string) (keeping, string) {
	switch {
	case state == absent:
		keep, _ := v.promise("", 0) // an undo needs the journal's entry
		return keep, fmt.Sprintf("Undoing it deletes %s, if the call creates it.", e.place)
	case e.kind == kindFolder || e.kind == kindSpecial:
		return keeping{}, fmt.Sprintf("What is in %s is not kept, so changes there cannot be undone.", e.title())
	case e.size() > maxCopied:
		return keeping{}, fmt.Sprintf("%s is over %s and is not kept, so a change to it cannot be undone.", e.place, size(maxCopied))
	}
	return v.promise("", e.size())
}

func (e entry) showTouch(step *adapter.Step, touch Touch, state string) {
	file := adapter.FileChange{Op: adapter.FileTouch, Path: e.title(), Size: e.size(), Folder: e.kind == kindFolder}
	if touch.Edit != nil && state != unforeseen {
		if old, err := e.readText(); err == nil {
			if content, ok := touch.Edit(old); ok {
				touch.Content = &content
			}
		}
	}
	if touch.Content != nil {
		file.Op, file.Size, file.Overwrites = adapter.FileEdit, int64(len(*touch.Content)), state != absent
		if state == absent {
			file.Op = adapter.FileCreate
		}
		if state != unforeseen {
			step.Diff += e.diff(e, *touch.Content)
		}
	}
	step.Files = append(step.Files, file)
}

func toolEntryName(index, file int) string { return fmt.Sprintf("%d.%d", index, file) }

// Keep calls tool, which dispatches a step that Pin has pinned. Before that it
// checks the pins once more and copies the files; afterwards it records what the tool left.
func (f *Files) Keep(ctx context.Context, call adapter.Call, tool func() (adapter.Result, error)) (adapter.Result, error) {
	c, err := f.decodeChange(call.Step)
	if errors.Is(err, errNotOurs) {
		return tool()
	} else if err != nil {
		return adapter.Result{}, err
	}
	var places []place
	for _, file := range c.Touched {
		if call.Step.Fact(file.Path.subject()) != anyFolder {
			places = append(places, file.Path)
		}
	}
	release, err := hold(ctx, places)
	if err != nil {
		return adapter.Result{}, err
	}
	defer release()
	times := f.newRun(ctx, call.Action, "", place{}, keeping{})
	times.recordTimes(c, call.Index)
	if err := times.sync(); err != nil {
		return adapter.Result{}, c.Touched[0].Path.refused(err)
	}
	var all []*touching
	for i, file := range c.Touched {
		t := &touching{run: f.newRun(ctx, call.Action, toolEntryName(call.Index, i), file.Path, file.Keep)}
		all = append(all, t)
		if err := t.begin(file.Path, call.Step.Fact(file.Path.subject())); err != nil {
			for _, t := range all {
				t.discardCopy()
			}
			return adapter.Result{}, err
		}
	}
	result, err := tool()
	for _, t := range all {
		result.Left = append(result.Left, t.end(all))
	}
	return result, err
}

// touching is one file around a tool's run.
type touching struct {
	*run
	before entry
}

func (t *touching) begin(p place, pinned string) (err error) {
	if t.before, err = t.disk().look(p); err != nil {
		return err
	}
	if pinned == unforeseen {
		pinned = ""
	}
	state, held, err := t.before.toolState(t.ctx, pinned, recent)
	if err != nil {
		return err
	} else if !held && pinned != "" {
		return adapter.ErrDrift
	}
	t.entry.Before, t.entry.Made = state, len(p.missingFolders())
	if t.keep.For == 0 || t.before.kind != kindFile && t.before.kind != kindLink {
		t.entry.Promise = t.keep.Promise
		err = t.record()
	} else if kept, failure := t.prepareItem(); failure != nil {
		err = failure
	} else {
		t.discardCopy() // of an attempt that was cut off before it called the tool
		err = t.copy(t.before, kept)
	}
	if err = errors.Join(err, t.sync()); err != nil {
		return p.refused(err)
	}
	return nil
}

func (t *touching) discardCopy() {
	if t.entry.For > 0 {
		_ = os.Remove(t.trash.Location(t.entry)) // what stays expires in its time
	}
}

// end records what the tool left. If that fails, an undo treats it as unknown.
func (t *touching) end(all []*touching) adapter.Fact {
	ctx := context.WithoutCancel(t.ctx)
	now, err := t.disk().look(t.before.place)
	if err != nil {
		return now.fact("unknown")
	}
	state, same, err := now.toolState(ctx, t.entry.Before, afresh)
	if same && (now.kind != kindFile || now.info.Mode() == t.before.info.Mode()) {
		t.discardCopy()
	}
	renamed := slices.IndexFunc(all, func(other *touching) bool {
		return now.kind == kindAbsent && t.before.renamedTo(other.before) || other.before.renamedTo(t.before)
	})
	switch {
	case renamed >= 0 && now.kind == kindAbsent:
		t.entry.RenamedTo = all[renamed].entry.Name
	case renamed < 0 && !same && now.kind == kindFolder:
		state, err = now.wholeState(ctx, afresh)
	}
	if err != nil {
		return now.fact("unknown")
	}
	t.entry.After = state
	_ = errors.Join(t.record(), t.sync())
	return now.fact(state)
}

// renamedTo reports whether what e was is now at other's place.
func (e entry) renamedTo(other entry) bool {
	if e.info == nil || e.place == other.place {
		return false
	}
	now, err := other.lstat()
	return err == nil && os.SameFile(e.info, now) && e.info.ModTime().Equal(now.ModTime())
}

// reverseTool takes back all of a tool's changes to its files, or none.
func (v *view) reverseTool(ctx context.Context, c change, past adapter.Past, journal map[string]trash.Entry) (steps []adapter.Step, err error) {
	places, histories := map[string]place{}, map[string]history{}
	for i, file := range c.Touched {
		if !sameRoots(past.Step, file.Path) {
			return nil, file.Path.otherRoot()
		}
		name := toolEntryName(past.Index, i)
		e, recorded := journal[name]
		if !recorded && past.Finished {
			return nil, adapter.Lacks(card.NeedsTarget, "what %s was before is no longer kept", file.Path).Remedy("`ancient trash` lists what is kept.")
		}
		places[name] = file.Path
		histories[name] = history{before: e.Before, after: e.After, item: item{e.Store, past.Action, name}, made: e.Made, finished: e.After != ""}
	}
	for i := range c.Touched {
		name := toolEntryName(past.Index, i)
		// A rename over another file is taken back by restoring both.
		if to := journal[name].RenamedTo; to != "" && histories[to].before == absent {
			more, err := v.reverseMove(ctx, places[name], places[to], histories[to].moved(histories[name].before))
			if err != nil {
				return nil, err
			}
			steps = append(steps, more...)
			delete(histories, name)
			delete(histories, to)
		}
	}
	for i := range c.Touched {
		name := toolEntryName(past.Index, i)
		was := histories[name]
		if was.before == "" || was.before == anyFolder && was.after != absent {
			continue
		}
		if _, notKept := v.kept(places[name], was.item); notKept != nil && was.before == was.after {
			continue // the tool left it alone
		}
		more, err := v.reverse(ctx, places[name], was)
		if err != nil {
			return nil, err
		}
		if was.after == "" && len(more) > 0 {
			more[0].Summary += " (the call was cut off, so this may also take back a later edit)"
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// moved returns the history of the place that something in this state was renamed to.
func (h history) moved(state string) history {
	if h.after = state; state == anyFolder {
		h.after = ""
	}
	return h
}
