package match

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// undo reads "undo that" and "bring tax.txt back", or returns nil. fits are those of the clause.
func (r *reading) undo(c clause, fits []*fit) *card.Request {
	verb := r.s.at(c.head)
	if last := r.s.at(c.words.end() - 1); c.loose && c.mood == order && last.text == "back" { // "I want tax.txt back"
		verb = last
	} else if !verb.means(toUndo | toRestore) {
		return nil
	}
	rest := c.words &^ verb.parts &^ r.s.with(c.words, empty|subject|auxiliary|wh|lightVerb)
	// "Undo the restart" may describe the action in focus.
	if at := slices.IndexFunc(fits, r.isInFocus); at >= 0 && verb.means(toUndo) && !fits[at].hasPath() && r.hasFocusValues(fits[at]) {
		rest &^= fits[at].used
	}
	request := &card.Request{Undo: true}
	for _, i := range rest.positions() {
		w := r.s.words[i]
		named := w.path || w.quoted || strings.HasPrefix(w.text, "act_") || r.s.at(i+1).text == "file" && !w.means(aDeed) && !w.isVerb()
		if named && request.Target == "" {
			request.Target, rest = w.typed, rest&^w.parts
		}
	}
	for _, i := range rest.positions() {
		// With a file named, a verb only says what was done to it: "undo deleting tax.txt".
		if w := r.s.words[i]; w.parts != 0 && !w.means(aDeed|aFile|aBin) && (request.Target == "" || !w.isVerb()) {
			return nil
		}
	}
	if request.Target == "" && !verb.means(toUndo) && !r.refers(c) {
		return nil
	}
	return request
}

func (r *reading) isInFocus(f *fit) bool {
	return slices.Contains(r.Focus.Capabilities, f.Name) || r.Focus.Answered.Capability == f.Name
}

func (r *reading) hasFocusValues(f *fit) bool {
	return !slices.ContainsFunc(f.params(), func(p card.Param) bool {
		return !slices.Contains(r.Focus.Values, p) && !slices.Contains(r.Focus.Answered.Params, p)
	})
}
