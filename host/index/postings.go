package index

import (
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"
)

// postings are the numbers of the entries that have a term. Most terms, such as
// a file's name, have only one, and so get no bitmap.
type postings struct {
	only uint32 // the number plus one
	many *roaring.Bitmap
}

func (p *postings) add(n uint32) {
	switch {
	case p.many != nil:
		p.many.Add(n)
	case p.only == 0 || p.only == n+1:
		p.only = n + 1
	default:
		p.many = roaring.BitmapOf(p.only-1, n)
	}
}

// bitmap returns the numbers, which the caller must not change.
func (p postings) bitmap() *roaring.Bitmap {
	switch {
	case p.many != nil:
		return p.many
	case p.only != 0:
		return roaring.BitmapOf(p.only - 1)
	}
	return roaring.New()
}

// vocabulary holds the words of the history.
type vocabulary struct {
	words   map[string]*word
	byStart map[string][]*word
}

// word has the entries in which it names something, and those whose other text has it.
type word struct {
	term        string
	name, other postings
}

// shortestPrefix is the length in bytes below which a search finds only whole words.
const shortestPrefix = 3

// start files "file123" under "file1", so that a search for "file" does not go
// through every numbered name. It finds those by their letters, which are a term too.
func start(term string) string {
	return term[:min(len(term), max(shortestPrefix, strings.IndexFunc(term, unicode.IsDigit)+1))]
}

func (v *vocabulary) add(term string) *word {
	w := v.words[term]
	if w == nil {
		w = &word{term: strings.Clone(term)} // or it would keep its whole text in memory
		v.words[w.term] = w
		v.byStart[start(w.term)] = append(v.byStart[start(w.term)], w)
	}
	return w
}

func (v *vocabulary) named(term string) *roaring.Bitmap {
	if w := v.words[term]; w != nil {
		return w.name.bitmap()
	}
	return roaring.New()
}

// beginning returns a new bitmap of the entries with a word that begins with prefix.
func (v *vocabulary) beginning(prefix string) *roaring.Bitmap {
	singles := roaring.New()
	all := []*roaring.Bitmap{singles}
	for _, w := range v.byStart[start(prefix)] {
		if !strings.HasPrefix(w.term, prefix) {
			continue
		}
		for _, p := range [...]postings{w.name, w.other} {
			if p.many != nil {
				all = append(all, p.many)
			} else if p.only != 0 {
				singles.Add(p.only - 1)
			}
		}
	}
	return roaring.FastOr(all...)
}
