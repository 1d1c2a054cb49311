package files

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// A change to a file moves the modification time of its folder. The first step
// of an action that changes a folder records that time. An undo takes that step
// back last, and then sets the time back if the folder has the same names again.

// timed holds the folders whose time an action has recorded, so that a long plan
// lists each only once. Losing an entry costs another listing.
var timed, _ = lru.New[timedFolder, struct{}](1 << 14) // fails only for a size below one

type timedFolder struct {
	action, path string
	inode        uint64
}

func timesEntryName(index int) string { return fmt.Sprintf("%d.folders", index) }

// namesDigest is empty if the folder cannot be listed.
func (e entry) namesDigest() string {
	names, err := e.names()
	if err != nil {
		return ""
	}
	return digestOfNames(names)
}

// recordTimes records the times of the folders that c is about to change. A
// failure costs only those times, so it does not stop the step.
func (r *run) recordTimes(c change, index int) []trash.Folder {
	entry := trash.Entry{Action: r.entry.Action, Name: timesEntryName(index), Time: time.Now()}
	for _, p := range c.changedFolders() {
		folder, err := r.disk().look(p)
		for err == nil && folder.kind == kindAbsent && folder.path != "." {
			folder, err = r.disk().look(folder.parent())
		}
		if err != nil || folder.kind != kindFolder {
			continue
		}
		_, inode := identityOf(folder.info)
		key := timedFolder{entry.Action, folder.real(), inode}
		if timed.Contains(key) {
			continue
		}
		if c.Op != opTool { // a tool may change nothing, and then no step takes it back
			timed.Add(key, struct{}{})
		}
		entry.Folders = append(entry.Folders, trash.Folder{Path: key.path, Modified: folder.info.ModTime(), Names: folder.namesDigest()})
	}
	if len(entry.Folders) > 0 {
		// Kept files rely on the action's folder, so that is synced. The times are not worth it.
		created, _ := r.trash.Prepare("", entry.Action)
		r.unsynced = append(r.unsynced, created...)
		_, _ = r.trash.Record(entry)
	}
	return entry.Folders
}

// changedFolders returns the folders whose names c changes. Some may not exist yet.
func (c change) changedFolders() (folders []place) {
	switch c.Op {
	case opTool:
		for _, file := range c.Touched {
			folders = append(folders, file.Path.parent())
		}
	case opCopy:
		folders = append(folders, c.To.parent())
	default:
		for _, p := range slices.Concat(c.places(), c.Path.above(c.Prune)) {
			folders = append(folders, p.parent())
		}
	}
	slices.SortFunc(folders, func(a, b place) int { return strings.Compare(a.real(), b.real()) })
	return slices.Compact(folders)
}

// withTimes has the steps of an undo set back the times of these folders.
func (f *Files) withTimes(steps []adapter.Step, folders []trash.Folder) []adapter.Step {
	for i := 0; i < len(steps) && len(folders) > 0; i++ {
		c, _ := f.decodeChange(steps[i]) // it has just been encoded
		c.Folders = folders
		steps[i].Data = c.encode()
	}
	return steps
}

// restoreTimes sets back the times of those folders that have the names that they had then, in the roots of places.
func (r *run) restoreTimes(folders []trash.Folder, places []place) {
	for _, was := range folders {
		for _, p := range places {
			path, inside := within(p.root.real, was.Path)
			if !inside {
				continue
			}
			folder, err := r.disk().look(place{p.root, path})
			if err == nil && folder.kind == kindFolder && was.Names != "" && folder.namesDigest() == was.Names {
				// Only the folder's owner may do this.
				_ = folder.inParent(func(dir *os.Root) error { return dir.Chtimes(folder.name(), time.Time{}, was.Modified) })
			}
			break
		}
	}
}
