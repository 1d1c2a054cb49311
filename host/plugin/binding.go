package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
	"github.com/ancientos/ancient/wasm/card"
)

// The time limits of an entry that names none.
const (
	readTime    = 10 * time.Second
	executeTime = 30 * time.Second
)

// binding is one version with the grant and the secrets that were in force
// when it was published. It never changes, so a call finishes as it began.
type binding struct {
	*version
	manager *Manager
	plugin  *plugin
	secrets *adapter.Secrets
	// latest is the plugin's grant, and allowed the same or, if that does not
	// cover this version, a grant of nothing.
	latest, allowed *grant.Grant
}

// bind needs m.mu, and a version that is serving.
func (m *Manager) bind(p *plugin) *binding {
	b := &binding{version: p.serving, manager: m, plugin: p, secrets: m.secrets, latest: p.grant.Load(), allowed: new(grant.Grant)}
	if b.latest.Covers(b.Hash, b.manifest.Access) {
		b.allowed = b.latest
	}
	return b
}

func (b *binding) lacksGrant() bool { return b.allowed != b.latest && !b.manifest.None() }

// revoked reports whether the operator has since allowed something else. The
// same access, granted to a newer version, lets this one finish.
func (b *binding) revoked() bool {
	now := b.plugin.grant.Load()
	return now != b.latest && !b.allowed.Access.None() && !slices.Equal(now.Lines(), b.allowed.Lines())
}

func (b *binding) grantCommand() string {
	return grant.Command(b.plugin.name, b.manifest.Access, b.latest)
}

// asked describes the access that the version asks for.
func (b *binding) asked() []string {
	return (&grant.Grant{Access: b.manifest.Access, Choices: b.latest.Choices}).Lines()
}

// Ready returns an *adapter.Unavailable for a missing grant or secret.
func (b *binding) Ready() error {
	if !b.lacksGrant() && !b.revoked() {
		return b.allowed.CheckSecrets(b.secrets)
	}
	subject := "the plugin " + b.plugin.name
	if was := cmp.Or(b.Replaced, b.latest.Hash); was != "" && was != b.Hash {
		subject += fmt.Sprintf(" was replaced (%s, was %s), and this version", short(b.Hash), short(was))
	}
	return adapter.Lacks(card.NeedsAdapter, "%s has not been granted the access that it asks for", subject).
		Remedy("Run `%s`, which shows what it asks for. Then ask again.", b.grantCommand())
}

// input is what every export but describe is given.
type input struct {
	Name   string          `json:"name"`
	Params json.RawMessage `json:"params"`
	Action string          `json:"action,omitempty"`
	Facts  []adapter.Fact  `json:"facts,omitempty"`
}

// newCall returns the call of an export, with standard as its limit unless the entry has one.
func newCall(export string, entry *manifest.Entry, in input, standard time.Duration) (worker.Call, error) {
	if in.Name = entry.Name; len(in.Params) == 0 {
		in.Params = json.RawMessage("{}")
	}
	if entry.Seconds > 0 {
		standard = time.Duration(entry.Seconds) * time.Second
	}
	encoded, err := json.Marshal(in)
	return worker.Call{Export: export, Input: encoded, At: time.Now().UnixNano(), Limit: standard}, err
}

func (b *binding) session() (*grant.Session, error) {
	s := &grant.Session{Home: b.manager.options.Home, Grant: b.allowed, Secrets: b.secrets, Revoked: b.revoked}
	if b.allowed.Access.Store {
		s.Values = map[string][]byte{}
		b.manager.readState(valuesSubject+b.plugin.name, &s.Values)
	}
	return s, b.Ready()
}

// call runs one call, which ends with ctx or the manager.
func (b *binding) call(ctx context.Context, call worker.Call, host worker.Host) (worker.Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(b.manager.ctx, func() { cancel(errClosed) })()
	result, err := b.pool.Call(ctx, call, host)
	if err != nil {
		return result, b.unavailable(err.Error())
	}
	for _, line := range result.Log {
		const lineCost = 100 // the log's own fields
		if b.plugin.logBudget.AllowN(time.Now(), min(len(line.Text)+lineCost, worker.MaxLog)) {
			b.manager.options.Log.Log(ctx, slog.Level(line.Level), "A plugin logged",
				"plugin", b.plugin.name, "text", b.secrets.Redact(line.Text))
		}
	}
	return result, nil
}

var errClosed = errors.New("the host is shutting down")

// read calls an export with read access only, and decodes its output.
func (b *binding) read(ctx context.Context, export string, entry *manifest.Entry, in input, output any) error {
	session, err := b.session()
	if err != nil {
		return err
	}
	call, err := newCall(export, entry, in, readTime)
	if err != nil {
		return err
	}
	result, err := b.call(ctx, call, session.Answer)
	switch {
	case err != nil:
		return err
	case result.Crash != "":
		return b.unavailable(result.Crash)
	case result.Error != "":
		return adapter.Lacks(card.NeedsTarget, "%s", b.sentence("says: "+result.Error)).Remedy("Correct that and ask again.")
	}
	if err := json.Unmarshal([]byte(b.secrets.Redact(string(result.Output))), output); err != nil {
		return b.unavailable(fmt.Sprintf("gave a malformed answer to %s: %v", export, err))
	}
	return nil
}

// sentence puts the plugin's name before text that may be the plugin's own, and makes that safe to show.
func (b *binding) sentence(predicate string) string {
	return "the plugin " + b.plugin.name + " " + card.VisibleLine(card.Clip(b.secrets.Redact(predicate), 2000))
}

func (b *binding) unavailable(predicate string) error {
	return adapter.Lacks(card.NeedsProvider, "%s", b.sentence(predicate)).
		Remedy("Check the plugin and what it uses: `ancient plugin inspect %s` shows its access.", b.plugin.name)
}
