package app

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/rubick"
)

// The operations on plugins. Revocation takes a name.
const (
	ListPlugins  control.Op[struct{}, []plugin.Info]           = "plugin.list"
	GrantPlugin  control.Op[plugin.GrantRequest, plugin.Offer] = "plugin.grant"
	RevokePlugin control.Op[string, struct{}]                  = "plugin.revoke"
)

// openPlugins starts the plugin manager of a home that is being served.
func (a *App) openPlugins() error { return a.startPlugins(slog.Default()) }

func (a *App) startPlugins(log *slog.Logger) (err error) {
	a.plugins, err = plugin.Open(plugin.Options{
		Home: a.home, Store: a.Host.Settings(), Log: log,
		Publish: func(set adapter.Set) { a.Host.Registry().Publish(rubick.Plugins, set) },
	})
	if err == nil {
		a.closers = append(a.closers, a.plugins.Close)
	}
	return err
}

func (a *App) configurePlugins(setup *Setup) {
	a.plugins.Configure(setup.Registry.Secrets, setup.pluginObservations)
}

// handlePlugins serves the operations of the plugin commands.
func (a *App) handlePlugins(mux *http.ServeMux) {
	ListPlugins.Handle(mux, withPlugins(a, func(ctx context.Context, _ struct{}) ([]plugin.Info, error) {
		infos, err := a.plugins.List(ctx)
		registered := a.Host.Registry().Snapshot().DescribeAll()
		for i := range infos {
			infos[i].Compare(registered)
		}
		return infos, err
	}))
	GrantPlugin.Handle(mux, withPlugins(a, func(ctx context.Context, request plugin.GrantRequest) (plugin.Offer, error) {
		return a.plugins.Grant(ctx, request)
	}))
	RevokePlugin.Handle(mux, withPlugins(a, func(_ context.Context, name string) (struct{}, error) {
		return struct{}{}, a.plugins.Revoke(name)
	}))
}

// withPlugins starts the manager of a home that is only being administered,
// once an operation needs it.
func withPlugins[Request, Response any](a *App, do func(context.Context, Request) (Response, error)) func(context.Context, Request) (Response, error) {
	return func(ctx context.Context, request Request) (none Response, err error) {
		if a.plugins == nil {
			if err := a.startPlugins(slog.New(slog.DiscardHandler)); err != nil {
				return none, err
			}
			// The configuration only tells what is lacking or taken, so a
			// broken one must not stand in the way of a revocation.
			if setup, err := ReadSetup(a.home); err == nil {
				setup.configure(a.Host.Registry())
				a.configurePlugins(setup)
			}
		}
		return do(ctx, request)
	}
}
