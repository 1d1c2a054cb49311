package plugin_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/host/plugin/trial"
)

// sharedCache lets each Go guest be compiled once.
var sharedCache string

func TestMain(m *testing.M) {
	plugin.RunWorkerIfAsked()
	var err error
	if sharedCache, err = os.MkdirTemp("", "plugin-cache-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(sharedCache) }()
	m.Run()
}

// rig is a manager with the registry and the store that a host would give it.
type rig struct {
	testing.TB
	*plugin.Manager
	trial.Memory
	home      home.Home
	published atomic.Pointer[adapter.Set]
	broken    atomic.Bool

	mu      sync.Mutex
	notices []string
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, home: home.Home{Dir: t.TempDir()}}
	_ = os.Symlink(sharedCache, r.home.Cache()) // without it the tests are only slower
	r.open()
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) open() {
	r.published.Store(new(adapter.Set))
	var err error
	r.Manager, err = plugin.Open(plugin.Options{Home: r.home, Store: r, Publish: func(set adapter.Set) { r.published.Store(&set) }})
	r.must(err)
}

func (r *rig) Put(subject, kind, summary string, value []byte) error {
	if r.broken.Load() {
		return errors.New("the disk is full")
	}
	return r.Memory.Put(subject, kind, summary, value)
}

func (r *rig) Notify(summary string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = append(r.notices, summary)
	return nil
}

func (r *rig) noticed(words string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(strings.Join(r.notices, "\n"), words)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("never saw %s", what)
		}
	}
}

func (r *rig) path(name string) string { return filepath.Join(r.home.Plugins(), name+".wasm") }

// drop puts a file in place by renaming, and does not wait.
func (r *rig) drop(name string, module []byte) { r.must(home.WriteFile(r.path(name), module)) }

// install drops a file and returns what became of it.
func (r *rig) install(name string, module []byte) plugin.Info {
	r.Helper()
	r.drop(name, module)
	return r.info(name)
}

func (r *rig) info(name string) plugin.Info {
	r.Helper()
	infos, err := r.List(r.Context())
	r.must(err)
	if i := slices.IndexFunc(infos, func(info plugin.Info) bool { return info.Name == name }); i >= 0 {
		return infos[i]
	}
	return plugin.Info{}
}

func (r *rig) grant(name string, choices grant.Choices) error {
	request := plugin.GrantRequest{Plugin: name, Choices: choices}
	offer, err := r.Grant(r.Context(), request)
	if err == nil {
		request.Confirmed = &offer
		_, err = r.Grant(r.Context(), request)
	}
	return err
}

func (r *rig) capability(name string) adapter.Capability {
	for _, c := range r.published.Load().Capabilities {
		if c.Name == name {
			return c
		}
	}
	return adapter.Capability{}
}

// args are the parameters of a call.
type args map[string]string

func (a args) request() adapter.Request {
	params, _ := json.Marshal(a)
	return adapter.Request{Params: params}
}

func (r *rig) run(capability string, a args) (adapter.Result, error) {
	handler := r.capability(capability).Handler
	if handler == nil {
		return adapter.Result{}, fmt.Errorf("%s is not registered", capability)
	}
	return handler.Run(context.Background(), adapter.Call{Request: a.request()})
}

// output returns a capability's result, or its error as text.
func (r *rig) output(capability string, a args) string {
	result, err := r.run(capability, a)
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

// planned returns what the unruly plugin found while planning, or its error as text.
func (r *rig) planned(capability string, a args) string {
	steps, err := r.capability(capability).Handler.Plan(context.Background(), a.request())
	if err != nil {
		return "error: " + err.Error()
	}
	return steps[0].Facts[0].Value
}

func contains(t testing.TB, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %.400q, want it to hold %q", got, want)
		}
	}
}

// tiny returns a plugin with one capability and phrase, and any other fields of a manifest.
func tiny(capability, phrase, output string, fields ...string) []byte {
	manifest := fmt.Sprintf(`{"ancient": 1, "capabilities": [{"name": %q, "phrases": [%q]}]`, capability, phrase)
	return plugintest.Tiny(strings.Join(append([]string{manifest}, fields...), ",")+"}", output, nil)
}
