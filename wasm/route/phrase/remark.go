package phrase

import (
	"path"
	"strings"

	"github.com/ancientos/ancient/wasm/command"
	"github.com/ancientos/ancient/wasm/route/english"
)

// isRemark reports whether the words from up to to make the message talk of the
// request, or deny it: "restart plex was a mistake", "he said kitchen lights
// off", "turn nothing on". A bounded value may be a title that reads as a sentence.
func isRemark(m *english.Message, from, to int, bounded bool) bool {
	first, last := &m.Words[from], &m.Words[to-1]
	afterVerb := from > 0 && m.Words[from-1].Is(english.Action|english.Delegate)
	if (from == 0 || afterVerb && !m.IsTitled(first)) && !m.Hyphenated(first) {
		switch string(m.Letters(first)) {
		case "no", "none", "nothing", "neither", "nobody":
			return true
		}
	}
	if !bounded && afterVerb && m.Words[from-1].Is(english.Noun) && !m.Words[from-1].Is(english.Destructive) &&
		last.Is(english.Remark) && !m.Hyphenated(last) {
		return true
	}
	for i := from; i < to; i++ {
		w, final := &m.Words[i], i == to-1
		if i > 0 && m.IsTitled(w) || m.Hyphenated(w) || string(m.Letters(w)) == "to" {
			continue
		}
		if bounded {
			// "get the status of Andor s1e1", "switch the desk or the hall lamp"
			if !final && (w.Is(english.Report) && m.Words[i+1].Is(english.Filler) || string(m.Letters(w)) == "or") {
				return true
			}
		} else if w.Is(english.Wh|english.Speech) || !final && w.Is(english.Auxiliary|english.Modal|english.Subject) || i == 0 && !final && w.Is(english.Show) {
			return true
		}
	}
	return false
}

// isDeferred finds "plex at 5pm", but not "Screenshot at 10.32.png".
func isDeferred(text string) bool {
	extension := path.Ext(text)
	named := len(extension) > 1 && len(extension) <= 5 && !isDigit(extension[1])
	_, rest, _ := strings.Cut(text, " ")
	return !named && strings.Contains(rest, " ") && command.NamesATime(rest)
}

// mayGoOn reports whether word i, which was taken for courtesy after a value that
// ends at end, could as well be the rest of it: "Photos of Luna", "Apocalypse Now".
func mayGoOn(m *english.Message, i, end int) bool {
	if i == len(m.Words) {
		return false
	}
	last, next := &m.Words[i-1], &m.Words[i]
	if next.Shape == english.Emoji {
		return int(next.Start) == end && last.Shape == english.Plain
	}
	return next.Gap == english.NoGap && last.Shape == english.Plain &&
		(m.IsTitled(last) && m.IsTitled(next) || last.Is(english.Filler) && string(m.Letters(next)) == "luna")
}
