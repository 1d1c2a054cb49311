package files

import (
	"os"
	"path/filepath"

	"golang.org/x/text/unicode/norm"
)

// Touch is a file that a command or an MCP tool may change, create or remove.
type Touch struct {
	// Path is absolute. If there are Folders, it is skipped unless it leads into one.
	Path    string
	Folders []string
	// Content is the file's new content, if that is known. Edit may work it out from the old.
	Content *string
	Edit    func(old string) (content string, ok bool)
	// MovesToNext says that the file is moved to the path of the next touch.
	MovesToNext bool
}

// CheckReach refuses touches that lead to kept files, also through a link.
func (f *Files) CheckReach(touches []Touch) error {
	home := realPath(f.trash.Store(""))
	for _, touch := range touches {
		path := realPath(touch.Path)
		if _, inHome := within(home, path); inHome || isReserved(path) || isReserved(touch.Path) {
			return errReserved()
		}
	}
	return nil
}

// reached is a place that a touch may change.
type reached struct {
	place
	Touch
}

// reachedBy returns each place that a touch may mean to a tool.
func (v *view) reachedBy(touch Touch) (all []reached, err error) {
	if info, err := os.Lstat(touch.Path); err == nil && kindOf(info) == kindLink { // a tool may replace or remove the link itself
		if p, inside := v.placeOf(filepath.Join(realPath(filepath.Dir(touch.Path)), filepath.Base(touch.Path)), touch.Folders); inside {
			all = append(all, reached{place: p})
		}
	}
	p, inside := v.placeOf(realPath(touch.Path), touch.Folders)
	if !inside {
		return nil, nil
	}
	if len(touch.Folders) > 0 {
		// The official filesystem server takes a name that is not there for one with the same accents, composed otherwise.
		e, err := v.find(p)
		if err != nil {
			return nil, err
		}
		if e.place != p && norm.NFC.String(e.path) == norm.NFC.String(p.path) {
			all = append(all, reached{place: p})
			if p, inside = v.placeOf(realPath(e.real()), touch.Folders); !inside {
				return nil, nil
			}
		}
	}
	return append(all, reached{p, touch}), nil
}

// placeOf returns the place of a path whose folder has no links, in a named root if it is in one.
func (f *Files) placeOf(path string, folders []string) (p place, inside bool) {
	if len(folders) == 0 {
		folders = []string{filepath.VolumeName(path) + string(filepath.Separator)}
	}
	for i := 0; i < len(folders) && !inside; i++ {
		p.root = unnamedRoot(realPath(folders[i]))
		p.path, inside = within(p.root.real, path)
	}
	for _, root := range f.roots {
		if relative, ok := within(root.real, path); ok && inside {
			return place{root, relative}, true
		}
	}
	return p, inside
}
