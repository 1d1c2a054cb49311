package files

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// edited returns a file's text with the requested replacement made.
func (v *view) edited(e entry, given params) (string, error) {
	if given.Old == "" || given.Old == given.New {
		return "", adapter.Lacks(card.NeedsParameter, "old is empty, or the same as new").
			Remedy("Give the text to replace as old, and what takes its place as new.")
	}
	text, err := e.readText()
	if err != nil {
		return "", err
	}
	parts := v.aroundSecrets(text)
	replacement := given.New
	if crlf := strings.Count(text, "\r\n"); crlf > 0 && crlf == strings.Count(text, "\n") {
		given.Old, replacement = withCRLF(given.Old), withCRLF(replacement)
	}
	for _, old := range []string{given.Old, norm.NFC.String(given.Old), norm.NFD.String(given.Old)} {
		found := 0
		for i := 0; i < len(parts); i += 2 {
			found += strings.Count(parts[i], old)
		}
		switch {
		case found == 0:
			continue
		case found > 1 && !given.All:
			return "", adapter.Lacks(card.NeedsParameter, "the old text is in %s %d times", e.place, found).
				Remedy("Give more of the text around it, so that it is there once, or set all to replace each one.")
		case len(text)+found*(len(replacement)-len(old)) > 2*maxText:
			return "", e.tooLarge()
		}
		for i := 0; i < len(parts); i += 2 {
			parts[i] = strings.ReplaceAll(parts[i], old, replacement)
		}
		return strings.Join(parts, ""), nil
	}
	return "", adapter.Lacks(card.NeedsParameter, "the old text is not in %s", e.place).
		Remedy("Read the file and give the text exactly, with its spaces and line breaks. A line that holds a secret cannot be edited.")
}

func withCRLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// aroundSecrets splits text so that the odd parts are the lines that hold a
// secret. An edit skips those, or its errors would confirm guesses at the secret.
func (f *Files) aroundSecrets(text string) (parts []string) {
	start, end := 0, 0
	if f.secrets.Redact(text) != text {
		for line := range strings.Lines(text) {
			if end += len(line); f.secrets.Redact(line) != line {
				parts, start = append(parts, text[start:end-len(line)], line), end
			}
		}
	}
	return append(parts, text[start:])
}
