// Package files lists, reads, searches and changes files, and only inside the
// folders that the operator has named. A change keeps what it replaces, so that
// it can be undone. The package also pins and keeps files for other adapters.
package files

import (
	"encoding/json"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// Workspace is the name of the root that a path without a prefix is in.
const Workspace = "workspace"

// Config is what the adapter needs.
type Config struct {
	Roots []Root
	Trash *trash.Trash
	// Secrets are hidden from searches and edits, as they are from reads.
	Secrets *adapter.Secrets
	// Shared are the folders that MCP servers can read. Nothing is kept in them.
	Shared []string
}

// Files is the adapter. Its methods may be called concurrently.
type Files struct {
	roots   roots
	trash   *trash.Trash
	secrets *adapter.Secrets
	shared  []string
}

// Open returns the adapter. It changes nothing on the disk.
func Open(config Config) *Files {
	f := &Files{roots: newRoots(config.Roots), trash: config.Trash, secrets: config.Secrets}
	for _, folder := range config.Shared {
		f.shared = append(f.shared, realPath(folder))
	}
	return f
}

// Set returns the file capabilities, and a provider for each root.
func (f *Files) Set() adapter.Set {
	set := adapter.Set{Capabilities: append(f.reads(), f.changes()...)}
	for i := range set.Capabilities {
		set.Capabilities[i].Adapter = "files"
	}
	for _, root := range f.roots {
		set.Providers = append(set.Providers, adapter.Provider{
			Name: root.Name + " folder", Adapter: "files", Detail: root.Dir, Probe: root.probe,
		})
	}
	return set
}

// params are those of all the capabilities.
type params struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Old     string `json:"old"`
	New     string `json:"new"`
	All     bool   `json:"all"`
	From    string `json:"from"`
	To      string `json:"to"`
	// Matching is a pointer so that an empty pattern matches nothing, rather than name the whole folder.
	Matching  *string `json:"matching"`
	Recursive bool    `json:"recursive"`
	Permanent bool    `json:"permanent"`
	Query     string  `json:"query"`
	FromLine  int     `json:"from_line"`
	Lines     int     `json:"lines"`
	Tail      int     `json:"tail"`
}

func decode(request []byte) (p params, err error) {
	if len(request) > 0 {
		err = json.Unmarshal(request, &p)
	}
	return p, err
}
