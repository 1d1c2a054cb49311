package discord

import (
	"strings"
	"unicode/utf16"

	"github.com/ancientos/ancient/wasm/card"
)

// Discord's limits. It counts characters; counting UTF-16 units is never less.
const (
	maxTitle       = 256
	maxDescription = 4096
	maxMessage     = 6000
	maxEmbeds      = 10
)

// escape keeps prose from being read as markdown, a link, an emoji or a mention.
func escape(text string) string {
	var out strings.Builder
	for _, r := range card.Visible(text) {
		if strings.ContainsRune("\\*_~|`[]<>#@:", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// fence shows text exactly, spacing included, in at most limit characters. A
// fence has no escapes, so the third backtick in a row is shown by its code.
func fence(text string, limit int) (fenced string, whole bool) {
	const opening, closing = "```\n", "\n```"
	text, whole = cut(strings.ReplaceAll(card.Visible(text), "```", "``⟨U+0060⟩"), limit-len(opening+closing))
	return opening + text + closing, whole
}

// cut shortens text to limit characters, the mark of the cut included.
func cut(text string, limit int) (_ string, whole bool) {
	used, end := 0, 0
	for i, r := range text {
		if used < limit {
			end = i
		}
		if used += utf16.RuneLen(r); used > limit {
			return text[:end] + "…", false
		}
	}
	return text, true
}

func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
