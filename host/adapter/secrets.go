package adapter

import (
	"cmp"
	"maps"
	"regexp"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

var secretReference = regexp.MustCompile(`\{secret\.([A-Za-z0-9_-]+)\}`)

// Secrets are the values that ancient.toml refers to. The values do not change
// once it is made, and a nil one holds none.
type Secrets struct {
	values   map[string]string
	problems map[string]error
	redactor *Redactor
}

// NewSecrets holds values by name, and why each of the others could not be read.
func NewSecrets(values map[string]string, problems map[string]error) *Secrets {
	return new(Redactor).Secrets(values, problems)
}

// Equal reports whether both hold the same values.
func (s *Secrets) Equal(other *Secrets) bool { return maps.Equal(s.values, other.values) }

// Get returns a secret, or an *Unavailable that says how to supply it.
func (s *Secrets) Get(name string) (string, error) {
	if s != nil {
		if value, ok := s.values[name]; ok {
			return value, nil
		}
		if err := s.problems[name]; err != nil {
			return "", Lacks(card.NeedsProvider, "the secret %q cannot be read: %v", name, err).
				Remedy("Supply what [secrets] in ancient.toml names for it, then save that file or restart Ancient.")
		}
	}
	return "", Lacks(card.NeedsProvider, "the secret %q is not declared", name).
		Remedy(`Add %s = { env = "VARIABLE" } or { file = "PATH" } under [secrets] in ancient.toml.`, name)
}

// Expand replaces each {secret.NAME} in a setting. It must never be given text
// that a request supplied.
func (s *Secrets) Expand(setting string) (expanded string, err error) {
	expanded = secretReference.ReplaceAllStringFunc(setting, func(reference string) string {
		value, problem := s.Get(secretReference.FindStringSubmatch(reference)[1])
		err = cmp.Or(err, problem)
		return value
	})
	return expanded, err
}

// Redact returns what a tool or a file said as valid UTF-8, with each secret
// replaced by its name. That covers former values, and Ancient's own tokens and keys.
func (s *Secrets) Redact(text string) string {
	if s != nil && text != "" {
		if s.redactor.Refresh != nil {
			s.redactor.Refresh()
		}
		if r := s.redactor.replacers.Load(); r != nil {
			text = r.redactEscaped(r.all.Replace(text))
		}
	}
	return strings.ToValidUTF8(redactOwn(text), "\uFFFD")
}

// RedactDistinctive is Redact for names, sizes and digests, which a short secret
// can match only by chance. Marking such a match would give the secret away.
func (s *Secrets) RedactDistinctive(text string) string {
	if r := s.replacers(); r != nil {
		text = r.long.Replace(text)
	}
	return strings.ToValidUTF8(redactOwn(text), "\uFFFD")
}

// Marked returns the name of a secret whose stand-in, as Redact writes it, is in text, or "".
func (s *Secrets) Marked(text string) string {
	if r := s.replacers(); r != nil {
		if name := r.marked(text); name != "" {
			return name
		}
	}
	for _, own := range ownSecrets {
		if strings.Contains(text, marker(own.name)) {
			return own.name
		}
	}
	return ""
}

// Remember adds a value to those that are redacted, such as a token that a service issued.
func (s *Secrets) Remember(name, value string) { s.redactor.Add(map[string]string{name: value}) }

func (s *Secrets) replacers() *replacers {
	if s == nil {
		return nil
	}
	return s.redactor.replacers.Load()
}
