package adapter

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// NameKey returns the form in which typed text is compared with a stored name.
// Names that look alike have the same key, however their accents are composed
// and whichever spaces, quotes and hyphens they have. Case and accents count.
func NameKey(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return name
	}
	return norm.NFC.String(strings.Map(typed, name))
}

// typed returns the character that a keyboard gives for r, or -1 if r is invisible.
func typed(r rune) rune {
	switch {
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	case r == '‐' || r == '‑':
		return '-'
	}
	return r
}
