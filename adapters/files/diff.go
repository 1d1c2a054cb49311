package files

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/ancientos/ancient/wasm/card"
)

// maxChangedLines is far more than anyone reads. Laying out a longer diff takes
// a hundred times the memory of the files.
const maxChangedLines = 10_000

// diff compares content with what is at p. Where it cannot, it says so; the
// review shows the new content in full among the parameters anyway.
func (p place) diff(present entry, content string) string {
	oldName, newName, old := "/dev/null", card.VisibleLine(p.String()), ""
	if present.kind != kindAbsent {
		var err error
		oldName = newName
		if old, err = present.readText(); err != nil {
			return "All of the content is replaced. It is not compared: the old content is not UTF-8 text, or is over 1 MiB.\n"
		}
	}
	if len(content) > maxText || !isText(content) {
		return "The new content is not compared: it is binary or over 1 MiB.\n"
	}
	before, after := lines(old), lines(content)
	changes, changed := lcs.DiffLines(before, after), 0
	for _, c := range changes {
		changed += c.End - c.Start + c.ReplEnd - c.ReplStart
	}
	if changed > maxChangedLines {
		return fmt.Sprintf("The difference is too long to show: the file goes from %d lines to %d.\n", len(before), len(after))
	}
	diff, err := udiff.ToUnified(oldName, newName, old, edits(before, after, changes), udiff.DefaultContextLines)
	if err != nil {
		return fmt.Sprintf("The content is not compared: %v.\n", err)
	}
	return diff
}

func lines(text string) []string {
	all := strings.SplitAfter(text, "\n")
	if last := len(all) - 1; all[last] == "" {
		return all[:last]
	}
	return all
}

// edits turns changes of lines into changes of bytes.
func edits(before, after []string, changes []lcs.Diff) []udiff.Edit {
	line, offset := 0, 0
	advance := func(to int) int {
		for ; line < to; line++ {
			offset += len(before[line])
		}
		return offset
	}
	all := make([]udiff.Edit, len(changes))
	for i, c := range changes {
		all[i] = udiff.Edit{Start: advance(c.Start), End: advance(c.End), New: strings.Join(after[c.ReplStart:c.ReplEnd], "")}
	}
	return all
}
