package grant

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// escape matches one escaped character of a URL or of a JSON string.
var escape = regexp.MustCompile(`%[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\/`)

// redactReply also strips a secret that a server has escaped in its own way:
// libraries differ on which characters they escape, so no list of spellings is
// complete. The whole word that holds such a secret gives way to its name.
func (s *Session) redactReply(data []byte) []byte {
	data = s.redact(data)
	clean := make([]byte, 0, len(data))
	for len(data) > 0 {
		end := wordEnd(data)
		if name := s.escapedSecret(data[:end]); name != "" {
			clean = append(clean, "[secret "+name+"]"...)
		} else {
			clean = append(clean, data[:end]...)
		}
		clean = append(clean, data[end:min(end+1, len(data))]...)
		data = data[min(end+1, len(data)):]
	}
	return clean
}

// wordEnd returns the length of data's first word. It stops short of a JSON
// string's escaped quote, so that replacing the word leaves the JSON whole.
func wordEnd(data []byte) int {
	for i, c := range data {
		if c <= ' ' || c == '"' || c == '<' || c == '>' || c == '\\' && i+1 < len(data) && data[i+1] == '"' {
			return i
		}
	}
	return len(data)
}

// escapedSecret returns the name of a secret that word holds once it is unescaped, or "".
func (s *Session) escapedSecret(word []byte) string {
	if !bytes.ContainsAny(word, `%\&`) {
		return ""
	}
	plain := html.UnescapeString(escape.ReplaceAllStringFunc(string(word), unescape))
	return s.Secrets.Marked(s.Secrets.RedactDistinctive(plain))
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
