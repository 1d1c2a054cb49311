package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// run is one step that is changing one place.
type run struct {
	*Files
	ctx  context.Context
	keep keeping
	// entry is the step's entry in its action's journal.
	entry trash.Entry
	made  []place
	// unsynced are the paths of the folders and journals that have changed.
	unsynced []string
	// changed is set once the step can no longer say that it did nothing.
	changed bool
}

func (f *Files) newRun(ctx context.Context, action, name string, p place, keep keeping) *run {
	return &run{Files: f, ctx: ctx, keep: keep, entry: trash.Entry{Action: action, Name: name, Path: p.String()}}
}

// Run makes a step's change if its facts hold, while no other step can change its places.
func (h changer) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	c, err := h.decodeChange(call.Step)
	if err != nil {
		return adapter.Result{}, err
	}
	release, err := hold(ctx, c.places())
	if err != nil {
		return adapter.Result{}, err
	}
	defer release()
	found, same, err := h.disk().compare(ctx, c.places(), call.Step.Facts, recent)
	switch {
	case err != nil:
		return adapter.Result{}, err
	case !same || !sameRoots(call.Step, c.places()...):
		return adapter.Result{}, adapter.ErrDrift
	case ctx.Err() != nil:
		return adapter.Result{}, ctx.Err()
	}
	r := h.newRun(ctx, call.Action, strconv.Itoa(call.Index), c.Path, c.Keep)
	times := r.recordTimes(c, call.Index)
	text, err := r.apply(c, found, call.Params)
	switch {
	case err != nil && !r.changed:
		r.prune(r.made)
		r.restoreTimes(times, c.places())
		_ = r.sync() // a retry relies on the action's folder in the trash
		return adapter.Result{}, c.Path.refused(err)
	case err != nil: // not wrapped, as its kind must not say that nothing was done
		return adapter.Result{}, errors.Join(errors.New("it was done only in part: "+err.Error()), r.sync())
	}
	r.prune(c.Path.above(c.Prune))
	r.restoreTimes(c.Folders, c.places())
	if err := r.sync(); err != nil {
		return adapter.Result{}, fmt.Errorf("the change was made, but the disk did not confirm it (%w), so %w", err, adapter.ErrUnknown)
	}
	return adapter.Result{Text: text}, nil
}

func (r *run) apply(c change, found []entry, request []byte) (report string, err error) {
	switch c.Op {
	case opWrite, opEdit:
		text, err := r.disk().newText(c, request)
		if err != nil {
			return "", err
		}
		if report = "Edited " + c.Path.String(); c.Op == opWrite {
			report = fmt.Sprintf("Wrote %s to %s", size(int64(len(text))), c.Path)
		}
		return report, r.write(found[0], text)
	case opMove:
		return fmt.Sprintf("Moved %s to %s", c.Path, c.To), r.move(found[0], found[1])
	case opCopy:
		return fmt.Sprintf("Copied %s to %s", c.Path, c.To), r.copy(found[0], found[1])
	case opDelete:
		return "Deleted " + c.Path.String(), r.delete(found[0])
	case opRestore:
		kept, err := r.disk().existing(r.itemPlace(c.Item))
		if err != nil {
			return "", err
		}
		return "Restored " + c.Path.String(), r.move(kept, found[0])
	}
	return "", errNotOurs
}

// refused explains an error after which p is as it was.
func (p place) refused(err error) error {
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, errChanging) {
		return adapter.ErrDrift
	}
	return p.unusable(err)
}

func (r *run) record() error {
	r.entry.Time = time.Now()
	changed, err := r.trash.Record(r.entry)
	r.unsynced = append(r.unsynced, changed...)
	return err
}

// changedFolderOf notes that the folder that holds p has to be synced.
func (r *run) changedFolderOf(p place) { r.unsynced = append(r.unsynced, p.parent().onDisk()) }

func (r *run) sync() (err error) {
	slices.Sort(r.unsynced)
	for _, path := range slices.Compact(r.unsynced) {
		if failure := syncOpened(os.OpenFile(path, os.O_RDONLY|neverBlock, 0)); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	r.unsynced = nil
	return err
}

// missingFolders returns the folders above p that do not exist, nearest first.
func (p place) missingFolders() (missing []place) {
	for p = p.parent(); p.path != "."; p = p.parent() {
		if _, err := p.lstat(); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, p)
	}
	return missing
}

// makeParent opens the folder that holds p. It records the folders that are missing, then creates them.
func (r *run) makeParent(p place) (*os.Root, error) {
	dir, err := p.parent().openFolder()
	if !errors.Is(err, fs.ErrNotExist) {
		return dir, err
	}
	r.made = p.missingFolders()
	r.entry.Made = len(r.made)
	if err := r.record(); err != nil {
		return nil, err
	}
	for _, folder := range slices.Backward(r.made) {
		err := folder.inParent(func(dir *os.Root) error { return dir.Mkdir(folder.name(), 0o777) })
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		r.changedFolderOf(folder)
	}
	return p.parent().openFolder()
}

// prune removes those of these folders that are empty, in order.
func (r *run) prune(folders []place) {
	for _, folder := range folders {
		if info, err := folder.lstat(); err == nil && info.IsDir() && folder.remove() == nil {
			r.changedFolderOf(folder)
		}
	}
}

func (p place) inParent(do func(dir *os.Root) error) error {
	dir, err := p.parent().openFolder()
	if err != nil {
		return err
	}
	defer closeQuietly(dir)
	return do(dir)
}

func (p place) remove() error {
	return p.inParent(func(dir *os.Root) error { return dir.Remove(p.name()) })
}

// held maps each path that is being changed to a channel that closes
// afterwards. It outlives a reload of the configuration, as running steps do.
var held sync.Map

func hold(ctx context.Context, places []place) (release func(), err error) {
	var paths []string
	for _, p := range places {
		paths = append(paths, p.real())
	}
	done := make(chan struct{})
	release = func() {
		for _, path := range paths {
			held.CompareAndDelete(path, done)
		}
		close(done)
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		for {
			other, busy := held.LoadOrStore(path, done)
			if !busy {
				break
			}
			select {
			case <-other.(chan struct{}):
			case <-ctx.Done():
				release()
				return nil, ctx.Err()
			}
		}
	}
	return release, nil
}
