package home

import (
	"os"
	"path/filepath"
)

// Exposes reports whether access to dir would reach the home's own files: dir
// holds the home or its configuration, or lies in the home outside the
// workspace. Folders are compared by identity, so links and letter case do not hide it.
func (h Home) Exposes(dir string) bool {
	if Within(h.Dir, dir) || Within(h.Config(), dir) || Within(h.Plugins(), dir) {
		return true
	}
	return Within(dir, h.Dir) && !Within(dir, h.Workspace())
}

// Within reports whether path, which need not exist, is dir or lies below it.
func Within(path, dir string) bool {
	outer, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for path = existing(path); ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// existing returns the real location of path or of its nearest ancestor.
func existing(path string) string {
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			if absolute, err := filepath.Abs(resolved); err == nil {
				return absolute
			}
		}
		if path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
