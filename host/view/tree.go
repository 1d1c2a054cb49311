package view

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/effect"
	"github.com/ancientos/ancient/wasm/card"
)

var effectWords = map[adapter.FileOp]string{
	adapter.FileCreate: "new", adapter.FileEdit: "edited", adapter.FileDelete: "deleted", adapter.FileRestore: "brought back",
	adapter.FileMove: "moved from ", adapter.FileCopy: "copied from ", adapter.FileTouch: "may be changed by a tool",
}

// tree groups a net effect by folder.
func tree(net effect.Net) (folders []card.Folder) {
	byFolder := map[string][]card.FileEffect{}
	for _, f := range net.Files {
		folder, name := effect.Split(f.Path)
		shown := card.FileEffect{Name: card.VisibleLine(name), Effect: effectWords[f.Op] + card.VisibleLine(f.From), Steps: f.Steps}
		if f.Folder {
			shown.Name += "/"
			if f.Entries > 0 {
				shown.Effect += "," + effect.Holding(f.Entries)
			}
		}
		if f.Edited && f.From != "" {
			shown.Effect += ", and edited"
		}
		switch {
		case f.Replaces:
			shown.Effect, shown.Tone = shown.Effect+"; overwrites the file that is there", card.Warning
		case f.Op == adapter.FileDelete:
			shown.Tone = card.Bad
		case f.Op == adapter.FileCreate || f.Op == adapter.FileRestore:
			shown.Tone = card.Good
		}
		byFolder[folder] = append(byFolder[folder], shown)
	}
	for _, path := range slices.Sorted(maps.Keys(byFolder)) {
		files, shown := byFolder[path], card.VisibleLine(path)
		folders = append(folders, card.Folder{
			Path: shown, Label: cmp.Or(shown, "The workspace") + " (" + english.Plural(len(files), "change", "") + ")", Files: files,
		})
	}
	return folders
}

// inTree reports whether the tree says all that a step does: it only moves,
// copies, deletes or restores, and can be undone.
func inTree(step *action.Step) bool {
	return step.Restorable && step.Diff == "" && step.Preview == "" && len(step.Identity) == 0 && len(step.Files) > 0 &&
		!slices.ContainsFunc(step.Files, func(c adapter.FileChange) bool {
			return !slices.Contains([]adapter.FileOp{adapter.FileMove, adapter.FileCopy, adapter.FileDelete, adapter.FileRestore}, c.Op)
		})
}

// onlyWrites reports whether a step is a built-in one that its diff describes, and can be undone.
func onlyWrites(step *action.Step) bool {
	return step.Restorable && step.Diff != "" && step.Preview == "" && len(step.Identity) == 0 && len(step.Files) == 1
}

// stepsListed marks the steps that some file of the tree refers to.
func stepsListed(tree []card.Folder, steps int) []bool {
	listed := make([]bool, steps)
	for _, folder := range tree {
		for _, file := range folder.Files {
			for _, i := range file.Steps {
				listed[i] = true
			}
		}
	}
	return listed
}
