package files

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const pathHelp = `a path in the workspace, or "root:path" in a named root`

func (f *Files) reads() []adapter.Capability {
	all := []adapter.Capability{{
		Name:        "files_list",
		Description: "List the files in a folder",
		Phrases: []string{
			"list files", "list the files", "list my files", "list all files", "list files in the workspace",
			"list the files in the workspace", "list files in {path}", "list the files in {path}", "list the folder {path}",
		},
		Schema:  schema(0, stringField("path", "The folder: "+pathHelp)),
		Handler: reader{f, (*view).planList, (*view).list},
	}, {
		Name:        "files_read",
		Description: "Read a text file, or some of its lines",
		Phrases: []string{
			"read {path}", "read file {path}", "read the file {path}", "show file {path}", "show the file {path}",
			"read the last {tail} lines of {path}", "show the last {tail} lines of {path}",
			"read the first {lines} lines of {path}", "show the first {lines} lines of {path}",
		},
		Schema: schema(1, stringField("path", "The file: "+pathHelp),
			countField("from_line", "The line to start at, counted from 1"),
			countField("lines", "How many lines to read"),
			countField("tail", "Read only this many last lines, as of a log")),
		Handler: reader{f, (*view).planRead, (*view).read},
	}, {
		Name:        "files_search",
		Description: "Find files by name, or search for text in them",
		Phrases: []string{
			"search files for {query}", "search my files for {query}", "search the files for {query}", "search the folder {path} for {query}",
			"find files containing {query}", "find files named {query}", "find the file {query}", "find files matching {matching}",
		},
		Verbatim: []string{"query"},
		Schema: schema(0, stringField("query", "Plain text to find in names and contents, whatever its case"),
			stringField("path", "The folder to search, with those below it: "+pathHelp+". Without it, every root is searched"),
			stringField("matching", "Only names that match this pattern, such as *.md")),
		Handler: reader{f, (*view).planSearch, (*view).search},
	}}
	for i := range all {
		all[i].Mode, all[i].ReadOnly = card.AutoExecute, true
	}
	return all
}

func (f *Files) changes() []adapter.Capability {
	matching := stringField("matching", "A pattern such as *.jpg or *.{jpg,png}: take each name that matches it in the folder given, and not the folder itself")
	to := stringField("to", `Its new path, or the folder to put it in: one that exists, or a path that ends with "/". Missing folders are created`)
	all := []adapter.Capability{{
		Name:        "files_write",
		Description: "Create a file or replace its content",
		Phrases:     []string{"write {content} to {path}", "write {content} to the file {path}"},
		Verbatim:    []string{"content"},
		Schema:      schema(2, stringField("path", "The file: "+pathHelp), stringField("content", "The whole new content")),
		Handler:     changer{f, (*view).planWrite},
	}, {
		Name:        "files_edit",
		Description: "Edit a file by replacing some of its text",
		Phrases:     []string{"replace {old} with {new} in {path}", "replace {old} with {new} in the file {path}"},
		Verbatim:    []string{"old", "new"},
		Schema: schema(3, stringField("path", "The file: "+pathHelp),
			stringField("old", "The exact text to replace, which has to be in the file once"),
			stringField("new", "The text that takes its place"),
			flagField("all", "Replace every occurrence")),
		Handler: changer{f, (*view).planEdit},
	}, {
		Name:        "files_move",
		Description: "Move or rename a file or folder, never over another",
		Phrases: []string{
			"move {from} to {to}", "move file {from} to {to}", "move the file {from} to {to}", "move the folder {from} to {to}",
			"rename {from} to {to}", "rename file {from} to {to}", "rename the file {from} to {to}", "rename the folder {from} to {to}",
		},
		Schema:  schema(2, stringField("from", "What to move: "+pathHelp), to, matching),
		Handler: changer{f, (*view).planMove},
	}, {
		Name:        "files_copy",
		Description: "Copy a file or folder, never over another",
		Phrases:     []string{"copy {from} to {to}", "copy file {from} to {to}", "copy the file {from} to {to}", "copy the folder {from} to {to}"},
		Schema:      schema(2, stringField("from", "What to copy: "+pathHelp), to, matching),
		Handler:     changer{f, (*view).planCopy},
	}, {
		Name:        "files_delete",
		Description: "Delete a file or folder",
		Phrases: []string{
			"delete {path}", "delete file {path}", "delete the file {path}", "delete the folder {path}",
			"remove {path}", "remove file {path}", "remove the file {path}", "remove the folder {path}",
		},
		Schema: schema(1, stringField("path", "What to delete: "+pathHelp), matching,
			flagField("recursive", "Delete a folder with everything in it"),
			flagField("permanent", "Delete for good: keep nothing in the trash, so that it cannot be undone")),
		Handler: changer{f, (*view).planDelete},
	}, {
		Name:        adapter.Restore,
		Description: "Take back changes to files",
		Handler:     restorer{changer{Files: f}},
	}}
	for i := range all {
		all[i].Mode = card.RequireLich
	}
	return all
}

type field struct {
	name string
	jsonschema.Schema
}

func stringField(name, description string) field {
	return field{name, jsonschema.Schema{Type: "string", Description: description}}
}

func flagField(name, description string) field {
	return field{name, jsonschema.Schema{Type: "boolean", Description: description}}
}

func countField(name, description string) field {
	return field{name, jsonschema.Schema{Type: "integer", Description: description, Minimum: new(1.0)}}
}

// schema returns an object of these fields, the first few of which are required.
func schema(required int, fields ...field) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	for i, f := range fields {
		s.Properties[f.name] = &f.Schema
		s.PropertyOrder = append(s.PropertyOrder, f.name)
		if i < required {
			s.Required = append(s.Required, f.name)
		}
	}
	return s
}
