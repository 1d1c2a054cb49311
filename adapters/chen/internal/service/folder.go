package service

import (
	"io/fs"
	"strings"
)

// Folder is a folder as a service sees it, perhaps in a container or on
// another operating system. Paths within it are relative, with slashes.
type Folder string

// Join returns the service's own spelling of a path within the folder.
func (f Folder) Join(path string) string {
	root := strings.TrimRight(string(f), `/\`)
	if strings.Contains(string(f), `\`) {
		return root + `\` + strings.ReplaceAll(path, "/", `\`)
	}
	return root + "/" + path
}

// Within returns where in the folder one of the service's paths lies, "." for
// the folder itself. It compares whole segments.
func (f Folder) Within(path string) (relative string, ok bool) {
	root, path := slashed(string(f)), slashed(path)
	if path == root {
		return ".", true
	}
	relative, ok = strings.CutPrefix(path, root+"/")
	return relative, ok && fs.ValidPath(relative)
}

func slashed(path string) string {
	return strings.TrimRight(strings.ReplaceAll(path, `\`, "/"), "/")
}
