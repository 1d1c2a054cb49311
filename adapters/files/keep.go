package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// maxCopied is the most that is kept by copying it, where a rename will not do.
const maxCopied = 256 << 20

// keeping says where and for how long something is kept. It is zero if nothing is.
type keeping struct {
	trash.Promise
	Store string `json:"store,omitempty"`
}

// item names something that a step kept.
type item struct {
	Store  string `json:"store,omitempty"`
	Action string `json:"action"`
	Name   string `json:"name"`
}

func (f *Files) itemPlace(i item) place {
	return place{unnamedRoot(f.trash.Store(i.Store)), i.Action + "/" + i.Name}
}

// planKeeping decides how bytes at p are kept, and words that for the review.
func (v *view) planKeeping(p place, bytes int64) (keeping, string) {
	store, found := v.storeFor(p)
	if !found && bytes > maxCopied {
		return keeping{}, fmt.Sprintf("This cannot be undone: its disk has no place for a trash, and over %s is not copied to another.", size(maxCopied))
	}
	return v.promise(store, bytes)
}

func (v *view) promise(store string, bytes int64) (keeping, string) {
	promise := v.trash.Promise(bytes, v.reserved)
	days := count(int64(promise.For/(24*time.Hour)), "day")
	switch {
	case promise.For == 0:
		return keeping{}, "This cannot be undone: the trash is turned off."
	case promise.OverLimit:
		return keeping{promise, store}, fmt.Sprintf("It can be undone for only %s, as it does not fit in the trash's %s.", days, size(v.trash.Limit()))
	}
	return keeping{promise, store}, fmt.Sprintf("It can be undone for %s.", days)
}

// promised makes step say that it can be undone for as long as k lasts.
func (k keeping) promised(step adapter.Step, words string) adapter.Step {
	step.Restorable, step.KeptFor, step.Undo = k.For > 0, k.For, words
	return step
}

// storeFor returns a store on p's own disk: the home's, else one at the top of
// the disk, else one at the top of p's root. It is never one that an MCP server could read.
func (f *Files) storeFor(p place) (store string, found bool) {
	top, here := nearestDisk(p.parent().real())
	if _, home := nearestDisk(f.trash.Store("")); home == here {
		return "", true
	}
	for parent := filepath.Dir(top); parent != top; parent = filepath.Dir(top) {
		if _, above := nearestDisk(parent); above != here {
			break
		}
		top = parent
	}
	for _, folder := range []string{top, p.root.real} {
		_, onDisk := within(top, folder)
		shared := slices.ContainsFunc(f.shared, func(shared string) bool { _, in := within(shared, folder); return in })
		if store := f.trash.StoreIn(folder); onDisk && !shared && writable(folder) && checkStore(store) == nil {
			return store, true
		}
	}
	return "", false
}

// nearestDisk returns path, or the nearest folder above it that exists, and its disk.
func nearestDisk(path string) (string, disk) {
	info, err := os.Stat(path)
	switch {
	case err == nil:
		return path, diskOf(path, info)
	case path != filepath.Dir(path):
		return nearestDisk(filepath.Dir(path))
	}
	var unknown disk
	return path, unknown
}

// checkStore refuses a store that someone else has put in a folder such as /tmp.
func checkStore(store string) error {
	info, err := os.Lstat(store)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	folder, err := os.Stat(filepath.Dir(store))
	if err != nil {
		return err
	}
	// Elsewhere the owner says nothing: a share or a FAT disk may show any.
	if user, _ := ownerOf(info); !info.IsDir() || folder.Mode()&fs.ModeSticky != 0 && user != os.Geteuid() {
		return fmt.Errorf("%s is not Ancient's own folder", store)
	}
	return nil
}

// prepareItem records that the step keeps something, and returns the free place for it.
func (r *run) prepareItem() (entry, error) {
	r.entry.Store, r.entry.Promise = r.keep.Store, r.keep.Promise
	err := r.record()
	if err == nil && r.keep.Store != "" {
		var changed []string
		changed, err = r.trash.Prepare(r.keep.Store, r.entry.Action)
		r.unsynced, err = append(r.unsynced, changed...), errors.Join(err, checkStore(r.keep.Store))
	}
	if err != nil {
		return entry{}, errors.New("it cannot be kept for an undo: " + err.Error())
	}
	r.trash.Count(r.keep.Promise)
	return entry{place: r.itemPlace(item{r.keep.Store, r.entry.Action, r.entry.Name})}, nil
}

// install gives from, which is on the same disk, the place of to. What is there is kept as planned.
func (r *run) install(from entry, to entry) error {
	source, err := from.parent().openFolder()
	if err != nil {
		return err
	}
	defer closeQuietly(source)
	target, err := r.makeParent(to.place)
	if err != nil {
		return err
	}
	defer closeQuietly(target)
	if to.kind == kindAbsent {
		err = RenameNew(source, from.name(), target, to.name())
	} else {
		err = r.replace(source, from, target, to)
	}
	if err != nil {
		return err
	}
	r.changed = true
	r.changedFolderOf(from.place)
	r.changedFolderOf(to.place)
	if now, err := target.Lstat(to.name()); err == nil {
		carry(from.info, now)
	}
	return nil
}

func (r *run) replace(source *os.Root, from entry, target *os.Root, to entry) error {
	if now, err := target.Lstat(to.name()); err != nil || stamp(now) != stamp(to.info) { // writing from took a while
		return errChanging
	}
	if r.keep.For == 0 {
		return renameOver(source, from.name(), target, to.name())
	}
	kept, err := r.prepareItem()
	if err != nil {
		return err
	}
	// With a link, readers see the old file or the new one, and never neither.
	link := func(store *os.Root) error { return hardLink(target, to.name(), store, kept.name()) }
	if from.kind != kindFolder && kept.inParent(link) == nil {
		r.changedFolderOf(kept.place)
		if err = r.sync(); err == nil { // or a power cut could take the old file with it
			err = to.stillIn(target)
		}
		if err == nil {
			err = renameOver(source, from.name(), target, to.name())
		}
		if err != nil {
			return errors.Join(err, kept.remove())
		}
		return nil
	}
	if err := r.move(to, kept); err != nil {
		return err
	}
	return RenameNew(source, from.name(), target, to.name())
}

// stillIn fails if e has been replaced or written. It ignores the change time, which linking moves.
func (e entry) stillIn(dir *os.Root) error {
	if now, err := dir.Lstat(e.name()); err != nil || !os.SameFile(e.info, now) || unstamped(stamp(now)) != unstamped(stamp(e.info)) {
		return errChanging
	}
	return nil
}
