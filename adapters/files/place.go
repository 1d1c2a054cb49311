package files

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxPath       = 4096
	subjectPrefix = "file "
)

var rootName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

type roots []Root

func newRoots(list []Root) roots {
	return slices.SortedFunc(slices.Values(list), func(a, b Root) int { return strings.Compare(a.Name, b.Name) })
}

func (r roots) find(name string) (Root, bool) {
	i := slices.IndexFunc(r, func(root Root) bool { return root.Name == name })
	if i < 0 {
		i = slices.IndexFunc(r, func(root Root) bool { return strings.EqualFold(root.Name, name) })
	}
	if i < 0 {
		return Root{}, false
	}
	return r[i], true
}

func (r roots) prefixes() string {
	var names []string
	for _, root := range r {
		names = append(names, root.Name+":")
	}
	return strings.Join(names, " ")
}

// open is called for each operation, as a disk may have been mounted since the last.
func (r Root) open() (*os.Root, error) {
	dir, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, adapter.Lacks(card.NeedsProvider, "the folder of the root %q cannot be opened: %v", r.Name, err).
			Remedy("Create or mount it, or correct [files.roots] in ancient.toml.")
	}
	return dir, nil
}

// place is a clean, slash-separated path inside a root.
type place struct {
	root Root
	path string
}

// locate reads a path as a request gives it. It does not touch the disk.
func (r roots) locate(text string) (place, error) {
	if len(text) > maxPath || strings.Contains(text, "\x00") {
		return place{}, adapter.Lacks(card.NeedsParameter, "the path is longer than %d bytes or holds a NUL character", maxPath).
			Remedy("Give a path such as notes.txt.")
	}
	name, rest, found := strings.Cut(text, ":")
	root, known := r.find(name)
	if !found || !known && !rootName.MatchString(name) {
		name, rest = Workspace, text
		root, known = r.find(name)
	}
	if !known {
		return place{}, adapter.Lacks(card.NeedsTarget, "there is no root named %q; the roots are %s", name, r.prefixes()).
			Remedy("Add it under [files.roots] in ancient.toml, or write %s:%s if the colon is part of the name.", Workspace, text)
	}
	clean := path.Clean(filepath.ToSlash(rest))
	if !filepath.IsLocal(clean) || strings.HasPrefix(rest, "~/") {
		return place{}, adapter.Lacks(card.NeedsTarget, "%q is not a path inside %s", text, root.title()).
			Remedy(`Give a path from the top of a root (%s), with no leading "/" or "..". Other folders can be named under [files.roots] in ancient.toml.`, r.prefixes())
	}
	return place{root, clean}, nil
}

// locateEntry is locate for a path that has to name something in a root.
func (r roots) locateEntry(text string) (place, error) {
	p, err := r.locate(text)
	if err == nil && p.path == "." {
		err = adapter.Lacks(card.NeedsParameter, "the path %q names %s itself", text, p.root.title()).Remedy("Name a file in it.")
	}
	return p, err
}

// about returns the place that a fact of an approved step describes.
func (r roots) about(fact adapter.Fact) (place, error) {
	return r.locateEntry(strings.TrimPrefix(fact.Subject, subjectPrefix))
}

// rootFacts pin the folders behind these places. They belong to the step, not to
// the capability's identity, so that a change to any other root is no drift.
func rootFacts(places ...place) (facts []adapter.Fact) {
	for _, p := range places {
		facts = append(facts, adapter.Fact{Subject: "root " + p.root.Name, Value: p.root.Dir})
	}
	return slices.Compact(facts)
}

func (r Root) title() string {
	if r.Name == Workspace {
		return "the workspace"
	}
	return "the root " + r.Name
}

// String is the one spelling of a place, which locate reads back.
func (p place) String() string {
	if p.root.Name == Workspace && !strings.ContainsAny(p.path, ":~") {
		return p.path
	}
	return p.root.Name + ":" + p.path
}

// title is String for a sentence.
func (p place) title() string {
	if p.path == "." {
		return p.root.title()
	}
	return p.String()
}

func (p place) subject() string { return subjectPrefix + p.String() }
func (p place) fact(value string) adapter.Fact {
	return adapter.Fact{Subject: p.subject(), Value: value}
}
func (p place) parent() place           { return place{p.root, path.Dir(p.path)} }
func (p place) child(name string) place { return place{p.root, path.Join(p.path, name)} }
func (p place) name() string            { return path.Base(p.path) }

func (p place) missing() error {
	list := "list files"
	if p.parent().String() != "." {
		list += " in " + strings.TrimSuffix(p.parent().String(), ".")
	}
	return adapter.Lacks(card.NeedsTarget, "there is nothing named %q in %s", p.path, p.root.title()).
		Remedy("Give the exact name; %q shows what is there.", list)
}

// unusable explains an error of the file system, before anything has changed.
func (p place) unusable(err error) error {
	if _, explained := errors.AsType[*adapter.Unavailable](err); explained || isCancellation(err) {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return p.missing()
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return adapter.Lacks(card.NeedsTarget, "%s cannot be used: %v", p.title(), err).
		Remedy("Check that it lies inside %s, not behind a link that leads out, and that Ancient's user may use it.", p.root.title())
}

// openParent opens the folder that holds p, one step at a time. It follows no
// link, so what changes is what the review named.
func (p place) openParent(create bool) (*os.Root, error) {
	dir, err := p.root.open()
	if err != nil || p.parent().path == "." {
		return dir, err
	}
	at := place{p.root, "."}
	for name := range strings.SplitSeq(p.parent().path, "/") {
		at = at.child(name)
		next, err := at.enter(dir, create)
		closeQuietly(dir)
		if err != nil {
			return nil, err
		}
		dir = next
	}
	return dir, nil
}

func (p place) enter(parent *os.Root, create bool) (*os.Root, error) {
	info, err := parent.Lstat(p.name())
	if create && errors.Is(err, fs.ErrNotExist) {
		if err := parent.Mkdir(p.name(), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if err := syncFolder(parent); err != nil {
			return nil, err
		}
		info, err = parent.Lstat(p.name())
	}
	switch {
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, adapter.Lacks(card.NeedsTarget, "%s is a symbolic link, and no change is made through one", p).
			Remedy("Give the folder's real path; one outside %s can be named under [files.roots] in ancient.toml.", p.root.title())
	case !info.IsDir():
		return nil, p.notFolder()
	}
	dir, err := parent.OpenRoot(p.name())
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(info, opened) {
		closeQuietly(dir)
		return nil, errChanging
	}
	return dir, nil
}

func (p place) notFolder() error {
	return adapter.Lacks(card.NeedsTarget, "%s is not a folder", p).Remedy("Give the path of a folder there.")
}
