package app

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/ws/discord"
	"github.com/ancientos/ancient/ws/push"
)

// transports are the connections that Ancient makes to chat and push services.
type transports struct {
	discord, push transport
	published     bool
}

type service interface {
	Probe(context.Context) error
	Close()
}

// transport is restarted only when its own settings or secrets change.
type transport struct {
	service  service
	settings any
	secrets  *adapter.Secrets
}

func (t *transport) configure(settings any, secrets *adapter.Secrets, wanted bool, start func() service) {
	if t.service != nil && reflect.DeepEqual(t.settings, settings) && t.secrets.Equal(secrets) {
		return
	}
	t.close()
	if t.settings, t.secrets = settings, secrets; wanted {
		t.service = start()
	}
}

func (t *transport) close() {
	if t.service != nil {
		t.service.Close()
		t.service = nil
	}
}

func (t *transports) close() {
	t.discord.close()
	t.push.close()
}

// configurePush runs before the host starts, so that what recovery finds is announced.
func (a *App) configurePush(setup *Setup) {
	secrets, console := setup.Registry.Secrets, publicURL(setup, a.about)
	a.transports.push.configure([]any{setup.Push, console}, secrets, setup.Push.Ntfy != "" || setup.Push.Webhook != "", func() service {
		return push.Start(a.Host.Kernel, setup.Push, push.Options{
			PublicURL: console, Expand: secrets.Expand, Log: slog.Default(),
			Load: func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(a.home.Dir, name)) },
			Save: func(name string, data []byte) error { return home.WriteFile(filepath.Join(a.home.Dir, name), data) },
		})
	})
}

func (a *App) configureTransports(setup *Setup) {
	t, secrets, k := &a.transports, setup.Registry.Secrets, a.Host.Kernel

	chat := setup.Discord
	chat.PublicURL = publicURL(setup, a.about)
	t.discord.configure(chat, secrets, chat.Token != "", func() service {
		return discord.Start(k, chat, secrets.Expand, slog.Default())
	})
	a.configurePush(setup)

	var providers []adapter.Provider
	if t.discord.service != nil {
		providers = append(providers, adapter.Provider{Name: "Discord", Probe: t.discord.service.Probe})
	}
	if t.push.service != nil {
		providers = append(providers, adapter.Provider{Name: "Push", Probe: t.push.service.Probe})
	}
	if providers != nil || t.published {
		a.Host.Registry().Publish(rubick.Transports, adapter.Set{Providers: providers})
	}
	t.published = providers != nil
}
