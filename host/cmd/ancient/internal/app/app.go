// Package app wires Ancient together: the kernel, the adapters that the
// configuration names, and the ways in.
package app

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/boot"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/oracle"
	"github.com/ancientos/ancient/ws/server"
	"github.com/ancientos/ancient/ws/web"
)

// loadTimeout bounds how long a request waits for plugins and MCP servers at start-up.
const loadTimeout = 30 * time.Second

// Options say how to run a home.
type Options struct {
	Home home.Home
	// Listen, if set, replaces the configuration's address.
	Listen string
	// Cache and Now, if set, replace the home's code cache and the clock.
	Cache string
	Now   func() time.Time
}

// App is one life of a host, from opening the store to closing it.
type App struct {
	Host *boot.Host
	home home.Home

	sockets    *server.Server
	plugins    *plugin.Manager
	mcp        *mcp.Manager
	transports transports
	// closers run in reverse order, after the host has drained.
	closers []func()

	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup

	reloading sync.Mutex
	setup     *Setup
	about     oracle.Host
}

// prepare creates what a home is missing, and locks it.
func prepare(h home.Home) (unlock func() error, err error) {
	if err := store.CheckFormat(h.Database()); err != nil {
		return nil, err
	}
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	if unlock, err = h.Lock(); err != nil {
		return nil, err
	}
	// Only a new home gets the starter: in a used one it would replace the gates.
	if isMissing(h.Config()) && isMissing(h.Database()) {
		err = home.WriteFile(h.Config(), starter)
	}
	// A contact left by a crash must not look live while this process has the lock.
	if err = errors.Join(err, h.Withdraw()); err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func newApp(options boot.Options) (*App, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	host, err := boot.Open(options)
	if err != nil {
		return nil, err
	}
	host.LoadTokenUsage()
	a := &App{Host: host, home: options.Home}
	a.ctx, a.stop = context.WithCancel(context.Background())
	return a, nil
}

// start opens a home that the caller has locked, and begins to serve it.
// load runs while the core is loading, and before the store is touched.
func start(options Options, load func() (*Setup, oracle.Host, error)) (*App, error) {
	if options.Cache == "" {
		options.Cache = options.Home.Cache()
	}
	loaded := make(chan struct{})
	var setup *Setup
	var about oracle.Host
	a, err := newApp(boot.Options{
		Home: options.Home, Cache: options.Cache, Now: options.Now, Loaded: loaded,
		Prepare: func() (err error) {
			setup, about, err = load()
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	if err := a.admit(setup); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.about = about
	a.Host.Describe(about)
	routes := map[string]http.Handler{"/": web.Handler(a.Host.Core())}
	a.openMCP(routes)
	a.sockets = server.New(a.Host.Kernel, server.Options{Listen: about.Listen, Routes: routes})
	a.closers = append(a.closers, a.sockets.Close)

	// Start may take up interrupted work, which needs Rubick, and whose end may be worth a notice.
	setup.configure(a.Host.Registry())
	a.configurePush(setup)
	if err = a.Host.Start(); err == nil {
		err = a.openPlugins()
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.begin(setup)
	a.background.Go(func() {
		a.awaitSources(loaded)
		debug.FreeOSMemory() // compiling the core leaves more garbage than an idle host holds
	})
	a.background.Go(func() { config.Watch(a.ctx, a.home.Config(), a.reloadIfChanged) })
	a.background.Go(a.keepTokenUsage)
	a.background.Go(a.tendTrash)
	return a, nil
}

// keepTokenUsage saves the tokens' last use now and then, and at shutdown.
func (a *App) keepTokenUsage() {
	for a.ctx.Err() == nil {
		select {
		case <-a.ctx.Done():
		case <-time.After(10 * time.Minute):
		}
		if err := a.Host.SaveTokenUsage(); err != nil {
			slog.Warn("the last use of the tokens could not be saved", "error", err)
		}
	}
}

func (a *App) awaitSources(loaded chan<- struct{}) {
	defer close(loaded)
	ctx, cancel := context.WithTimeout(a.ctx, loadTimeout)
	defer cancel()
	for _, source := range []<-chan struct{}{a.plugins.Loaded(), a.mcp.Loaded()} {
		select {
		case <-source:
		case <-ctx.Done():
		}
	}
}

// Close lets the steps in flight finish, ends every connection, and closes the store.
func (a *App) Close() error {
	a.Host.Drain()
	a.stop()
	a.background.Wait()
	a.transports.close()
	for i := len(a.closers) - 1; i >= 0; i-- {
		a.closers[i]()
	}
	return a.Host.Close()
}
