// Package files lists, reads, writes, moves and deletes files, and only inside
// the folders that the operator has named.
package files

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Workspace is the name of the root that a path without a prefix is in.
const Workspace = "workspace"

// Root is a folder that paths can name, as in "notes:todo.md".
type Root struct{ Name, Dir string }

const pathHelp = `a path in the workspace, or "root:path" in a named root`

// New returns the five file capabilities over these roots.
func New(list []Root) adapter.Set {
	roots := newRoots(list)
	set := adapter.Set{Capabilities: []adapter.Capability{{
		Name:        "files_list",
		Description: "List the files in a folder",
		Mode:        card.AutoExecute,
		ReadOnly:    true,
		Phrases: []string{
			"list files", "list the files", "list my files", "list all files", "list files in the workspace",
			"list the files in the workspace", "list files in {path}", "list the files in {path}", "list the folder {path}",
		},
		Schema:  schema(nil, field{"path", "The folder: " + pathHelp}),
		Handler: lister{roots},
	}, {
		Name:        "files_read",
		Description: "Read a text file",
		Mode:        card.AutoExecute,
		ReadOnly:    true,
		Phrases:     []string{"read {path}", "read file {path}", "read the file {path}", "show file {path}", "show the file {path}"},
		Schema:      schema([]string{"path"}, field{"path", "The file: " + pathHelp}),
		Handler:     reader{roots},
	}, {
		Name:        "files_write",
		Description: "Create a file or replace its content",
		Mode:        card.RequireLich,
		Phrases:     []string{"write {content} to {path}", "write {content} to the file {path}"},
		Verbatim:    []string{"content"},
		Schema:      schema([]string{"path", "content"}, field{"path", "The file: " + pathHelp}, field{"content", "The whole new content"}),
		Handler:     writer{changer{roots}},
	}, {
		Name:        "files_move",
		Description: "Move or rename a file or folder, never over another",
		Mode:        card.RequireLich,
		Phrases: []string{
			"move {from} to {to}", "move file {from} to {to}", "move the file {from} to {to}", "move the folder {from} to {to}",
			"rename {from} to {to}", "rename file {from} to {to}", "rename the file {from} to {to}", "rename the folder {from} to {to}",
		},
		Schema:  schema([]string{"from", "to"}, field{"from", "What to move: " + pathHelp}, field{"to", "Its new path, or the folder to put it in"}),
		Handler: mover{changer{roots}},
	}, {
		Name:        "files_delete",
		Description: "Delete a file or an empty folder",
		Mode:        card.RequireLich,
		Phrases: []string{
			"delete {path}", "delete file {path}", "delete the file {path}", "delete the folder {path}",
			"remove {path}", "remove file {path}", "remove the file {path}", "remove the folder {path}",
		},
		Schema:  schema([]string{"path"}, field{"path", "What to delete: " + pathHelp}),
		Handler: deleter{changer{roots}},
	}}}

	for _, root := range roots {
		set.Providers = append(set.Providers, adapter.Provider{
			Name: root.Name + " folder", Adapter: "files", Detail: root.Dir, Probe: root.probe,
		})
	}
	for i := range set.Capabilities {
		set.Capabilities[i].Adapter = "files"
	}
	return set
}

func (r Root) probe(context.Context) error {
	dir, err := r.open()
	if err != nil {
		return err
	}
	return dir.Close()
}

type field struct{ name, description string }

func schema(required []string, fields ...field) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Required:             required,
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for _, f := range fields {
		s.Properties[f.name] = &jsonschema.Schema{Type: "string", Description: f.description}
		s.PropertyOrder = append(s.PropertyOrder, f.name)
	}
	return s
}

// params are those of all five capabilities.
type params struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	From    string `json:"from"`
	To      string `json:"to"`
}

func decode(request adapter.Request) (p params, err error) {
	if len(request.Params) > 0 {
		err = json.Unmarshal(request.Params, &p)
	}
	return p, err
}
