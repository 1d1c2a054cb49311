package effect

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
)

var verbs = []struct {
	op   adapter.FileOp
	verb string
}{
	{adapter.FileDelete, "delete"}, {adapter.FileRestore, "bring back"}, {adapter.FileMove, "move"}, {adapter.FileCopy, "copy"},
	{adapter.FileCreate, "create"}, {adapter.FileEdit, "edit"}, {adapter.FileTouch, "let a tool change"},
}

// maxPlacedClauses is the most clauses that can each name their folders and still fit a phone.
const maxPlacedClauses = 3

// Title is Summary for the requester too. It says of a tool's files only that they
// are moved or may change, since whether they exist, or hold some text, is not for an agent to learn.
func Title(steps []action.Step) string {
	steps = slices.Clone(steps)
	for i := range steps {
		if step := &steps[i]; len(step.Identity) > 0 { // a built-in step has none
			step.Files = slices.Clone(step.Files)
			for j, change := range step.Files {
				if step.Files[j] = (adapter.FileChange{Op: change.Op, Path: change.Path, To: change.To}); change.To == "" {
					step.Files[j].Op = adapter.FileTouch
				}
			}
		}
	}
	// What follows the semicolon is about overwriting, which drift could make untrue.
	title, _, _ := strings.Cut(Of(steps).Summary(), "; ")
	return title
}

// Summary is the net effect in one sentence: "Move 300 files from inbox/ into
// 14 folders; nothing is overwritten". It is empty unless there are several file changes.
func (n Net) Summary() string {
	if n.Changes == 0 || n.Changes == 1 && n.Calls == 0 {
		return ""
	}
	var clauses, brief []string
	overwritten, emptied, edits := 0, 0, false
	for _, v := range verbs {
		var files []*File
		for _, f := range n.Files {
			if f.Op == v.op && !f.removesEmptyFolder() || v.op == adapter.FileEdit && f.Op == adapter.FileMove && f.Edited {
				files = append(files, f)
			}
			if f.Op == v.op && f.Replaces {
				overwritten++
			}
			if f.Op == v.op && f.removesEmptyFolder() {
				emptied++
			}
		}
		if files != nil {
			what, where := describe(files, v.op)
			clauses, brief = append(clauses, v.verb+" "+what+where), append(brief, v.verb+" "+what)
			edits = edits || v.op == adapter.FileEdit || v.op == adapter.FileTouch
		}
	}
	if len(clauses) > maxPlacedClauses {
		clauses = brief
	}
	if emptied > 0 {
		clauses = append(clauses, "remove "+english.Plural(emptied, "empty folder", ""))
	}
	if clauses == nil {
		clauses = []string{"leave every file as it is"}
	}
	if n.Calls > 0 {
		clauses = append(clauses, "make "+english.Plural(n.Calls, "other call", ""))
	}
	sentence := english.WordSeries(clauses, "and")
	switch {
	case overwritten > 0:
		sentence += "; " + english.Plural(overwritten, "existing file is", "existing files are") + " overwritten"
	case !edits && n.Calls == 0 && slices.ContainsFunc(n.Files, func(f *File) bool { return f.Op != adapter.FileDelete }):
		sentence += "; nothing is overwritten"
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

func (f *File) removesEmptyFolder() bool {
	return f.Op == adapter.FileDelete && f.Folder && f.Entries == 0
}

func describe(files []*File, op adapter.FileOp) (what, where string) {
	from, to := map[string]bool{}, map[string]bool{}
	plain, folders, entries := 0, 0, 0
	for _, f := range files {
		source, _ := Split(f.From)
		destination, _ := Split(f.Path)
		from[source], to[destination] = true, true
		if f.Folder {
			folders, entries = folders+1, entries+f.Entries
		} else {
			plain++
		}
	}
	var things []string
	if plain > 0 {
		things = append(things, english.Plural(plain, "file", ""))
	}
	if folders > 0 {
		things = append(things, english.Plural(folders, "folder", "")+Holding(entries))
	}
	what = strings.Join(things, " and ")
	if op == adapter.FileMove || op == adapter.FileCopy {
		return what, place(" from ", from) + place(" into ", to)
	}
	return what, place(" in ", to)
}

// Holding words the number of files in a folder, after its name.
func Holding(entries int) string {
	if entries == 0 {
		return ""
	}
	return " holding " + english.Plural(entries, "file", "")
}

// place names one folder, or counts several. It leaves out the top of the workspace.
func place(preposition string, folders map[string]bool) string {
	if len(folders) > 1 {
		return preposition + english.Plural(len(folders), "folder", "")
	}
	for folder := range folders {
		if folder != "" {
			return preposition + folder
		}
	}
	return ""
}
