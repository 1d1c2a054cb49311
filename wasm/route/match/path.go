package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// bindPaths gives the paths to their parameters, in order unless a preposition says otherwise.
func (f *fit) bindPaths(words mask) {
	if s := f.s; !f.takesPath || !s.hasData && !s.saysFile && s.tags&aFolder == 0 && !f.hasPath() {
		return
	}
	for rest := words &^ f.used; rest != 0; rest &= rest - 1 {
		i := rest.first()
		path, folder := f.pathAt(i)
		if path == 0 || f.used.has(i) {
			continue
		}
		text := f.s.typed(path)
		file := !folder && f.s.words[i].path && strings.Contains(text[strings.LastIndexByte(text, '/')+1:], ".")
		for _, p := range f.order {
			parameter, bound := f.parameters[p], f.arguments[p]
			if parameter.Type != card.PathValue || parameter.file && folder || parameter.folder && !parameter.file && file || !f.suits(p, i) ||
				len(bound) > 0 && (f.prepositionBefore(i) != "" || !f.isListed(bound[len(bound)-1].words, path)) ||
				parameter.isSource() && f.prepositionBefore(i) == "in" {
				continue
			}
			f.bind(p, text, path)
			f.score += valueScore
			break
		}
	}
}

// pathAt returns the words of a path that starts at word i, and whether it is said to be a folder.
// A bare word is a path only beside "file" or "folder", or as where another path goes.
func (f *fit) pathAt(i int) (words mask, folder bool) {
	w, before := f.s.words[i], f.s.at(i-1)
	if before.text == "called" || before.text == "named" {
		before = f.s.at(i - 2)
	}
	folder = strings.HasSuffix(w.typed, "/") || before.means(aFolder) || f.s.at(i+1).means(aFolder)
	if w.path && !strings.Contains(w.typed, "://") && !strings.Contains(w.typed, "@") ||
		w.quoted && (f.s.at(i-1).class&dictation == 0 && !f.awaitsText(i)) {
		return w.parts, folder
	}
	if w.parts.count() != 1 || w.class&^timing != 0 || w.path || w.quoted || i == f.clause.head && f.clause.mood != fragment ||
		w.means(aFile|aFolder) {
		return 0, false
	}
	last := i+1 == f.clause.words.end() || f.s.at(i+1).is(empty)
	beside := f.s.at(i+1).means(aFolder) || f.s.at(i+1).text == "file" || (before.means(aFolder) || before.text == "file") && last
	goesTo := f.hasPath() && last && slices.Contains([]string{"to", "into", "in", "under"}, f.prepositionBefore(i))
	if beside || goesTo {
		return w.parts, folder
	}
	return 0, false
}

// awaitsText reports whether the quotation at word i is better taken for text, because another word is the path.
func (f *fit) awaitsText(i int) bool {
	return len(f.openTexts()) > 0 && (f.hasPath() || slices.ContainsFunc(f.s.words[i+1:], func(w *word) bool { return w.path || w.quoted }) ||
		f.does(toFind))
}
