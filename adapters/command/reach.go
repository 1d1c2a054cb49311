package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/template"
)

// checkReach refuses an unreviewed word that names something off limits. A plain
// word is a path from the working folder, and the user's home often holds Ancient's.
func (p *program) checkReach(names []string, values template.Values) error {
	if p.offLimits == nil {
		return nil
	}
	for _, t := range p.templates() {
		for _, name := range t.Names(template.Param) {
			if !slices.Contains(names, name) {
				continue
			}
			value, err := values.Get(name)
			if err != nil || value.Absent {
				continue // filling the command reports it
			}
			filled, _ := t.Fill(template.Input{Values: values, ForReview: true}, withoutNUL)
			for word := range strings.FieldsFuncSeq(filled, isSeparator) {
				if holdsPartOf(word, value.Text) && p.leadsOffLimits(word) {
					return value.Refuse("leads to Ancient's own home, and no review would show it",
						"Give another name or, in ancient.toml, set dir to a folder of the command's own.")
				}
			}
		}
	}
	return nil
}

// isSeparator ends a path within an argument: "if=a", "a,b", "cat 'a'".
func isSeparator(r rune) bool { return strings.ContainsRune(" =,:@'\";|&<>()", r) }

func holdsPartOf(word, value string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), func(part string) bool { return strings.Contains(word, part) })
}

// leadsOffLimits lets a bare name pass if no file has it: it is a unit, a host or the like.
func (p *program) leadsOffLimits(word string) bool {
	path := word
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, word)
	}
	if _, err := os.Lstat(path); err != nil && (!strings.Contains(word, "/") || !isFolder(filepath.Dir(path))) {
		return false
	}
	return p.offLimits(path)
}
