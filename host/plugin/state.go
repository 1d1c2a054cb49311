package plugin

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/time/rate"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// The subjects in the Store. All but the first are followed by a plugin's name.
const (
	namesSubject   = "plugins"
	versionSubject = "plugin/"
	grantSubject   = "grant/"
	valuesSubject  = "plugin-store/"
)

// plugin is the state of one name, which outlasts its versions.
type plugin struct {
	name  string
	grant atomic.Pointer[grant.Grant]
	// writeLock is held by the one action that may change the plugin's store or folders.
	writeLock chan struct{}
	logBudget *rate.Limiter

	// The rest is guarded by the manager's mutex.
	serving *version
	// problem says why the newest file is not serving.
	problem string
	// tried is the file as it was when last read, or nil to read it again.
	tried fs.FileInfo
	// blocked is set while the file waits for another plugin to give up a name.
	blocked bool
	// loading is set while the file is being tried, and closed afterwards.
	loading chan struct{}
	// trying is the file of that attempt, and cancelLoad cuts the attempt short.
	trying     fs.FileInfo
	cancelLoad context.CancelFunc
}

func newPlugin(name string) *plugin {
	const logBytesPerSecond = 2 << 10
	return &plugin{name: name, writeLock: make(chan struct{}, 1), logBudget: rate.NewLimiter(logBytesPerSecond, worker.MaxLog)}
}

// version is one module that has loaded.
type version struct {
	record
	manifest *manifest.Manifest
	pool     *worker.Pool
}

// record is what lets a version serve again after a restart.
type record struct {
	Hash     string          `json:"hash,omitempty"`
	Manifest json.RawMessage `json:"manifest,omitempty"`
	// Replaced is the hash of the version that served before, if one did.
	Replaced string `json:"replaced,omitempty"`
}

// short returns as much of a hash as people are shown.
func short(hash string) string { return hash[:min(len(hash), minPin)] }

// restore brings back the versions that were serving, so that they keep their
// names and phrases, and serve even if their files have since been damaged.
func (m *Manager) restore() {
	var names []string
	m.readState(namesSubject, &names)
	for _, name := range names {
		var r record
		if !m.readState(versionSubject+name, &r) || r.Hash == "" {
			continue
		}
		if parsed, err := manifest.Parse(r.Manifest); err == nil {
			m.plugin(name).serving = &version{record: r, manifest: parsed, pool: m.newPool(r.Hash, nil)}
		}
	}
}

// saveVersion records which version of a plugin serves. It needs m.mu.
func (m *Manager) saveVersion(name string, r record, summary string) error {
	var names []string
	m.readState(namesSubject, &names)
	if !slices.Contains(names, name) {
		if err := m.writeState(namesSubject, "plugin", "The plugin "+name+" is new to this home", append(names, name)); err != nil {
			return err
		}
	}
	return m.writeState(versionSubject+name, "plugin", summary, r)
}

func (m *Manager) readState(subject string, value any) bool {
	data := m.options.Store.Get(subject)
	return len(data) > 0 && json.Unmarshal(data, value) == nil
}

func (m *Manager) writeState(subject, kind, summary string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return m.options.Store.Put(subject, kind, summary, data)
}

// newPool returns the workers of a module. The first gets the bytes that are
// given, if any, so that a module is kept only once it has proved to be a plugin.
func (m *Manager) newPool(hash string, first []byte) *worker.Pool {
	var unsaved atomic.Pointer[[]byte]
	if first != nil {
		unsaved.Store(new(first))
	}
	return worker.NewPool(func() ([]byte, error) {
		if module := unsaved.Swap(nil); module != nil {
			return *module, nil
		}
		module, err := os.ReadFile(filepath.Join(m.options.Home.Modules(), hash+".wasm"))
		if err != nil {
			return nil, err
		}
		return module, checkHash(action.Hash(module), hash)
	}, filepath.Join(m.cacheDir(), hash))
}

func (m *Manager) cacheDir() string { return filepath.Join(m.options.Home.Cache(), "plugins") }
