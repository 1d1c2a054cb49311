package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxPath       = 4096
	subjectPrefix = "file "
)

var rootName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

type roots []Root

// Root is a folder that paths can name, as in "notes:todo.md". Inside this
// package, a root without a name is a store or a tool's folder.
type Root struct {
	Name, Dir string
	// real is Dir without symbolic links, by which roots that overlap are recognised.
	real string
}

func newRoots(list []Root) (all roots) {
	for _, root := range list {
		root.real = realPath(root.Dir)
		all = append(all, root)
	}
	slices.SortFunc(all, func(a, b Root) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func unnamedRoot(dir string) Root { return Root{Dir: dir, real: dir} }

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// within returns the slash-separated path from folder to path, if it is that folder or lies in it.
func within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// isReserved reports whether a path leads through a folder of kept files, which no capability may use.
func isReserved(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), trash.IsStore)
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
	if err != nil && r.Name != "" {
		return nil, adapter.Lacks(card.NeedsProvider, "the folder of the root %q cannot be opened: %v", r.Name, err).
			Remedy("Create or mount it, or correct [files.roots] in ancient.toml.")
	}
	return dir, err
}

func (r Root) probe(context.Context) error {
	dir, err := r.open()
	if err != nil {
		return err
	}
	return dir.Close()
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
	if isReserved(clean) {
		return place{}, errReserved()
	}
	return place{root, clean}, nil
}

func errReserved() error {
	return adapter.Lacks(card.NeedsTarget, "the path leads into Ancient's trash, which no capability may use").
		Remedy("Undo the action that deleted or replaced the file; `ancient trash` lists them.")
}

// locateEntry is locate for a path that has to name something in a root.
func (r roots) locateEntry(text string) (place, error) {
	p, err := r.locate(text)
	if err == nil && p.path == "." {
		err = adapter.Lacks(card.NeedsParameter, "the path %q names %s itself", text, p.root.title()).Remedy("Name a file in it.")
	}
	return p, err
}

// rootFacts pin the folders behind these places. They belong to the step, not to
// the capability's identity, so that a change to any other root is no drift.
func rootFacts(places ...place) (facts []adapter.Fact) {
	for _, p := range places {
		if p.root.Name != "" {
			facts = append(facts, adapter.Fact{Subject: "root " + p.root.Name, Value: p.root.Dir})
		}
	}
	return slices.Compact(facts)
}

func (r Root) title() string {
	switch r.Name {
	case Workspace:
		return "the workspace"
	case "":
		return r.Dir
	}
	return "the root " + r.Name
}

// String is the one spelling of a place, which locate reads back.
func (p place) String() string {
	text := p.root.Name + ":" + p.path
	if p.root.Name == "" {
		text = p.real()
	} else if p.root.Name == Workspace && !strings.ContainsAny(p.path, ":~") {
		text = p.path
	}
	if !utf8.ValidString(text) {
		return card.VisibleLine(text)
	}
	return text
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
func (p place) real() string            { return filepath.Join(p.root.real, p.path) }

// onDisk is p's path through its root as configured, which may be a link that has changed since real was worked out.
func (p place) onDisk() string { return filepath.Join(p.root.Dir, p.path) }

// contains reports whether other is p or lies in it, under whichever root.
func (p place) contains(other place) bool {
	_, inside := within(p.real(), other.real())
	return inside
}

func (p place) missing() *adapter.Unavailable {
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

func (p place) notFolder() error {
	return adapter.Lacks(card.NeedsTarget, "%s is not a folder", p).Remedy("Give the path of a folder there.")
}

func (p place) notFile() error {
	return adapter.Lacks(card.NeedsTarget, "%s names a folder, not a file", p.title()).Remedy("Name a file in it.")
}

func (p place) special() error {
	return adapter.Lacks(card.NeedsTarget, "%s is a pipe, a socket or a device, not a file", p).Remedy("Name an ordinary file.")
}

func (p place) throughLink() error {
	return adapter.Lacks(card.NeedsTarget, "%s is a symbolic link, and no change is made through one", p).
		Remedy("Give the real path; a folder outside %s can be named under [files.roots] in ancient.toml.", p.root.title())
}
