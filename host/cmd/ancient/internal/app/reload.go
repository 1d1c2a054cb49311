package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/server"
)

var errEmpty = errors.New("ancient.toml is empty of settings. If you mean that, run `ancient reload`")

// admit checks the configuration of a starting host against the one last in
// force, and restores what the operator accepted in earlier runs.
func (a *App) admit(setup *Setup) error {
	var accepted rubick.Accepted
	last, err := a.lastConfig()
	if err = cmp.Or(err, last.loosening(setup), a.readSetting(config.AcceptedSubject, &accepted)); err != nil {
		return err
	}
	a.Host.Registry().KeepAccepted(accepted, func(accepted rubick.Accepted) error {
		return a.writeSetting(config.AcceptedSubject, "The definitions that the overrides cover were pinned", accepted)
	})
	_, err = setup.secretReader.Read(last.Secrets)
	return cmp.Or(err, setup.secretReader.KeepFingerprints(a.home.Fingerprints()))
}

// begin puts the first configuration in force. It does so even if that cannot
// be recorded, since nothing runs then, and questions need it.
func (a *App) begin(setup *Setup) {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	last, err := a.lastConfig()
	if err == nil {
		err = a.record(last.followedBy(setup), "The configuration was loaded")
	}
	if err != nil {
		slog.Error("the configuration could not be recorded", "error", err)
	}
	a.apply(setup)
}

// checkSafeguards says why ancient.toml, as it stands, needs the operator's word to take effect.
func (a *App) checkSafeguards() error {
	setup, err := ReadSetup(a.home)
	if err != nil {
		return err
	}
	last, err := a.lastConfig()
	return cmp.Or(err, last.loosening(setup))
}

// Reload puts ancient.toml in force on the operator's word, and returns the
// safeguards that it leaves out.
func (a *App) Reload() (dropped []string, err error) { return a.reload(true) }

// reloadIfChanged follows the file. A problem shows in the reports until it is mended.
func (a *App) reloadIfChanged() { _, _ = a.reload(false) }

func (a *App) reload(confirmed bool) (dropped []string, err error) {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	source, err := os.ReadFile(a.home.Config())
	if err == nil && a.setup != nil && bytes.Equal(source, a.setup.source) && a.about.ConfigProblem == "" && !a.secretsChanged() {
		return nil, nil
	}
	var setup *Setup
	if err == nil {
		setup, dropped, err = a.check(source, confirmed)
	}
	switch {
	case a.setup == nil: // there is no server, and the next one finds the record
		return dropped, err
	case err != nil:
		a.reject(err)
		if a.secretsChanged() { // a rotated secret need not wait for the file to be mended
			a.refreshSecrets()
		}
		return nil, err
	}
	note := restartNote(a.setup.Server, setup.Server)
	a.about.ConfigProblem = ""
	setup.configure(a.Host.Registry())
	a.apply(setup)
	a.notify(slog.LevelInfo, "ancient.toml was reloaded."+note)
	return dropped, nil
}

// check parses a file, and records it if it may take effect.
func (a *App) check(source []byte, confirmed bool) (setup *Setup, dropped []string, err error) {
	secrets := config.NewSecretReader(a.home.Dir)
	if a.setup != nil {
		secrets = a.setup.secretReader
	}
	last, err := a.lastConfig()
	if err == nil {
		setup, err = parseSetup(a.home, source, secrets)
	}
	switch {
	case err != nil:
	case confirmed:
		dropped, last = last.Safeguards.droppedBy(setup.keys), configRecord{}
	case len(bytes.TrimSpace(source)) == 0 && len(bytes.TrimSpace(a.setup.source)) > 0:
		err = errEmpty
	default:
		err = last.loosening(setup)
	}
	if err != nil {
		return nil, nil, err
	}
	return setup, dropped, a.record(last.followedBy(setup), "The configuration was changed")
}

func (a *App) secretsChanged() bool {
	secrets, err := a.setup.secretReader.Read(a.setup.Secrets)
	return err != nil || !secrets.Equal(a.setup.Registry.Secrets)
}

// refreshSecrets applies the last good file again, with its secrets as they are now.
func (a *App) refreshSecrets() {
	if setup, err := parseSetup(a.home, a.setup.source, a.setup.secretReader); err == nil {
		setup.configure(a.Host.Registry())
		a.apply(setup)
	}
}

func restartNote(was, now serverTable) string {
	if was.Listen != now.Listen || was.TLSCert != now.TLSCert || was.TLSKey != now.TLSKey {
		return " The address and TLS settings apply at the next start."
	}
	return ""
}

func (a *App) lastConfig() (last configRecord, err error) {
	err = a.readSetting(config.RecordSubject, &last)
	return last, err
}

func (a *App) record(next configRecord, summary string) error {
	return a.writeSetting(config.RecordSubject, summary+" ("+next.SHA256[:12]+")", next)
}

func (a *App) readSetting(subject string, value any) error {
	if stored := a.Host.Settings().Get(subject); stored != nil {
		return json.Unmarshal(stored, value)
	}
	return nil
}

// writeSetting records a value unless it is the current one.
func (a *App) writeSetting(subject, summary string, value any) error {
	encoded, err := json.Marshal(value)
	if err != nil || bytes.Equal(a.Host.Settings().Get(subject), encoded) {
		return err
	}
	return a.Host.Settings().Put(subject, string(zeus.KindConfig), summary, encoded)
}

func (a *App) apply(setup *Setup) {
	a.setup = setup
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
