package apptest

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Tree describes what is in a folder, by path: a folder's mode, or a file's
// mode, time and content. It leaves out what Ancient keeps there for an undo.
func Tree(t testing.TB, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && strings.HasPrefix(entry.Name(), ".ancient") {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if tree[path] = info.Mode().String(); entry.IsDir() {
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		tree[path] += fmt.Sprintf(" %d %s", info.ModTime().UnixNano(), content)
		return err
	}))
	return tree
}

// WantTree fails the test unless a folder is as Tree once described it.
func WantTree(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	got := Tree(t, dir)
	both := maps.Clone(got)
	maps.Copy(both, want)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if got[path] != want[path] {
			t.Fatalf("%s is %q, want %q", path, got[path], want[path])
		}
	}
}
