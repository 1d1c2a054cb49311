package index

import (
	"strings"
	"unicode"

	"github.com/RoaringBitmap/roaring/v2"
)

// vocabulary holds the words of the history, and the entries that have each.
type vocabulary struct {
	byStart map[string]map[string]word
	bitmaps []*roaring.Bitmap
}

// word has the entries in which it names something, and those whose other text has it.
type word struct{ name, other postings }

// postings are a set of entries. Most words, such as a file's name, are in only
// one, and so get no bitmap: n+1 stands for entry n, and ^i for bitmaps[i].
type postings int32

// shortestPrefix is the length in bytes below which a search finds only whole words.
const shortestPrefix = 3

// start files "file123" under "file1", so that a search for "file" does not go
// through every numbered name. It finds those by their letters, which are a term too.
func start(term string) string {
	return term[:min(len(term), max(shortestPrefix, strings.IndexFunc(term, unicode.IsDigit)+1))]
}

func (v *vocabulary) addWord(term string, n uint32, isName bool) {
	words := v.byStart[start(term)]
	if words == nil {
		words = map[string]word{}
		v.byStart[strings.Clone(start(term))] = words
	}
	before := words[term]
	after := before
	if isName {
		after.name = v.adding(before.name, n)
	} else {
		after.other = v.adding(before.other, n)
	}
	if after != before {
		words[strings.Clone(term)] = after // a slice would keep its whole text in memory
	}
}

func (v *vocabulary) adding(p postings, n uint32) postings {
	switch {
	case p < 0:
		v.bitmaps[^p].Add(n)
		return p
	case p == 0 || p == postings(n+1):
		return postings(n + 1)
	}
	v.bitmaps = append(v.bitmaps, roaring.BitmapOf(uint32(p-1), n))
	return ^postings(len(v.bitmaps) - 1)
}

// named returns the entries in which term names something. The caller must not change them.
func (v *vocabulary) named(term string) *roaring.Bitmap {
	return v.union(v.byStart[start(term)][term].name)
}

// beginning returns the entries with a word that begins with prefix. The caller must not change them.
func (v *vocabulary) beginning(prefix string) *roaring.Bitmap {
	var found []postings
	for term, w := range v.byStart[start(prefix)] {
		if strings.HasPrefix(term, prefix) {
			found = append(found, w.name, w.other)
		}
	}
	return v.union(found...)
}

func (v *vocabulary) union(sets ...postings) *roaring.Bitmap {
	var singles []uint32
	var all []*roaring.Bitmap
	for _, p := range sets {
		if p < 0 {
			all = append(all, v.bitmaps[^p])
		} else if p > 0 {
			singles = append(singles, uint32(p-1))
		}
	}
	if len(all) == 1 && singles == nil {
		return all[0]
	}
	return roaring.FastOr(append(all, roaring.BitmapOf(singles...))...)
}
