// Package grant is the only way from a plugin to the outside: it holds what
// the operator allowed, and checks and performs each of a plugin's asks.
package grant

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/wasm/card"
)

// Choices are the operator's part of a grant.
type Choices struct {
	// Places maps each service's name to its URL, and each folder's to its path.
	Places map[string]string `json:"places,omitempty"`
	// NoRead names the services whose read routes may be used only while executing.
	NoRead []string `json:"no_read,omitempty"`
	// Read names the services for which an earlier NoRead is lifted.
	Read []string `json:"read,omitempty"`
	// Dev keeps the grant for later builds that ask for the same access.
	Dev bool `json:"dev,omitempty"`
}

// Grant is the access given to the module with one hash. It does not change
// once made. The zero Grant allows nothing.
type Grant struct {
	Hash   string          `json:"hash,omitempty"`
	Access manifest.Access `json:"access"`
	Choices
}

// Propose returns the grant that gives a module what it asks for. A place that
// is not chosen stays as it was in the previous grant, or as the plugin suggests;
// so does NoRead, until Read lifts it.
func Propose(h home.Home, hash string, asked manifest.Access, choices Choices, previous *Grant) (*Grant, error) {
	g := &Grant{Hash: hash, Access: asked, Choices: Choices{Places: map[string]string{}, Dev: choices.Dev}}
	var problems []error
	choosePlace := func(name, suggested, form string, clean func(string) (string, error)) {
		place := cmp.Or(choices.Places[name], previous.Places[name], suggested)
		if place == "" {
			problems = append(problems, fmt.Errorf("say where %q is: add %s=%s", name, name, form))
			return
		}
		var err error
		if g.Places[name], err = clean(place); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", name, err))
		}
	}
	for _, s := range asked.Services {
		choosePlace(s.Name, s.URL, "URL", cleanURL)
		kept := slices.Contains(previous.NoRead, s.Name) && !slices.Contains(choices.Read, s.Name)
		if kept || slices.Contains(choices.NoRead, s.Name) {
			g.NoRead = append(g.NoRead, s.Name)
		}
	}
	for _, f := range asked.Folders {
		choosePlace(f.Name, "", "PATH", func(path string) (string, error) { return cleanFolder(h, path) })
	}
	for name := range choices.Places {
		if _, ok := g.Places[name]; !ok {
			problems = append(problems, fmt.Errorf("the plugin asks for no service or folder named %q", name))
		}
	}
	for _, name := range slices.Concat(choices.NoRead, choices.Read) {
		if !slices.ContainsFunc(asked.Services, func(s manifest.Service) bool { return s.Name == name }) {
			problems = append(problems, fmt.Errorf("the plugin asks for no service named %q", name))
		}
	}
	return g, errors.Join(problems...)
}

func cleanURL(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("give an address such as http://192.168.1.5:8123")
	}
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("the address may have no user, password, query or fragment")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// cleanFolder resolves links, so that the operator sees what is really granted.
func cleanFolder(h home.Home, path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%s is not an absolute path", path)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", cmp.Or(err, fmt.Errorf("%s is not a folder", path))
	}
	if h.Exposes(path) {
		return "", fmt.Errorf("%s would expose Ancient's own files in %s", path, h.Dir)
	}
	return path, nil
}

// Covers reports whether the grant holds for a module that asks for access.
func (g *Grant) Covers(hash string, asked manifest.Access) bool {
	return g.Hash == hash || g.Dev && slices.Equal(g.Lines(), (&Grant{Access: asked, Choices: g.Choices}).Lines())
}

// Lines says in words all that the grant allows. A place that has not been
// chosen appears as its name.
func (g *Grant) Lines() (lines []string) {
	add := func(format string, args ...any) {
		lines = append(lines, card.VisibleLine(fmt.Sprintf(format, args...)))
	}
	place := func(name string) string { return cmp.Or(g.Places[name], "<"+name+">") }
	for _, s := range g.Access.Services {
		reading, writing := g.routes(s)
		for _, group := range []struct {
			routes []manifest.Route
			when   string
		}{{reading, "without approval"}, {writing, "only in an authorized action"}} {
			for _, route := range group.routes {
				method, path, _ := strings.Cut(string(route), " ")
				add("%s %s%s, %s", method, place(s.Name), path, group.when)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
			add("send %s the header %s: %s", place(s.Name), name, s.Headers[name])
		}
		for _, name := range slices.Sorted(maps.Keys(s.Query)) {
			add("send %s the query %s=%s", place(s.Name), name, s.Query[name])
		}
	}
	for _, f := range g.Access.Folders {
		add("read the folder %s, without approval", place(f.Name))
		if f.Write {
			add("change the folder %s, only in an authorized action", place(f.Name))
		}
	}
	if g.Access.Store {
		add("keep %d KiB of its own keys and values", MaxStore>>10)
	}
	return lines
}

// routes splits a service's routes by whether they may be used for reading.
func (g *Grant) routes(s manifest.Service) (reading, writing []manifest.Route) {
	if slices.Contains(g.NoRead, s.Name) {
		return nil, slices.Concat(s.Read, s.Write)
	}
	return s.Read, s.Write
}

// CheckSecrets returns an *adapter.Unavailable for a secret that is lacking.
func (g *Grant) CheckSecrets(secrets *adapter.Secrets) error {
	for _, s := range g.Access.Services {
		for _, fields := range []map[string]string{s.Headers, s.Query} {
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				if _, err := secrets.Expand(fields[name]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Command returns the command that grants a plugin what it asks for.
func Command(plugin string, asked manifest.Access, previous *Grant) string {
	command := "ancient plugin grant " + plugin
	for _, s := range asked.Services {
		if s.URL == "" && previous.Places[s.Name] == "" {
			command += " " + s.Name + "=URL"
		}
	}
	for _, f := range asked.Folders {
		if previous.Places[f.Name] == "" {
			command += " " + f.Name + "=PATH"
		}
	}
	return command
}
