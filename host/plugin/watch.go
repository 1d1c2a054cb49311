package plugin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// debounce merges the events of one copy into one scan.
	debounce = 30 * time.Millisecond
	// rescanEvery covers mounts that send no events, and links to files elsewhere.
	rescanEvery = time.Second
)

// watch scans the folder after any event in it, and on a timer.
func (m *Manager) watch() {
	var events chan fsnotify.Event
	var failures chan error
	follow := func() {}
	if watcher, err := fsnotify.NewWatcher(); err != nil {
		m.options.Log.Warn("The plugins folder cannot be watched, so changes take a second longer", "error", err)
	} else {
		defer func() { _ = watcher.Close() }()
		events, failures = watcher.Events, watcher.Errors
		follow = func() {
			if len(watcher.WatchList()) == 0 {
				_ = watcher.Add(m.options.Home.Plugins()) // tried again at the next scan
			}
		}
	}
	follow()
	rescan := time.NewTicker(rescanEvery)
	defer rescan.Stop()
	var gathered <-chan time.Time
	for {
		select {
		case <-m.ctx.Done():
			return
		case event := <-events:
			if event.Op != fsnotify.Chmod {
				m.forget(filepath.Base(event.Name))
			}
			if gathered == nil {
				gathered = time.After(debounce)
			}
		case <-failures: // lost events, which the next scan makes up for
		case <-gathered:
			gathered = nil
			m.scan()
		case <-rescan.C:
			follow()
			m.scan()
		}
	}
}

// forget has a file read again, even if its size and time look the same.
func (m *Manager) forget(file string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.plugins[nameOf(file)]; p != nil {
		p.tried = nil
	}
}

// nameOf returns the name of the plugin that a file holds, or "".
func nameOf(file string) string {
	if extension := filepath.Ext(file); strings.EqualFold(extension, ".wasm") && !strings.HasPrefix(file, ".") {
		return strings.TrimSuffix(file, extension)
	}
	return ""
}

// Rescan scans the folder now, and waits until what it found has been tried.
func (m *Manager) Rescan(ctx context.Context) error {
	for _, loading := range m.scan() {
		select {
		case <-loading:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// scan starts work on each plugin whose file has changed, and returns the
// loading channels of all that are being worked on.
func (m *Manager) scan() (pending []chan struct{}) {
	files, err := m.files()
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil || m.ctx.Err() != nil {
		return nil // a folder that cannot be read has not lost its plugins
	}
	for name := range files {
		m.plugin(name)
	}
	for name, p := range m.plugins {
		if p.cancelLoad != nil && !same(p.trying, files[name]) {
			p.cancelLoad()
		}
		if p.loading == nil && p.differs(files[name]) {
			p.loading = make(chan struct{})
			m.work.Go(func() { m.follow(p) })
		}
		if p.loading != nil {
			pending = append(pending, p.loading)
		}
	}
	return pending
}

// files returns the plugins folder's files by the name of their plugin.
func (m *Manager) files() (map[string]fs.FileInfo, error) {
	entries, err := os.ReadDir(m.options.Home.Plugins())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := map[string]fs.FileInfo{}
	for _, entry := range entries {
		if name := nameOf(entry.Name()); name != "" {
			if info, err := os.Stat(filepath.Join(m.options.Home.Plugins(), entry.Name())); err == nil {
				files[name] = info
			}
		}
	}
	return files, nil
}

// differs reports whether file, which is nil if there is none, calls for a change.
func (p *plugin) differs(file fs.FileInfo) bool {
	if file == nil {
		return p.serving != nil || p.problem != ""
	}
	return !same(p.tried, file)
}

func same(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) && a.Mode() == b.Mode()
}
