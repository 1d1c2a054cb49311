package adapter

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

var secretReference = regexp.MustCompile(`\{secret\.([A-Za-z0-9_-]+)\}`)

// Secrets are the values that ancient.toml refers to. It does not change once
// made, and a nil one holds no secrets.
type Secrets struct {
	values    map[string]string
	problems  map[string]error
	all, long *strings.Replacer
}

// distinctive is the length from which a secret will not turn up by chance, as
// a PIN does in a digest or a file's name.
const distinctive = 8

// NewSecrets holds values by name, and why each of the others could not be read.
func NewSecrets(values map[string]string, problems map[string]error) *Secrets {
	return &Secrets{values: values, problems: problems, all: newRedactor(values, 1), long: newRedactor(values, distinctive)}
}

func marker(name string) string { return "[secret " + name + "]" }

// newRedactor returns nil if no secret has the given length.
func newRedactor(values map[string]string, shortest int) *strings.Replacer {
	type spelling struct{ text, name string }
	var all []spelling
	for name, value := range values {
		if len(value) < shortest {
			continue
		}
		for _, text := range spellings(value) {
			all = append(all, spelling{text, name})
		}
	}
	// Longest first, or a secret that begins with another would be half shown.
	slices.SortFunc(all, func(a, b spelling) int {
		return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.name, b.name))
	})
	var pairs []string
	for _, s := range all {
		pairs = append(pairs, s.text, marker(s.name))
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}

// spellings are the forms in which a service is likely to echo a secret.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value) // a string always encodes
	escaped := string(quoted[1 : len(quoted)-1])
	forms := []string{
		value, escaped, strings.ReplaceAll(escaped, "/", `\/`), url.QueryEscape(value), url.PathEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	}
	// A diff or a log breaks up a key of several lines. Its PEM armour is no secret.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= distinctive && line != value && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	return forms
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

// Redact returns what a tool or a file said as valid UTF-8, with each secret replaced by its name.
func (s *Secrets) Redact(text string) string {
	if s != nil && s.all != nil {
		text = s.redactEscaped(s.all.Replace(text))
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// RedactDistinctive is Redact for names, sizes and digests, which a short secret
// can match only by chance. Marking such a match would give the secret away.
func (s *Secrets) RedactDistinctive(text string) string {
	if s != nil && s.long != nil {
		text = s.long.Replace(text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// Marked returns the name of a secret whose stand-in, as Redact writes it, is in text, or "".
func (s *Secrets) Marked(text string) string {
	if s != nil {
		for name := range s.values {
			if strings.Contains(text, marker(name)) {
				return name
			}
		}
	}
	return ""
}
