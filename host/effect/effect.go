// Package effect works out what a plan leaves changed when all its steps have
// run. A file that is created, edited and then moved is one new file.
package effect

import (
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
)

// File is the net change at one path.
type File struct {
	Path string
	// Op is what brought the file to Path, or FileEdit or FileTouch if it was there already.
	Op adapter.FileOp
	// From is where a moved or copied file came from.
	From string
	// Edited says that its content changes too; Replaces, that another file was at Path.
	Edited, Replaces bool
	Folder           bool
	Entries          int
	// Steps are the indexes of the steps that change it.
	Steps []int
}

// Net is the effect of a list of steps.
type Net struct {
	// Files are sorted by path.
	Files []*File
	// Changes counts the steps' changes to files, and Calls the steps that change something else.
	Changes, Calls int
}

// Of returns the net effect of steps, in time proportional to their number.
func Of(steps []action.Step) (net Net) {
	t := tracker{present: map[string]*File{}, removed: map[string]*File{}, children: map[string]map[string]bool{}}
	for i := range steps {
		if len(steps[i].Files) == 0 && !steps[i].ReadOnly {
			net.Calls++
		}
		for _, change := range steps[i].Files {
			t.apply(change, i)
			net.Changes++
		}
	}
	for path, f := range t.present {
		if old := t.removed[path]; old != nil {
			f.Replaces, f.Steps = true, slices.Compact(slices.Sorted(slices.Values(append(f.Steps, old.Steps...))))
			delete(t.removed, path)
		}
		if f.Op == adapter.FileMove && f.From == path { // it ends where it began
			if f.Op, f.From = adapter.FileEdit, ""; !f.Edited {
				continue
			}
		}
		net.Files = append(net.Files, f)
	}
	net.Files = slices.AppendSeq(net.Files, maps.Values(t.removed))
	slices.SortFunc(net.Files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return net
}

// Split divides a path into its folder, which ends in a slash or a root's colon, and its name.
func Split(path string) (folder, name string) {
	at := strings.LastIndexByte(path, '/')
	if at < 0 {
		at = strings.IndexByte(path, ':')
	}
	return path[:at+1], path[at+1:]
}

type tracker struct {
	// present holds the changed files by where they are now; removed, by where they began.
	present, removed map[string]*File
	// children indexes the paths in present, and their parents, by folder.
	children map[string]map[string]bool
}

func (t *tracker) apply(c adapter.FileChange, step int) {
	c.Path, c.To = strings.TrimSuffix(c.Path, "/"), strings.TrimSuffix(c.To, "/")
	var f *File
	switch c.Op {
	case adapter.FileEdit, adapter.FileTouch:
		if f = t.present[c.Path]; f == nil {
			f = &File{Op: c.Op}
		}
		f.Edited, c.To, c.Overwrites = true, c.Path, false
	case adapter.FileDelete:
		t.remove(c, c.Path, step)
		return
	case adapter.FileMove:
		f = t.take(c, c.Path)
	case adapter.FileCopy:
		f = &File{Op: c.Op, From: c.Path, Folder: c.Folder, Entries: c.Entries}
	default:
		f, c.To = &File{Op: c.Op, Folder: c.Folder, Entries: c.Entries}, c.Path
	}
	if c.Overwrites {
		t.remove(adapter.FileChange{}, c.To, step)
	}
	f.Steps = append(f.Steps, step)
	t.put(c.To, f)
	if c.Op == adapter.FileMove {
		for _, inner := range t.takeInside(c.Path) {
			t.put(c.To+strings.TrimPrefix(inner.Path, c.Path), inner)
		}
	}
}

// take lifts the file at path out of the tree. One that was there from the start is then a move.
func (t *tracker) take(c adapter.FileChange, path string) *File {
	f := t.present[path]
	delete(t.present, path)
	if f == nil {
		f = &File{Op: adapter.FileEdit, Folder: c.Folder, Entries: c.Entries}
	}
	if f.Op == adapter.FileEdit || f.Op == adapter.FileTouch {
		f.Op, f.From = adapter.FileMove, path
	}
	return f
}

func (t *tracker) takeInside(folder string) (inside []*File) {
	for path := range t.children[folder] {
		if f := t.present[path]; f != nil {
			inside = append(inside, f)
			delete(t.present, path)
		}
		inside = append(inside, t.takeInside(path)...)
	}
	delete(t.children, folder)
	return inside
}

// remove deletes what is at path. Only what was there before the plan is a loss.
func (t *tracker) remove(c adapter.FileChange, path string, step int) {
	for _, f := range append(t.takeInside(path), t.take(c, path)) {
		if f.Op == adapter.FileMove {
			t.removed[f.From] = &File{Path: f.From, Op: adapter.FileDelete, Folder: f.Folder, Entries: f.Entries, Steps: append(f.Steps, step)}
		}
	}
}

func (t *tracker) put(path string, f *File) {
	f.Path, t.present[path] = path, f
	for at := strings.LastIndexByte(path, '/'); at > 0; at = strings.LastIndexByte(path, '/') {
		folder := path[:at]
		if t.children[folder] == nil {
			t.children[folder] = map[string]bool{}
		}
		t.children[folder][path], path = true, folder
	}
}
