package call

import (
	"crypto/sha256"
	"fmt"
	"hash"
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
	// ReadLimit is enough bytes for Redact to know that a reply is cut.
	ReadLimit = maxOutput + secretMargin + 1

	excerptSize = 300
	readingSize = 8 << 10
)

// Output keeps both ends of what is written to it: a program says first what it
// does, and last why it failed.
type Output struct {
	head, tail []byte
	// rest counts what came after the head.
	rest   int64
	digest hash.Hash
}

// endSize is what is held of each end, with the margin that is dropped at the cut.
const endSize = maxOutput/2 + secretMargin

func (o *Output) Write(p []byte) (int, error) {
	if o.digest == nil {
		o.digest = sha256.New()
	}
	o.digest.Write(p)
	n := min(len(p), endSize-len(o.head))
	o.head, o.tail, o.rest = append(o.head, p[:n]...), append(o.tail, p[n:]...), o.rest+int64(len(p)-n)
	if len(o.tail) > 2*endSize {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-endSize:]...)
	}
	return len(p), nil
}

// Text returns what was written, without secrets. If the middle is cut, the
// mark holds a digest of the whole, so that a preview is pinned in full.
func (o *Output) Text(secrets *adapter.Secrets) string {
	if o.rest <= endSize {
		return secrets.Redact(string(o.head) + string(o.tail))
	}
	head, tail := secrets.Redact(string(o.head)), secrets.Redact(string(o.tail[len(o.tail)-endSize:]))
	head, tail = head[:max(0, len(head)-secretMargin)], tail[min(len(tail), secretMargin):]
	mark := fmt.Sprintf("\n[the middle of %d bytes of output was not kept; SHA-256 %x]\n", endSize+o.rest, o.digest.Sum(nil))
	return strings.ToValidUTF8(head+mark+tail, "")
}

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

// Ending is the end of an output, ready to end a sentence, or nothing.
func Ending(output string) string {
	text := strings.TrimSpace(output)
	if cut := len(text) - excerptSize; cut > 0 {
		if line := strings.IndexAny(text[cut:], "\r\n"); line >= 0 {
			cut += line
		}
		return ": … " + strings.Join(strings.Fields(strings.ToValidUTF8(text[cut:], "")), " ")
	}
	return Excerpt(text)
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
// credential that was typed into the setting itself is replaced by a digest,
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
