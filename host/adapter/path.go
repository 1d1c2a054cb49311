package adapter

import "strings"

// DotSegments counts the steps of the paths in text that are "." or "..". A
// value that adds one to a configured path can lead out of it.
func DotSegments(text string) (n int) {
	for segment := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '/' || r == '\\' || EndsPath(r) }) {
		if segment == "." || segment == ".." {
			n++
		}
	}
	return n
}

// EndsPath reports whether r commonly separates a path from other text.
func EndsPath(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=&:;,<>`, r) }
