package connect

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Not every value can be made a secret: Ancient hides a secret wherever it turns
// up, and refuses a call that holds one. So keys are told by their name or their look.
var (
	keyName = regexp.MustCompile(`(?i)(key|token|secret|passw(or)?d|passphrase|credentials?|cookie|authorization|bearer)([^a-z]|$)|` +
		`(^|[^a-z])(pass|pwd|pat|pin|auth|dsn)([^a-z]|$)`)
	// aboutKey is a name for something about a key, such as TOKEN_FILE or --no-auth.
	aboutKey = regexp.MustCompile(`(?i)[_-](file|path|dir|url|uri|endpoint|mode|type|method|name|limit|enabled|header)$|^--no-`)
	scheme   = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	// Each of these finds a key inside a longer value, as its last group.
	urlPassword = regexp.MustCompile(`(://)[^/:@\s]*:([^/\s]+)@`)
	assignment  = regexp.MustCompile(`([A-Za-z][\w-]*)"? *[=:] *"?((?i:bearer |basic |token )?[^\s"&;,{}/][^\s"&;,{}]*)`)
	word        = regexp.MustCompile(`(^|[^\w.@#+-]|[^6]:)([\w+=-]{20,}(?:\.[\w-]{10,})*)`)
	random      = regexp.MustCompile(`[A-Za-z0-9]{16}|^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-`)
	notInName   = regexp.MustCompile(`[^a-z0-9]+`)
)

// extractKeys replaces each key in the server's settings with {secret.NAME}.
// taken reports whether ancient.toml has a secret of a name.
func (s *server) extractKeys(taken func(name string) bool) {
	s.keys = map[string]string{}
	x := extractor{s, taken}
	for _, values := range []map[string]string{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = x.protect(name, values[name])
		}
	}
	s.URL = x.protect("url", s.URL)
	for i := len(s.Command) - 1; i > 0; i-- {
		name := "argument"
		if flag := s.Command[i-1]; strings.HasPrefix(flag, "-") && !strings.Contains(flag, "=") && !strings.HasPrefix(s.Command[i], "-") {
			name = flag
		}
		if protected := x.protect(name, s.Command[i]); protected != s.Command[i] {
			s.Command[i], s.SecretsInCommand = protected, true
		}
	}
}

type extractor struct {
	*server
	taken func(name string) bool
}

func isKey(name, value string) bool {
	return keyName.MatchString(name) && !aboutKey.MatchString(name) && !isPath(value) &&
		!slices.Contains([]string{"", "0", "1", "true", "false", "yes", "no", "on", "off", "none"}, strings.ToLower(strings.TrimSpace(value)))
}

func isPath(value string) bool {
	if strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") {
		return true
	}
	// A base64 key may begin with a slash too.
	top, _, _ := strings.Cut(strings.TrimLeft(filepath.ToSlash(value), "/"), "/")
	return filepath.IsAbs(value) && (filepath.VolumeName(value) != "" || exists("/"+top))
}

func (x extractor) protect(name, value string) string {
	switch {
	case isKey(name, value):
		return x.hide(name, value)
	case isPath(value):
		return value
	}
	value = replaceLastGroup(urlPassword, value, func(_, password string) string { return x.hide("password", password) })
	value = replaceLastGroup(assignment, value, func(key, text string) string {
		if isKey(key, text) {
			return x.hide(key, text)
		}
		return text
	})
	return replaceLastGroup(word, value, func(before, text string) string {
		if before != ":" && random.MatchString(text) && strings.ContainsAny(text, "0123456789") {
			return x.hide(name, text)
		}
		return text
	})
}

// replaceLastGroup changes the second group of each match, given both.
func replaceLastGroup(pattern *regexp.Regexp, text string, change func(first, second string) string) string {
	matches := pattern.FindAllStringSubmatchIndex(text, -1)
	for _, m := range slices.Backward(matches) {
		text = text[:m[4]] + change(text[m[2]:m[3]], text[m[4]:m[5]]) + text[m[5]:]
	}
	return text
}

// hide makes a secret of value, without a scheme such as "Bearer", and returns what stands for it.
func (x extractor) hide(label, value string) string {
	prefix := scheme.FindString(value)
	value = strings.TrimSpace(value[len(prefix):])
	base := strings.Trim(notInName.ReplaceAllString(strings.ToLower(x.name+"-"+label), "-"), "-")
	name := base
	for n := 2; x.keys[name] != value && (x.keys[name] != "" || x.taken(name)); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	x.keys[name] = value
	return prefix + "{secret." + name + "}"
}
