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
	"sync"
	"sync/atomic"
)

const (
	// distinctive is the length from which a secret will not turn up by chance,
	// as a PIN does in a digest or a file's name.
	distinctive = 8
	// maxValues bounds the values that are remembered of one secret.
	maxValues = 100
)

// ownSecrets are known by their form, since only a token's digest is stored.
var ownSecrets = []struct {
	name, prefix string
	form         *regexp.Regexp
}{
	{"ancient-token", "anc_", regexp.MustCompile(`anc_[a-z2-7]{40}`)},
	{"evidence-key", "PRIVATE+KEY+", regexp.MustCompile(`PRIVATE\+KEY\+[^+\s]+\+[0-9a-f]{8}\+[A-Za-z0-9+/=]+`)},
}

func redactOwn(text string) string {
	for _, own := range ownSecrets {
		if strings.Contains(text, own.prefix) {
			text = own.form.ReplaceAllLiteralString(text, marker(own.name))
		}
	}
	return text
}

// Redactor remembers the values that secrets have had, so that one stays
// redacted after it is rotated, undeclared or unreadable. The zero value is ready.
type Redactor struct {
	// Refresh, if set, is called before output is redacted, to Add the values
	// that have just changed. It is called concurrently.
	Refresh func()

	mu        sync.Mutex
	values    map[string][]string // by name, oldest first
	prints    []Fingerprint       // oldest first
	save      func([]Fingerprint)
	replacers atomic.Pointer[replacers]
}

type replacers struct {
	names []string
	// long replaces only the distinctive values.
	all, long replacer
}

// replacer replaces the values in memory, and those known only by fingerprint.
type replacer struct {
	known  *strings.Replacer
	former *fingerprintIndex
}

func (r replacer) Replace(text string) string { return r.known.Replace(r.former.replace(text)) }

// Secrets returns a set of secrets that redacts whatever r knows, then and later.
func (r *Redactor) Secrets(values map[string]string, problems map[string]error) *Secrets {
	r.Add(values)
	return &Secrets{values: values, problems: problems, redactor: r}
}

// Add remembers values, by name. A short value is forgotten once it is replaced:
// it may be the start of a half-written file, and would match ordinary text.
func (r *Redactor) Add(values map[string]string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed := false
	for name, value := range values {
		if value == "" || slices.Contains(r.values[name], value) {
			continue
		}
		if r.values == nil {
			r.values = map[string][]string{}
		}
		kept := slices.DeleteFunc(r.values[name], func(former string) bool { return len(former) < distinctive })
		r.values[name], changed = append(kept[max(0, len(kept)+1-maxValues):], value), true
	}
	if changed {
		r.rebuild()
	}
}

func (r *Redactor) rebuild() {
	former, names := r.updateFingerprints(), slices.Collect(maps.Keys(r.values))
	for _, f := range former {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	index := indexFingerprints(former)
	r.replacers.Store(&replacers{slices.Compact(names), replacer{r.replacer(1), index}, replacer{r.replacer(distinctive), index}})
}

func (r *Redactor) replacer(shortest int) *strings.Replacer {
	type spelling struct{ text, name string }
	var all []spelling
	for name, values := range r.values {
		for _, value := range values {
			if len(value) < shortest {
				continue
			}
			for _, text := range spellings(value) {
				all = append(all, spelling{text, name})
			}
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
	return strings.NewReplacer(pairs...)
}

func marker(name string) string { return "[secret " + name + "]" }

func (r *replacers) marked(text string) string {
	for _, name := range r.names {
		if strings.Contains(text, marker(name)) {
			return name
		}
	}
	return ""
}

// spellings are the forms in which a program is likely to echo a secret.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value) // a string always encodes
	escaped := string(quoted[1 : len(quoted)-1])
	forms := []string{
		value, escaped, strings.ReplaceAll(escaped, "/", `\/`), url.QueryEscape(value), url.PathEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)),
		strings.Join(strings.Split(value, ""), "\x00"), // the bytes of a UTF-16 file
	}
	// A diff or a log breaks up a key of several lines. Its PEM armour is no secret.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= distinctive && line != value && !strings.HasPrefix(line, "-----") {
			forms = append(forms, line)
		}
	}
	return forms
}
