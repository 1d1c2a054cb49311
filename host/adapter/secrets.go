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
	values   map[string]string
	problems map[string]error
	redactor *strings.Replacer
}

// NewSecrets holds values by name, and why each of the others could not be read.
func NewSecrets(values map[string]string, problems map[string]error) *Secrets {
	type spelling struct{ text, name string }
	var all []spelling
	for name, value := range values {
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
		pairs = append(pairs, s.text, "[secret "+s.name+"]")
	}
	secrets := &Secrets{values: values, problems: problems}
	if len(pairs) > 0 {
		secrets.redactor = strings.NewReplacer(pairs...)
	}
	return secrets
}

// spellings are the forms in which a service is likely to echo a secret.
func spellings(value string) []string {
	if value == "" {
		return nil
	}
	quoted, _ := json.Marshal(value) // a string always encodes
	escaped := string(quoted[1 : len(quoted)-1])
	return []string{
		value, escaped, strings.ReplaceAll(escaped, "/", `\/`), url.QueryEscape(value), url.PathEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
	}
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

// Redact returns text as valid UTF-8, with each secret replaced by its name.
func (s *Secrets) Redact(text string) string {
	if s != nil && s.redactor != nil {
		text = s.redactor.Replace(text)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
