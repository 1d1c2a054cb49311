package plugin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/phrase"
)

// quiet is how long a file must stay missing or broken before that is believed:
// a copy passes through both states.
const quiet = 250 * time.Millisecond

// A name goes into commands that the operator is told to run.
var pluginName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// follow brings one plugin into line with its file, for as long as that changes.
func (m *Manager) follow(p *plugin) {
	for m.ctx.Err() == nil && !m.update(p) {
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	close(p.loading)
	p.loading = nil
}

// update tries the plugin's file once. It returns false, having changed
// nothing, if the file changed meanwhile.
func (m *Manager) update(p *plugin) bool {
	files, err := m.files()
	if err != nil {
		return true
	}
	file := files[p.name]
	ctx, abandon := context.WithCancel(m.ctx)
	defer abandon()
	m.mu.Lock()
	p.tried, p.trying, p.abandon = file, file, abandon
	serving := p.serving
	m.mu.Unlock()

	var v *version
	if file != nil {
		v, err = m.load(ctx, p.name, file, serving)
	}
	if v == nil {
		select {
		case <-time.After(quiet):
		case <-ctx.Done():
		}
	}
	files, _ = m.files() // on an error the file seems changed, and the next try ends the work
	m.mu.Lock()
	defer m.mu.Unlock()
	p.abandon = nil
	current := ctx.Err() == nil && same(file, files[p.name])
	switch {
	case !current:
	case file == nil:
		m.remove(p)
	case err != nil:
		m.reject(p, err)
	default:
		m.accept(p, v)
	}
	if v != nil && v != serving && v != p.serving {
		m.work.Go(v.pool.Retire)
	}
	return current
}

// load returns the version that a file holds, which may be the one serving.
func (m *Manager) load(ctx context.Context, name string, file fs.FileInfo, serving *version) (*version, error) {
	switch {
	case !pluginName.MatchString(name):
		return nil, errors.New("the file's name may hold only letters, digits, dots, hyphens and underscores: rename it")
	case !file.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case file.Size() > worker.MaxModule:
		return nil, fmt.Errorf("the file is over the limit of %d MiB", worker.MaxModule>>20)
	}
	module, err := os.ReadFile(filepath.Join(m.options.Home.Plugins(), file.Name()))
	if err != nil {
		return nil, err
	}
	v := serving
	if hash := hashOf(module); v == nil || v.Hash != hash {
		if _, err := worker.Bound(module); err != nil {
			return nil, err
		}
		v = &version{record: record{Hash: hash}, pool: m.newPool(hash, module)}
		err = m.describe(ctx, v)
	}
	if err == nil {
		_, err = m.options.Home.KeepModule(module)
	}
	if err != nil {
		if v != serving {
			v.pool.Retire()
		}
		return nil, err
	}
	return v, nil
}

func (m *Manager) describe(ctx context.Context, v *version) error {
	select {
	case m.compiling <- struct{}{}:
		defer func() { <-m.compiling }()
	case <-ctx.Done():
		return ctx.Err()
	}
	call := worker.Call{Export: "describe", At: time.Now().UnixNano(), Limit: worker.StartTime, Fresh: true}
	result, err := v.pool.Call(ctx, call, func(_ context.Context, ask worker.Ask) worker.Answer {
		return worker.Answer{Fault: fmt.Sprintf("called %s while describing itself, when it has no access", ask.Op)}
	})
	switch {
	case err != nil:
		return fmt.Errorf("it %w", err)
	case result.Crash != "":
		return errors.New("it " + result.Crash)
	case result.Error != "":
		return errors.New("it could not describe itself: " + result.Error)
	}
	v.Manifest = result.Output
	if v.manifest, err = manifest.Parse(result.Output); err != nil {
		return fmt.Errorf("its manifest is wrong: %w", err)
	}
	return nil
}

// accept, reject and remove need m.mu.
func (m *Manager) accept(p *plugin, v *version) {
	if v == p.serving {
		if p.problem != "" {
			p.problem, p.blocked = "", false
			m.announce(fmt.Sprintf("The file of the plugin %s is sound again (%s).", p.name, short(v.Hash)))
		}
		return
	}
	if err := m.collision(p, v.manifest); err != nil {
		m.reject(p, err)
		p.blocked = true
		return
	}
	summary := fmt.Sprintf("The plugin %s was loaded (%s).", p.name, short(v.Hash))
	if p.serving != nil {
		summary = fmt.Sprintf("The plugin %s was replaced (%s, was %s).", p.name, short(v.Hash), short(p.serving.Hash))
	}
	if err := m.remember(p.name, v.record, fmt.Sprintf("The plugin %s is module %s", p.name, v.Hash)); err != nil {
		m.reject(p, fmt.Errorf("its loading could not be recorded: %w", err))
		p.tried = nil
		return
	}
	m.serve(p, v)
	p.problem, p.blocked = "", false
	if b := m.bind(p); b.lacksGrant() {
		summary += " It needs access: run `" + b.grantCommand() + "`."
	}
	m.announce(summary)
	m.afterChange()
}

func (m *Manager) reject(p *plugin, err error) {
	p.blocked = false
	problem := card.VisibleLine(card.Clip(err.Error(), 600))
	if problem == p.problem {
		return
	}
	p.problem = problem
	summary := fmt.Sprintf("The plugin %s was not loaded: %s.", card.VisibleLine(p.name), problem)
	if p.serving != nil {
		summary += fmt.Sprintf(" Version %s is still serving.", short(p.serving.Hash))
	}
	m.announce(summary)
}

func (m *Manager) remove(p *plugin) {
	if !p.differs(nil) {
		return
	}
	name := card.VisibleLine(p.name)
	if p.serving != nil {
		// If this is lost, the next start finds the file missing once more.
		if err := m.remember(p.name, record{}, "The plugin "+name+" has no module"); err != nil {
			m.options.Log.Error("The removal of a plugin could not be recorded", "plugin", name, "error", err)
		}
	}
	m.serve(p, nil)
	p.problem, p.blocked = "", false
	m.announce("The plugin " + name + " was removed.")
	m.afterChange()
}

// collision refuses a version that wants a name or a phrase of another plugin.
func (m *Manager) collision(p *plugin, wanted *manifest.Manifest) error {
	owners := map[string]string{}
	for _, other := range m.plugins {
		if other != p && other.serving != nil {
			for _, claim := range claims(other.serving.manifest) {
				owners[claim] = other.name
			}
		}
	}
	for _, claim := range claims(wanted) {
		if owner := owners[claim]; owner != "" {
			return fmt.Errorf("the plugin %s already has %s", owner, claim)
		}
	}
	return nil
}

func claims(m *manifest.Manifest) (claims []string) {
	for _, c := range m.Capabilities {
		claims = append(claims, "the capability "+c.Name)
		for _, pattern := range c.Phrases {
			claims = append(claims, fmt.Sprintf("the phrase %q", phrase.Key(pattern)))
		}
	}
	return claims
}

// afterChange gives blocked plugins another try, and deletes compiled code that
// is an hour old and not in use.
func (m *Manager) afterChange() {
	inUse := map[string]bool{}
	for _, p := range m.plugins {
		if p.blocked {
			p.tried = nil
		}
		if p.serving != nil {
			inUse[p.serving.Hash] = true
		}
	}
	entries, _ := os.ReadDir(m.cacheDir()) // the cache is only ever a saving
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !inUse[entry.Name()] && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(m.cacheDir(), entry.Name()))
		}
	}
}

func hashOf(module []byte) string {
	sum := sha256.Sum256(module)
	return hex.EncodeToString(sum[:])
}

func checkHash(module []byte, want string) error {
	if got := hashOf(module); got != want {
		return fmt.Errorf("the module has the hash %s, not %s", got, want)
	}
	return nil
}
