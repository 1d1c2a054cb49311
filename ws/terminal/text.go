package terminal

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/ancientos/ancient/wasm/card"
)

// clean leaves no control character in text but the line feed.
func clean(text string) string { return strings.ReplaceAll(card.Visible(text), "\t", "    ") }

// runeColumns errs on the wide side: a line that is wider than it was thought
// to be would have its end cut off a full-screen view.
func runeColumns(r rune) int {
	const emojiStyle = 0xfe0f
	if r < utf8.RuneSelf || r == emojiStyle {
		return 1
	}
	return runewidth.RuneWidth(r)
}

func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

// wrap breaks text at its line feeds, and after spaces where a line is wider
// than width. Unlike the usual wrappers it drops no space and breaks at no
// hyphen, because what it wraps is about to be approved.
func wrap(text string, width int) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		start, used, afterSpace, usedAtSpace := 0, 0, 0, 0
		for i, r := range line {
			size := runeColumns(r)
			for width > 0 && used > 0 && used+size > width {
				if afterSpace <= start {
					afterSpace, usedAtSpace = i, used
				}
				lines = append(lines, line[start:afterSpace])
				start, used = afterSpace, used-usedAtSpace
			}
			used += size
			if r == ' ' {
				afterSpace, usedAtSpace = i+1, used
			}
		}
		lines = append(lines, line[start:])
	}
	return lines
}

// Fit returns text as one safe line of at most width columns.
func Fit(text string, width int) string {
	text = clean(card.VisibleLine(text))
	if columns(text) <= width {
		return text
	}
	used := 0
	for i, r := range text {
		if used += runeColumns(r); used >= width {
			return text[:i] + "…"
		}
	}
	return text
}

// JSON escapes the characters that JSON allows in a string but that could
// repaint a terminal. The value that the one-line document encodes is the same.
func JSON(document []byte) []byte {
	if text := string(document); card.Visible(text) == text {
		return document
	}
	escaped := make([]byte, 0, len(document)+32)
	for _, r := range string(document) {
		if char := string(r); card.Visible(char) == char {
			escaped = append(escaped, char...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// ShellWord quotes text as one word of a POSIX shell command.
func ShellWord(text string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=+,@"
	switch text = card.VisibleLine(text); {
	case text != "" && strings.Trim(text, safe) == "":
		return text
	case !strings.ContainsAny(text, "\"$`\\!"):
		return `"` + text + `"`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
