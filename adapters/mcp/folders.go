package mcp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders returns the folders that a local server works in: those that its
// command names, and its roots.
func (s Settings) Folders() (folders []string) {
	if len(s.Command) == 0 {
		return nil
	}
	for _, word := range s.Command[1:] {
		if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
			word = value
		}
		path := expandHome(word)
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(s.Dir, path)) // a failure leaves nothing to find
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() && word != "" {
			folders = append(folders, filepath.Clean(path))
		}
	}
	for _, root := range s.Roots {
		if root = filepath.Clean(root); !slices.Contains(folders, root) {
			folders = append(folders, root)
		}
	}
	return folders
}

// expandHome reads a leading ~ as servers do.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
