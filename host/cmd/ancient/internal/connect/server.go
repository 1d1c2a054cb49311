package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
)

// server is an MCP server on its way into ancient.toml.
type server struct {
	name string
	mcp.Settings
	// keys are its secrets, by name.
	keys map[string]string
	// known says that ancient.toml has the same server already.
	known bool
}

// table is the server's table in ancient.toml.
func (s *server) table() any {
	written := struct {
		Command          []string          `toml:"command,omitempty"`
		Dir              string            `toml:"dir,omitempty"`
		Env              map[string]string `toml:"env,omitempty"`
		SecretsInCommand bool              `toml:"secrets_in_command,omitempty"`
		URL              string            `toml:"url,omitempty"`
		Headers          map[string]string `toml:"headers,omitempty"`
		Timeout          string            `toml:"timeout,omitempty"`
		Only             *[]string         `toml:"only,omitempty"`
		Except           []string          `toml:"except,omitempty"`
		AutomaticReads   []string          `toml:"automatic_reads,omitempty,multiline"`
	}{s.Command, s.Dir, s.Env, s.SecretsInCommand, s.URL, s.Headers, "", nil, s.Except, s.AutomaticReads}
	if s.Timeout.Duration > 0 {
		written.Timeout = s.Timeout.String()
	}
	if s.Only != nil { // an empty list leaves out every tool
		written.Only = &s.Only
	}
	return written
}

var notInServerName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// prepare names the servers and extracts their keys. One that ancient.toml has already is marked as known.
func prepare(setup *app.Setup, servers []*server) {
	names, secrets := []string{ownName}, slices.Collect(maps.Keys(setup.Secrets))
	for name := range setup.MCP {
		names = append(names, strings.ToLower(name))
	}
	for _, s := range servers {
		base := cmp.Or(strings.Trim(notInServerName.ReplaceAllString(s.name, "-"), "-_"), "server")
		base = base[:min(len(base), 40)]
		s.name = base
		for n := 2; slices.Contains(names, strings.ToLower(s.name)) && !s.known; n++ {
			if s.known = s.isIn(setup); !s.known {
				s.name = fmt.Sprint(base, n)
			}
		}
		if !s.known {
			s.extractKeys(func(name string) bool { return slices.Contains(secrets, name) })
			names, secrets = append(names, strings.ToLower(s.name)), slices.AppendSeq(secrets, maps.Keys(s.keys))
		}
	}
}

func (s *server) isIn(setup *app.Setup) bool {
	other, ok := setup.MCP[s.name]
	other, err := other.Expand(setup.Registry.Secrets)
	return ok && err == nil && slices.Equal(s.Command, other.Command) && s.Dir == other.Dir && s.URL == other.URL &&
		maps.Equal(s.Env, other.Env) && maps.Equal(s.Headers, other.Headers) && slices.Equal(s.Only, other.Only) && slices.Equal(s.Except, other.Except)
}

// secretFile is where a key is kept, from the home.
func secretFile(name string) string { return path.Join("secrets", name) }

// addServers writes the new servers into ancient.toml and their keys beside it, and puts them in force.
func addServers(ctx context.Context, h home.Home, servers []*server) error {
	file, err := readDocument(h.Config())
	if err != nil {
		return err
	}
	for _, s := range servers {
		if file.get("mcp", s.name) != nil {
			return fmt.Errorf("[mcp.%s] was added to ancient.toml meanwhile; run the command again", s.name)
		}
		err = cmp.Or(err, file.set([]string{"mcp", s.name}, s.table()))
		for _, name := range slices.Sorted(maps.Keys(s.keys)) {
			err = cmp.Or(err, file.set([]string{"secrets", name}, table{"file": secretFile(name)}), writeKey(h, name, s.keys[name]))
		}
	}
	if err != nil {
		return err
	}
	return saveConfig(ctx, h, file)
}

// writeKey never overwrites a file that holds another key.
func writeKey(h home.Home, name, value string) error {
	path := filepath.Join(h.Dir, secretFile(name))
	if kept, err := os.ReadFile(path); err == nil && strings.TrimSpace(string(kept)) != value {
		return fmt.Errorf("%s holds another key, which ancient.toml does not use; move it away and run the command again", path)
	}
	return writeFile(path, []byte(value+"\n"), 0o600)
}

var secretReference = regexp.MustCompile(`\{secret\.([\w-]+)\}`)

// removeServers takes servers out of ancient.toml, with their sign-ins and the keys that were stored for them alone.
func removeServers(ctx context.Context, h home.Home, names []string) error {
	file, err := readDocument(h.Config())
	if err != nil {
		return err
	}
	var keys [][]string
	for _, name := range names {
		keys = append(keys, secretReference.FindAllStringSubmatch(fmt.Sprint(file.get("mcp", name)), -1)...)
		err = cmp.Or(err, file.set([]string{"mcp", name}, nil))
	}
	var unused []string
	for _, key := range keys {
		if reference, name := key[0], key[1]; file.get("secrets", name, "file") == secretFile(name) && !strings.Contains(fmt.Sprint(file.root), reference) {
			err, unused = cmp.Or(err, file.set([]string{"secrets", name}, nil)), append(unused, filepath.Join(h.Dir, secretFile(name)))
		}
	}
	if err != nil {
		return err
	}
	if err := saveConfig(ctx, h, file); err != nil {
		return err
	}
	for _, name := range names {
		unused = append(unused, app.VaultFile(h, name))
	}
	for _, path := range unused {
		if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// saveConfig keeps a backup of ancient.toml, replaces it and puts it in force, or else puts the old one back.
func saveConfig(ctx context.Context, h home.Home, file *document) error {
	// The reload below counts as the operator's word, which covers this edit and not a file that was cut short.
	if _, err := app.CheckConfig.Call(ctx, h, struct{}{}); err != nil {
		return err
	}
	if _, err := backUp(h, file); err != nil {
		return err
	}
	if err := writeFile(file.path, file.text, 0); err != nil {
		return err
	}
	if _, err := app.ReadSetup(h); err != nil {
		return errors.Join(fmt.Errorf("ancient.toml is left as it was: %w", err), writeFile(file.path, file.original, 0))
	}
	_, err := app.ReloadConfig.Call(ctx, h, struct{}{})
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
