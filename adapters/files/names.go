package files

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const maxLinks = 40

// spellings maps what a person would type to the names in a folder that are stored otherwise.
type spellings map[string][]string

func (s spellings) add(name string) {
	for _, key := range [...]string{adapter.NameKey(name), adapter.NameKey(card.VisibleLine(name))} {
		if key != name && !slices.Contains(s[key], name) {
			s[key] = append(s[key], name)
		}
	}
}

// index is the spellings of a folder on the disk, as of its modification time.
type index struct {
	spellings
	modified time.Time
}

// lookAlikes returns the names that may be in a folder and that look like name.
func (v *view) lookAlikes(folder entry, name string) []string {
	key := adapter.NameKey(name)
	alike := []string{key}
	if folder.node != nil {
		alike = append(alike, folder.node.spelled[key]...)
	}
	if folder.info != nil {
		known, ok := v.indexes[folder.source]
		if !ok || !known.modified.Equal(folder.info.ModTime()) {
			known = index{spellings{}, folder.info.ModTime()}
			names, _ := folder.namesOnDisk() // a drop box can be written without being read
			for _, name := range names {
				known.add(name)
			}
			if v.indexes == nil {
				v.indexes = map[place]index{}
			}
			v.indexes[folder.source] = known
		}
		alike = append(alike, known.spellings[key]...)
	}
	slices.Sort(alike)
	return slices.DeleteFunc(slices.Compact(alike), func(other string) bool {
		return other == name || !filepath.IsLocal(other) || other == "." || isReserved(other)
	})
}

// find is look for a path that a person typed: a name that is not there stands
// for the one that looks the same.
func (v *view) find(p place) (entry, error) {
	e, err := v.look(p)
	if err != nil || e.kind != kindAbsent || p.path == "." {
		return e, err
	}
	folder, err := v.find(p.parent())
	if err != nil {
		return e, err
	}
	if folder.place != p.parent() {
		if e, err = v.look(folder.child(p.name())); err != nil || e.kind != kindAbsent {
			return e, err
		}
	}
	if folder.kind != kindFolder {
		return e, nil
	}
	switch alike, err := folder.children(v.lookAlikes(folder, p.name())); {
	case err != nil || len(alike) == 0:
		return e, err
	case len(alike) == 1:
		return alike[0], nil
	default:
		return e, adapter.Lacks(card.NeedsTarget, "several names in %s look like %q, such as %s and %s", folder.title(), p.name(),
			strconv.QuoteToASCII(alike[0].name()), strconv.QuoteToASCII(alike[1].name())).Remedy("Give one of them exactly, or use matching.")
	}
}

// existing is find for something that has to be there.
func (v *view) existing(p place) (entry, error) {
	e, err := v.find(p)
	if err == nil && e.kind == kindAbsent {
		err = v.notFound(e.place)
	}
	return e, err
}

// notFound points to a name that differs only in case, if there is one.
func (v *view) notFound(p place) error {
	folder, err := v.look(p.parent())
	if err != nil || folder.kind != kindFolder {
		return p.missing()
	}
	names, _ := folder.names() // only a hint depends on it
	for _, name := range names {
		if caseless(name) == caseless(p.name()) {
			return p.missing().Remedy("Did you mean %s?", folder.child(name))
		}
	}
	return p.missing()
}

func caseless(name string) string { return strings.ToLower(adapter.NameKey(name)) }

// follow is existing for a read, which follows links that stay inside the root.
func (v *view) follow(p place) (entry, error) {
	if e, err := v.look(p); err == nil && e.kind != kindAbsent && e.kind != kindLink {
		return e, nil
	}
	escapes := adapter.Lacks(card.NeedsTarget, "%s is behind a symbolic link that escapes %s, or that goes round in a circle", p.title(), p.root.title()).
		Remedy("Name the folder that it leads to under [files.roots] in ancient.toml.")
	at, rest := place{p.root, "."}, components(p.path)
	for links := 0; len(rest) > 0; {
		next := at.child(rest[0])
		if rest = rest[1:]; !filepath.IsLocal(next.path) {
			return entry{}, escapes
		} else if isReserved(next.path) {
			return entry{}, errReserved()
		}
		e, err := v.find(next)
		switch {
		case err != nil:
			return e, err
		case e.kind == kindAbsent:
			return e, v.notFound(e.child(path.Join(rest...)))
		case e.kind != kindLink:
			at = e.place
			continue
		}
		target, err := e.linkTarget()
		if links++; err != nil {
			return e, p.unusable(err)
		} else if links > maxLinks || filepath.IsAbs(target) {
			return e, escapes
		}
		rest = append(components(target), rest...)
	}
	return v.existing(at)
}
