// Package trial runs a plugin's test cases in the real sandbox, on a temporary
// home, with temporary folders and stand-ins for its services.
package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
)

// File is the name of the cases in a plugin's folder.
const File = "cases.toml"

// Case is one [[case]] table.
type Case struct {
	Name string `toml:"name"`
	// One of Capability and Read is set.
	Capability string         `toml:"capability"`
	Read       string         `toml:"read"`
	Arguments  map[string]any `toml:"arguments"`
	// Files and WantFiles are keyed by a folder's name, a slash and a path.
	Files     map[string]string `toml:"files"`
	Replies   []Reply           `toml:"replies"`
	Want      []string          `toml:"want"`
	WantError string            `toml:"want_error"`
	WantFiles map[string]string `toml:"want_files"`
}

// Outcome is how one case went. It passed if Failure is nil.
type Outcome struct {
	Transcript string
	Failure    error
}

// Parse reads a file of cases.
func Parse(text []byte) ([]Case, error) {
	var file struct {
		Case []Case `toml:"case"`
	}
	err := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\uFEFF")))).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return nil, errors.New(unknown.String())
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		return nil, errors.New(malformed.String())
	} else if err == nil && len(file.Case) == 0 {
		err = errors.New("there is no [[case]]")
	}
	return file.Case, err
}

// Bench is a host with one plugin, which has been granted all that it asks for.
// Its store lasts from case to case; its folders do not.
type Bench struct {
	// Info and Manifest describe the plugin as it was before the grant.
	Info     plugin.Info
	Manifest *manifest.Manifest

	dir     string
	manager *plugin.Manager
	secrets *adapter.Secrets
	server  *httptest.Server
	standIn standIn
}

// Open loads a module as the plugin with a name.
func Open(ctx context.Context, name string, module []byte) (b *Bench, err error) {
	b = new(Bench)
	if b.dir, err = os.MkdirTemp("", "ancient-trial-"); err != nil {
		return nil, err
	}
	if err = b.load(ctx, name, module); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Bench) load(ctx context.Context, name string, module []byte) (err error) {
	h := home.Home{Dir: filepath.Join(b.dir, "home")}
	if err = errors.Join(h.Prepare(), os.WriteFile(filepath.Join(h.Plugins(), name+".wasm"), module, 0o600)); err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(&b.standIn, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: onlyText}))
	if b.manager, err = plugin.Open(plugin.Options{Home: h, Store: new(Memory), Publish: b.standIn.publish, Log: log}); err != nil {
		return err
	}
	infos, err := b.manager.List(ctx)
	if err != nil {
		return err
	}
	if len(infos) == 0 {
		return fmt.Errorf("%q cannot be the name of a plugin", name)
	}
	if b.Info = infos[0]; b.Info.Problem != "" {
		return fmt.Errorf("the plugin %s does not load: %s", name, b.Info.Problem)
	}
	if b.Manifest, err = manifest.Parse(b.Info.Manifest); err != nil {
		return err
	}
	return b.grant(ctx, name)
}

func onlyText(_ []string, attribute slog.Attr) slog.Attr {
	if attribute.Key != "text" {
		return slog.Attr{}
	}
	return slog.Attr{Key: "log", Value: attribute.Value}
}

var secretName = regexp.MustCompile(`secret\.([\w-]+)`)

func (b *Bench) grant(ctx context.Context, name string) error {
	request := plugin.GrantRequest{Plugin: name, Choices: grant.Choices{Places: map[string]string{}}}
	if len(b.Manifest.Services) > 0 {
		b.server = httptest.NewServer(&b.standIn)
	}
	for _, s := range b.Manifest.Services {
		request.Places[s.Name] = b.server.URL + "/" + s.Name
	}
	for _, f := range b.Manifest.Folders {
		request.Places[f.Name] = b.path(f.Name)
	}
	if err := b.resetFolders(nil); err != nil {
		return err
	}
	offer, err := b.manager.Grant(ctx, request)
	if err != nil {
		return err
	}
	values := map[string]string{}
	for _, match := range secretName.FindAllStringSubmatch(strings.Join(offer.Access, "\n"), -1) {
		values[match[1]] = "test-secret-" + match[1]
	}
	b.secrets = adapter.NewSecrets(values, nil)
	request.Confirmed = &offer
	_, err = b.manager.Grant(ctx, request)
	return err
}

func (b *Bench) path(name string) string { return filepath.Join(b.dir, "folders", name) }

// resetFolders empties the plugin's folders and writes files into them.
func (b *Bench) resetFolders(files map[string]string) error {
	err := os.RemoveAll(b.path(""))
	for _, f := range b.Manifest.Folders {
		err = errors.Join(err, os.MkdirAll(b.path(f.Name), 0o700))
	}
	for name, content := range files {
		folder, _, _ := strings.Cut(name, "/")
		if _, missing := os.Stat(b.path(folder)); missing != nil || !filepath.IsLocal(name) {
			return fmt.Errorf("the file %q does not begin with the name of a folder that the plugin asks for", name)
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(b.path(name)), 0o700), os.WriteFile(b.path(name), []byte(content), 0o600))
	}
	return err
}

// Close ends the plugin and deletes the temporary files.
func (b *Bench) Close() error {
	if b.manager != nil {
		b.manager.Close()
	}
	if b.server != nil {
		b.server.Close()
	}
	return os.RemoveAll(b.dir)
}

// arguments returns the case's arguments as JSON.
func (c Case) arguments() (json.RawMessage, error) {
	if c.Arguments == nil {
		return json.RawMessage("{}"), nil
	}
	return json.Marshal(c.Arguments)
}
