package history

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// ErrCursor is the error for a cursor that no page gave.
var ErrCursor = errors.New("the cursor is not one from a history card")

// Terms splits what someone searches for into the terms of a Filter: words in
// lower case and in the singular, each once.
func Terms(text string) (terms []string) {
	for _, word := range words(text) {
		terms = append(terms, singular(word))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// IndexTerms are the terms that find text: its Terms, and the letters and the
// digits of a word that mixes them, so that "invoice" finds "invoice2026.pdf".
func IndexTerms(text string) (terms []string) {
	for _, word := range words(text) {
		terms = append(terms, singular(word))
		if strings.ContainsFunc(word, unicode.IsDigit) {
			for letters := range strings.FieldsFuncSeq(word, unicode.IsDigit) {
				terms = append(terms, singular(letters))
			}
			terms = append(terms, strings.FieldsFunc(word, unicode.IsLetter)...)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// singular need only give a word and its plural the same term.
func singular(word string) string {
	if len(word) <= 3 || strings.HasSuffix(word, "ss") {
		return word
	}
	word = strings.TrimSuffix(word, "s")
	if stem, ok := strings.CutSuffix(word, "ie"); ok {
		return stem + "y"
	}
	for _, ending := range [...]string{"xe", "che", "she", "sse"} {
		if strings.HasSuffix(word, ending) {
			return word[:len(word)-1]
		}
	}
	return word
}
