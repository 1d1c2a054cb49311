package adapter

import (
	"html"
	"regexp"
	"strconv"
	"strings"
)

// escape matches one escaped character of a URL or of a JSON string.
var escape = regexp.MustCompile(`%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\/`)

const escapeStarts = `%\&`

// redactEscaped strips a secret that a server has escaped in its own way:
// libraries differ on which characters they escape, so no list of spellings is
// complete. The whole word that holds such a secret is replaced by its name.
func (r *replacers) redactEscaped(text string) string {
	if !strings.ContainsAny(text, escapeStarts) {
		return text
	}
	var clean strings.Builder
	clean.Grow(len(text))
	for text != "" {
		end := wordEnd(text)
		word, next := text[:end], min(end+1, len(text))
		if len(word) > distinctive && strings.ContainsAny(word, escapeStarts) {
			plain := html.UnescapeString(escape.ReplaceAllStringFunc(word, unescape))
			if name := r.marked(r.long.Replace(plain)); name != "" {
				word = marker(name)
			}
		}
		clean.WriteString(word)
		clean.WriteString(text[end:next])
		text = text[next:]
	}
	return clean.String()
}

// wordEnd returns the length of text's first word. It stops short of a JSON
// string's escaped quote, so that replacing the word leaves the JSON whole.
func wordEnd(text string) int {
	for i := range len(text) {
		if c := text[i]; c <= ' ' || c == '"' || c == '<' || c == '>' || strings.HasPrefix(text[i:], `\"`) {
			return i
		}
	}
	return len(text)
}

func unescape(escaped string) string {
	code, err := strconv.ParseUint(strings.TrimLeft(escaped, `%\u`), 16, 16)
	switch {
	case err != nil:
		return "/"
	case escaped[0] == '%':
		return string([]byte{byte(code)})
	}
	return string(rune(code))
}
