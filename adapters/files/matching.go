package files

import (
	"path"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxMatches      = 5000
	maxPattern      = 1024
	maxAlternatives = 64
)

// pattern is a shell pattern for names, with its {a,b} alternatives written out.
type pattern []string

func parsePattern(text string) (pattern, error) {
	bad := adapter.Lacks(card.NeedsParameter, "%q is not a pattern for names", card.Clip(text, 100)).
		Remedy(`Give one such as *.jpg, IMG_2024* or *.{jpg,png}, without a "/"; name the folder separately.`)
	if len(text) > maxPattern || strings.Contains(text, "/") {
		return nil, bad
	}
	all := pattern{caseless(text)}
	for i := 0; i < len(all); {
		before, rest, _ := strings.Cut(all[i], "{")
		choices, after, closed := strings.Cut(rest, "}")
		if !closed || !strings.Contains(choices, ",") {
			if _, err := path.Match(all[i], ""); err != nil {
				return nil, bad
			}
			i++
			continue
		}
		all = slices.Delete(all, i, i+1)
		for choice := range strings.SplitSeq(choices, ",") {
			all = append(all, before+choice+after)
		}
		if len(all) > maxAlternatives {
			return nil, bad
		}
	}
	for i := range all {
		all[i] = strings.ReplaceAll(all[i], "[!", "[^")
	}
	return all, nil
}

// matches ignores case. As in a shell, only a pattern that begins with a dot matches a hidden name.
func (p pattern) matches(name string) bool {
	name = caseless(name)
	return slices.ContainsFunc(p, func(one string) bool {
		matched, _ := path.Match(one, name) // parsePattern has checked it
		return matched && (!strings.HasPrefix(name, ".") || strings.HasPrefix(one, "."))
	})
}

// selected returns what a request names: one thing, or what is wanted of a
// pattern's matches in a folder. A last name with a "*" that nothing has is a pattern too.
func (v *view) selected(text string, matching *string, wanted func(entry) bool) (found []entry, matched bool, err error) {
	if matching != nil {
		folder, err := v.folderNamed(text)
		if err != nil {
			return nil, true, err
		}
		found, err = v.matches(folder, *matching, wanted)
		return found, true, err
	}
	p, err := v.roots.locateEntry(text)
	if err != nil {
		return nil, false, err
	}
	e, err := v.existing(p)
	if err != nil && e.kind == kindAbsent && strings.Contains(p.name(), "*") {
		found, err = v.matches(p.parent(), p.name(), wanted)
		return found, true, err
	}
	return []entry{e}, false, err
}

func (v *view) matches(p place, text string, wanted func(entry) bool) ([]entry, error) {
	pattern, err := parsePattern(text)
	if err != nil {
		return nil, err
	}
	folder, err := v.existing(p)
	switch {
	case err != nil:
		return nil, err
	case folder.kind == kindLink:
		return nil, folder.throughLink()
	case folder.kind != kindFolder:
		return nil, folder.notFolder()
	}
	names, err := folder.names()
	if err != nil {
		return nil, err
	}
	found, err := folder.children(slices.DeleteFunc(names, func(name string) bool { return !pattern.matches(name) }))
	found = slices.DeleteFunc(found, func(e entry) bool { return e.kind == kindSpecial || !wanted(e) })
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return nil, adapter.Lacks(card.NeedsTarget, "no file in %s matches %q", folder.title(), text).
			Remedy("List the folder to see its names. A pattern does not look in the folders below.")
	case len(found) > maxMatches:
		return nil, adapter.Lacks(card.NeedsInvariant, "%d names in %s match %q, and a plan holds %d changes", len(found), folder.title(), text, maxMatches).
			Remedy("Use a narrower pattern, or name the folder itself.")
	}
	return found, nil
}
