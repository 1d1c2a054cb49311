package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// copyGrace is how long a file must stay missing or broken before that is
// reported, since a file that is being copied is both for a moment.
const copyGrace = 250 * time.Millisecond

// A name goes into commands that the operator is told to run.
var pluginName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// follow reloads one plugin until its file stops changing.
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
	ctx, cancelLoad := context.WithCancel(m.ctx)
	defer cancelLoad()
	m.mu.Lock()
	p.tried, p.trying, p.cancelLoad = file, file, cancelLoad
	serving := p.serving
	m.mu.Unlock()

	var v *version
	if file != nil {
		v, err = m.load(ctx, p.name, file, serving)
	}
	if v == nil {
		select {
		case <-time.After(copyGrace):
		case <-ctx.Done():
		}
	}
	files, _ = m.files() // on an error the file seems changed, and the next try ends the work
	m.mu.Lock()
	defer m.mu.Unlock()
	p.cancelLoad = nil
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
	if hash := action.Hash(module); v == nil || v.Hash != hash {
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

func checkHash(got, want string) error {
	if got != want {
		return fmt.Errorf("the module has the hash %s, not %s", got, want)
	}
	return nil
}
