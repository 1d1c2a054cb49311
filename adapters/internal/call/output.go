package call

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxOutput = 256 << 10
	// secretMargin is dropped from the end of a cut output, after redaction:
	// the start of a secret may stand there, which nothing would recognise.
	secretMargin = 64 << 10
	// ReadLimit is enough bytes for an Output to know that it is cut.
	ReadLimit = maxOutput + secretMargin + 1

	excerptSize = 300
	readingSize = 8 << 10
)

// Output keeps the start of what is written to it.
type Output struct{ kept strings.Builder }

func (o *Output) Write(p []byte) (int, error) {
	o.kept.Write(p[:min(len(p), ReadLimit-o.kept.Len())])
	return len(p), nil
}

// Text returns what was written, as Redact does.
func (o *Output) Text(secrets *adapter.Secrets) string { return Redact(o.kept.String(), secrets) }

// Redact removes the secrets from the first ReadLimit bytes of an output, and
// marks the cut if there were that many.
func Redact(output string, secrets *adapter.Secrets) string {
	text := secrets.Redact(output)
	if len(output) < ReadLimit {
		return text
	}
	return card.Clip(text, max(0, len(text)-secretMargin)) + "\n[the rest of the output was not kept]"
}

// Excerpt is the start of an output, ready to end a sentence, or nothing.
func Excerpt(output string) string {
	words := strings.Fields(card.Clip(strings.TrimSpace(output), excerptSize))
	if len(words) == 0 {
		return ""
	}
	return ": " + strings.Join(words, " ")
}

func contains(output, expected string) bool {
	return strings.Contains(strings.ReplaceAll(output, "\r\n", "\n"), expected)
}

func reading(output string) adapter.Reading {
	text := strings.TrimSpace(strings.ReplaceAll(output, "\r\n", "\n"))
	first, _, more := strings.Cut(text, "\n")
	switch {
	case text == "":
		return adapter.Reading{Summary: "It answered with no output."}
	case !more && len(text) <= excerptSize:
		return adapter.Reading{Summary: text}
	}
	return adapter.Reading{
		Summary: strings.TrimSuffix(card.Clip(first, excerptSize), "…") + " …",
		Rows:    []card.Row{{Label: "Output", Value: card.Clip(text, readingSize)}},
	}
}

var credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|pass|cookie|credential`)

// Masked is a header's or a variable's setting as a review may show it. A
// credential that was typed into the setting itself gives way to a digest,
// which still makes a change of it drift.
func Masked(name, setting string) string {
	if !credentialName.MatchString(name) || strings.Contains(setting, "{") {
		return setting
	}
	digest := sha256.Sum256([]byte(setting))
	return fmt.Sprintf("(hidden:%x)", digest[:3])
}

// HasSecrets returns why one of the named secrets cannot be read, or nil.
func HasSecrets(secrets *adapter.Secrets, names []string) error {
	for _, name := range names {
		if _, err := secrets.Get(name); err != nil {
			return err
		}
	}
	return nil
}
