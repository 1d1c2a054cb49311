package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const maxEntries = 1_000_000

// view is the disk with the earlier steps of a plan or draft laid over it. All
// looking goes through one; without earlier steps it is the disk itself.
type view struct {
	*Files
	top      node
	absorbed int
	// reserved is how much of the trash's limit the earlier steps take.
	reserved int64
	// These spare a long plan from reading the same thing for each step.
	indexes  map[place]index
	journals map[string]map[string]trash.Entry
}

func (f *Files) disk() *view { return &view{Files: f} }

// after returns the view after these steps, taking up where the last call left off.
func (f *Files) after(earlier *adapter.Earlier) *view {
	if earlier == nil {
		return f.disk()
	}
	v, ok := earlier.Memo.(*view)
	if !ok || v.Files != f {
		v = f.disk()
		earlier.Memo = v
	}
	for ; v.absorbed < len(earlier.Steps); v.absorbed++ {
		v.absorb(earlier.Steps[v.absorbed])
	}
	return v
}

// look returns what is at exactly p. It follows no link.
func (v *view) look(p place) (entry, error) {
	n, source, err := v.trace(p)
	if err != nil {
		return entry{place: p}, err
	}
	var info fs.FileInfo
	if source != (place{}) {
		if info, err = source.lstat(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return entry{place: p}, p.unusable(err)
		}
	}
	return newEntry(p, n, source, info), nil
}

func newEntry(p place, n *node, source place, info fs.FileInfo) entry {
	e := entry{place: p, source: source, info: info, node: n}
	switch {
	case info != nil:
		e.kind = kindOf(info)
	case n != nil && n.text != nil:
		e.kind = kindFile
	case n != nil && n.folder:
		e.kind = kindFolder
	}
	return e
}

// namesOnDisk returns the names that a folder has before the earlier steps.
func (e entry) namesOnDisk() ([]string, error) {
	if e.info == nil {
		return nil, nil
	}
	folder, err := e.openOnDisk()
	if err != nil {
		return nil, e.unusable(err)
	}
	defer closeQuietly(folder)
	names, err := folder.Readdirnames(maxEntries + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, e.unusable(err)
	}
	if len(names) > maxEntries {
		return nil, e.tooMany()
	}
	return slices.DeleteFunc(names, trash.IsStore), nil
}

func (p place) tooMany() error {
	return adapter.Lacks(card.NeedsTarget, "%s has more than %d entries", p.title(), maxEntries).Remedy("Name something in it.")
}

// names returns the sorted names in a folder.
func (e entry) names() ([]string, error) {
	names, err := e.namesOnDisk()
	if e.node != nil {
		names = slices.DeleteFunc(names, func(name string) bool { n := e.node.child(name); return n != nil && n.replaced })
		for name, n := range e.node.children {
			if n.folder || n.text != nil || n.origin != (place{}) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// children returns the entries with these names in a folder, but for those that have gone since.
func (e entry) children(names []string) ([]entry, error) {
	lstat := place.lstat
	if e.info != nil && len(names) > 0 {
		dir, err := e.source.openFolder()
		if err != nil {
			return nil, e.unusable(err)
		}
		defer closeQuietly(dir)
		lstat = func(p place) (fs.FileInfo, error) {
			if p.parent() == e.source {
				return dir.Lstat(p.name())
			}
			return p.lstat()
		}
	}
	children := make([]entry, 0, len(names))
	for _, name := range names {
		var info fs.FileInfo
		n, source := e.node.descend(e.source, name)
		if source != (place{}) {
			var err error
			if info, err = lstat(source); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, e.child(name).unusable(err)
			}
		}
		if child := newEntry(e.child(name), n, source, info); child.kind != kindAbsent {
			children = append(children, child)
		}
	}
	return children, nil
}

// all returns everything in a folder, by name.
func (e entry) all() ([]entry, error) {
	names, err := e.names()
	if err != nil {
		return nil, err
	}
	return e.children(names)
}

// walk visits everything below a folder, in order. It follows no link, and
// refuses a folder that another disk is mounted in.
func (e entry) walk(ctx context.Context, visit func(entry) error) error {
	visited := 0
	var descend func(folder entry) error
	descend = func(folder entry) error {
		children, err := folder.all()
		if visited += len(children); visited > maxEntries {
			return e.tooMany()
		}
		for i := 0; i < len(children) && err == nil; i++ {
			child := children[i]
			if child.mountedIn(folder) {
				return adapter.Lacks(card.NeedsTarget, "another disk is mounted at %s", child.place).Remedy("Name what is in it, or beside it.")
			}
			if err = errors.Join(ctx.Err(), visit(child)); err == nil && child.kind == kindFolder {
				err = descend(child)
			}
		}
		return err
	}
	if e.kind != kindFolder {
		return nil
	}
	return descend(e)
}

func (e entry) mountedIn(folder entry) bool {
	return e.kind == kindFolder && e.info != nil && folder.info != nil && e.source.parent() == folder.source &&
		diskOf(e.source.real(), e.info) != diskOf(folder.source.real(), folder.info)
}

// describe returns e's line in a review's summary. A folder is counted as far as it can be read.
func (e entry) describe(ctx context.Context, op adapter.FileOp) adapter.FileChange {
	change := adapter.FileChange{Op: op, Path: e.String(), Size: e.size(), Folder: e.kind == kindFolder}
	_ = e.walk(ctx, func(below entry) error {
		if below.kind != kindFolder {
			change.Entries++
			change.Size += below.size()
		}
		return nil
	})
	return change
}
