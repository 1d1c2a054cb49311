package app

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/server"
)

const configSubject = "config"

// begin puts the first configuration in force. It does so even if that cannot
// be recorded, since nothing runs then, and questions need it.
func (a *App) begin(setup *Setup) {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	if err := a.record(setup, "The configuration was loaded"); err != nil {
		slog.Error("the configuration could not be recorded", "error", err)
	}
	a.apply(setup)
}

// Reload puts ancient.toml in force if it, or a secret, has changed. A broken
// one leaves the last good one in force, and says so once.
func (a *App) Reload() {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	source, err := os.ReadFile(a.home.Config())
	if err == nil && bytes.Equal(source, a.setup.source) && a.about.ConfigProblem == "" && !a.secretsChanged() {
		return
	}
	var setup *Setup
	if err == nil {
		setup, err = parseSetup(a.home, source)
	}
	if err == nil {
		err = a.record(setup, "The configuration was changed")
	}
	if err != nil {
		a.reject(err)
		return
	}
	note := restartNote(a.setup.Server, setup.Server)
	a.Host.Registry().Configure(setup.withRegistry(a.Host.Registry()))
	a.apply(setup)
	a.notify(slog.LevelInfo, "ancient.toml was reloaded."+note)
}

func (a *App) secretsChanged() bool {
	secrets, err := config.ReadSecrets(a.setup.Secrets, a.home.Dir)
	return err != nil || !secrets.Equal(a.setup.Registry.Secrets)
}

func restartNote(was, now serverTable) string {
	if was.Listen != now.Listen || was.TLSCert != now.TLSCert || was.TLSKey != now.TLSKey {
		return " The address and TLS settings apply at the next start."
	}
	return ""
}

// record keeps the file's hash, and not its text, which may hold a secret.
func (a *App) record(setup *Setup, summary string) error {
	hash := action.Hash(setup.source)
	value, err := json.Marshal(struct {
		SHA256 string `json:"sha256"`
	}{hash})
	if err != nil || bytes.Equal(a.Host.Settings().Get(configSubject), value) {
		return err
	}
	return a.Host.Settings().Put(configSubject, string(zeus.KindConfig), summary+" ("+hash[:12]+")", value)
}

func (a *App) apply(setup *Setup) {
	a.setup, a.about.ConfigProblem = setup, ""
	a.Host.Tune(setup.tuning)
	a.Host.Describe(a.about)
	a.sockets.Configure(server.Settings{
		PublicURL: setup.Server.PublicURL, Hosts: setup.Server.Hosts, Origins: setup.Server.Origins,
		MaxConnections: setup.Limits.Connections,
	})
	a.configurePlugins(setup)
	a.configureMCP(setup)
	a.configureTransports(setup)
}

func (a *App) reject(cause error) {
	problem := card.Clip(a.setup.Registry.Secrets.Redact(cause.Error()), 1000)
	if problem == a.about.ConfigProblem {
		return
	}
	a.about.ConfigProblem = problem
	a.Host.Describe(a.about)
	a.notify(slog.LevelWarn, "The last good configuration stays in force. "+strings.TrimSuffix(problem, "."))
}

func (a *App) notify(level slog.Level, summary string) {
	slog.Log(a.ctx, level, summary)
	if err := a.Host.Settings().Notify(summary); err != nil {
		slog.Warn("a notice could not be recorded", "error", err)
	}
}
