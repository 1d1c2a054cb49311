package mcp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
)

// Settings is one [mcp.NAME] table.
type Settings struct {
	// Command starts a server that speaks over its standard input and output.
	Command []string          `toml:"command"`
	Env     map[string]string `toml:"env"`
	// Dir is the folder in which the command starts.
	Dir string `toml:"dir"`
	// SecretsInCommand is the operator's word that other users of the machine may see them.
	SecretsInCommand bool `toml:"secrets_in_command"`
	// Roots are folders that the server works in, beside those that its command names.
	Roots []string `toml:"roots"`
	// URL is the address of a server that speaks streamable HTTP or HTTP+SSE.
	URL     string            `toml:"url"`
	Headers map[string]string `toml:"headers"`
	// Vault keeps the tokens of an OAuth sign-in. It may be nil.
	Vault Vault `toml:"-" json:"-"`
	// Only, if set, lists the tools to use. Except lists those to leave out.
	Only   []string `toml:"only"`
	Except []string `toml:"except"`
	// Timeout bounds one call of a tool.
	Timeout adapter.Duration `toml:"timeout"`
	// AutomaticReads names the tools that only read and need no review, each as
	// "NAME" or "NAME@PIN", where PIN begins the hash of its definition.
	AutomaticReads []string `toml:"automatic_reads" json:"-"`
	Policy         Policy   `toml:"-" json:"-"`
}

// Policy is what the rest of the configuration says about a server. It can change without a restart.
type Policy struct {
	// Automatic names, in lower case, the tools that run without a review. Any
	// other has its definition read from the server again just before it runs.
	Automatic []string
	// ReadOnly names, in lower case, the tools that the operator says only read.
	ReadOnly []string
	// Files pins and keeps the files that a call names. It may be nil.
	Files *files.Files
}

// Validate names the first setting that is wrong.
func (s Settings) Validate() error {
	switch {
	case len(s.Command) == 0 && s.URL == "":
		return errors.New(`set command = ["program", "argument"] or url = "https://host/mcp"`)
	case len(s.Command) > 0 && s.URL != "":
		return errors.New("set either command or url, not both")
	case s.URL != "":
		return s.validateRemote()
	case s.Command[0] == "":
		return errors.New("command must begin with a program")
	case len(s.Headers) > 0:
		return errors.New("headers go with url; give a command its secrets in env")
	case !s.SecretsInCommand && strings.Contains(strings.Join(s.Command, " "), "{secret."):
		return errors.New("command cannot hold a secret, since any user of this machine can read a command line; put it in env, or set secrets_in_command = true")
	case s.Dir != "" && !filepath.IsAbs(s.Dir) || slices.ContainsFunc(s.Roots, func(root string) bool { return !filepath.IsAbs(root) }):
		return errors.New("dir and roots take absolute paths")
	}
	for name := range s.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return fmt.Errorf("env: %q is not the name of a variable", name)
		}
	}
	return nil
}

func (s Settings) validateRemote() error {
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New(`url must be an address such as "https://host/mcp"`)
	case address.User != nil:
		return errors.New(`url cannot hold a password; use headers = { Authorization = "Bearer {secret.NAME}" }`)
	case len(s.Env) > 0:
		return errors.New("env goes with command; give a url its secrets in headers")
	case s.Dir != "" || len(s.Roots) > 0:
		return errors.New("dir and roots go with command")
	}
	for name := range s.Headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("headers: %q is not the name of a header", name)
		}
	}
	return nil
}

// address is the command line or the URL as people may see it. A query is left
// out, because hosted servers put keys there.
func (s Settings) address() string {
	if s.URL != "" {
		return withoutQuery(s.URL)
	}
	words := slices.Clone(s.Command)
	for i, word := range words {
		if quoted := strconv.Quote(word); word == "" || strings.Contains(word, " ") || quoted != `"`+word+`"` {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

func (s Settings) hasAuthorization() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.Headers)), func(name string) bool { return strings.EqualFold(name, "Authorization") })
}

// identity pins the server. What may be private is pinned by a digest.
func (s Settings) identity() []adapter.Fact {
	facts := []adapter.Fact{{Subject: "MCP server", Value: s.address()}}
	if s.Dir != "" {
		facts = append(facts, adapter.Fact{Subject: "server's folder", Value: s.Dir})
	}
	_, query, _ := strings.Cut(s.URL, "?")
	if query != "" || len(s.Env)+len(s.Headers) > 0 {
		facts = append(facts, adapter.Fact{
			Subject: "server's env, headers and query",
			Value:   "sha256 " + digest([]any{s.Env, s.Headers, query})[:16],
		})
	}
	return facts
}

// Expand returns the settings with their secrets filled in.
func (s Settings) Expand(secrets *adapter.Secrets) (_ Settings, err error) {
	fill := func(setting string) string {
		value, problem := secrets.Expand(setting)
		err = cmp.Or(err, problem)
		return value
	}
	s.URL, s.Env, s.Headers = fill(s.URL), maps.Clone(s.Env), maps.Clone(s.Headers)
	s.Command = slices.Clone(s.Command)
	for i, word := range s.Command {
		s.Command[i] = fill(word)
	}
	for _, table := range []map[string]string{s.Env, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			table[name] = fill(table[name])
		}
	}
	return s, err
}

// digest hashes a value's JSON, in which the keys of maps are sorted.
func digest(value any) string {
	encoded, _ := json.Marshal(value) // only settings and decoded JSON come here
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}
