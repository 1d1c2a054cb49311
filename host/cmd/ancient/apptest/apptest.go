// Package apptest runs a real Ancient for tests, on a temporary home and a free
// loopback port: in this process, or as the real binary.
package apptest

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/boot"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/wasm/card"
)

func init() {
	plugin.RunWorkerIfAsked()
	control.Offline = app.Offline
}

// Host is an Ancient in this process, which ends with the test.
type Host struct {
	Kernel *kernel.Kernel
	// Admin is the same kernel with the operator's powers.
	Admin *boot.Host
	Home  home.Home
	// Token is the first operator's.
	URL, Token string

	t      testing.TB
	server *app.Server
	listen string
	skew   atomic.Int64
}

// Start runs a host with the given ancient.toml.
func Start(t testing.TB, config string) *Host {
	t.Helper()
	return StartAt(t, NewHome(t, config))
}

// NewHome returns a temporary home with the given ancient.toml, and nothing else.
func NewHome(t testing.TB, config string) home.Home {
	t.Helper()
	h := home.Home{Dir: filepath.Join(t.TempDir(), "home")}
	must(t, h.Prepare())
	must(t, os.WriteFile(h.Config(), []byte(config), 0o600))
	return h
}

// StartAt runs a host on an existing home.
func StartAt(t testing.TB, dir home.Home) *Host {
	t.Helper()
	h := &Host{t: t, Home: dir, listen: "127.0.0.1:0"}
	h.Start()
	t.Cleanup(h.Stop)
	return h
}

// Start starts a stopped host again, at the same address. Kernel is then another.
func (h *Host) Start() {
	h.t.Helper()
	server, err := app.Serve(app.Options{Home: h.Home, Listen: h.listen, Cache: sharedDir(h.t, "cache"), Now: h.Now})
	must(h.t, err)
	h.server, h.URL, h.listen = server, server.URL, address(server.URL)
	h.Refresh()
}

// Refresh points Kernel, Admin and Token at the current ones, after maintenance or a revocation.
func (h *Host) Refresh() {
	h.t.Helper()
	h.Admin = h.server.App().Host
	h.Kernel, h.Token = h.Admin.Kernel, operatorToken(h.t, h.Home)
}

// Stop shuts the host down, if it runs. A store that the test has damaged may fail to close.
func (h *Host) Stop() {
	if h.server != nil {
		if err := h.server.Close(); err != nil {
			h.t.Log("closing the host:", err)
		}
		h.server = nil
	}
}

// Restart shuts the host down and starts it again.
func (h *Host) Restart() {
	h.t.Helper()
	h.Stop()
	h.Start()
}

// Now is the host's clock.
func (h *Host) Now() time.Time { return time.Now().Add(time.Duration(h.skew.Load())) }

// Advance moves the host's clock, either way. No timer fires for it.
func (h *Host) Advance(by time.Duration) { h.skew.Add(int64(by)) }

// Configure replaces ancient.toml, and returns once the host has read it.
func (h *Host) Configure(config string) {
	h.t.Helper()
	must(h.t, home.WriteFile(h.Home.Config(), []byte(config)))
	_, _ = h.server.App().Reload() // tests also write files that must not load
}

// NewToken issues a token to a new principal.
func (h *Host) NewToken(name string, role card.Role) string {
	h.t.Helper()
	token, err := h.Admin.IssueToken(access.Request{Name: name, Role: role})
	must(h.t, err)
	return token
}

// PairingCode returns a single-use code for the first operator.
func (h *Host) PairingCode() string {
	h.t.Helper()
	pairing, err := h.server.App().Pair("")
	must(h.t, err)
	return pairing.Code
}

// Eventually waits until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
