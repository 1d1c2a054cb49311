package card

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Visible replaces each character that could hide, reorder or repaint text
// with its code point, such as ⟨U+202E⟩. Line feeds and tabs stay. Applying it
// twice changes nothing more.
func Visible(s string) string { return visible(s, false) }

// VisibleLine is Visible for text that has to stay on one line.
func VisibleLine(s string) string { return visible(s, true) }

func visible(s string, oneLine bool) string {
	var out strings.Builder
	plain := 0
	for i := 0; i < len(s); {
		if c := s[i]; c-' ' < 0x7f-' ' || !oneLine && (c == '\n' || c == '\t') {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if hidden(r) || size == 1 {
			code := strings.ToUpper(strconv.FormatInt(int64(r), 16))
			out.WriteString(s[plain:i])
			out.WriteString("⟨U+")
			out.WriteString("0000"[min(len(code), 4):])
			out.WriteString(code)
			out.WriteString("⟩")
			plain = i + size
		}
		i += size
	}
	if plain == 0 {
		return s
	}
	out.WriteString(s[plain:])
	return out.String()
}

// hiddenRanges are the controls, separators and default-ignorable code points,
// but for the two selectors that only choose an emoji's style. The unicode
// package's tables would add far more to the core than this list.
var hiddenRanges = [...][2]rune{
	{0x80, 0x9f}, {0xad, 0xad}, {0x34f, 0x34f}, {0x61c, 0x61c}, {0x115f, 0x1160},
	{0x17b4, 0x17b5}, {0x180b, 0x180f}, {0x200b, 0x200f}, {0x2028, 0x202e},
	{0x2060, 0x206f}, {0x3164, 0x3164}, {0xfe00, 0xfe0d}, {0xfeff, 0xfeff},
	{0xffa0, 0xffa0}, {0xfff0, 0xfffb}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a},
	{0xe0000, 0xe0fff},
}

func hidden(r rune) bool {
	for _, span := range hiddenRanges {
		if r <= span[1] {
			return r >= span[0]
		}
	}
	return false
}

// Clip shortens s to about limit bytes, between characters, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}
