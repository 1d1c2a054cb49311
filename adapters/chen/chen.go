// Package chen acquires one episode under one approval: it downloads a chosen
// torrent, promotes its video into the library, waits for the media server to
// list that file, and stops seeding.
//
// Meepo runs the steps. Chen keeps no record of a job: all that it needs is in
// the approved step's facts, or can be seen in the services and the library.
package chen

import (
	"cmp"
	"context"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/adapters/chen/internal/library"
	"github.com/ancientos/ancient/adapters/chen/internal/media"
	"github.com/ancientos/ancient/adapters/chen/internal/qbittorrent"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torznab"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const adapterName = "chen"

// New returns chen_acquire and the services that it relies on. A setting that
// is wrong is an error; one that is missing leaves the capability unavailable.
func New(s Settings, secrets *adapter.Secrets) (adapter.Set, error) {
	if err := s.validate(); err != nil {
		return adapter.Set{}, err
	}
	h := &handler{settings: s, library: library.Library(s.Library), unready: s.lacking()}
	providers := h.connect(secrets)
	capability := adapter.Capability{
		Name:        "chen_acquire",
		Description: "Download an episode and add it to the library",
		Adapter:     adapterName,
		Mode:        card.RequireLich,
		Release:     true,
		Phrases:     phrases(),
		Schema:      schema(),
		Handler:     h,
	}
	for _, provider := range providers {
		capability.Identity = append(capability.Identity, adapter.Fact{Subject: provider.Name, Value: provider.Detail})
	}
	if h.downloader != nil {
		capability.Provider = h.downloader.Name
	}
	return adapter.Set{Capabilities: []adapter.Capability{capability}, Providers: providers}, nil
}

// connect makes a client for each configured service, without calling any.
func (h *handler) connect(secrets *adapter.Secrets) (providers []adapter.Provider) {
	s := h.settings
	var unreadable error
	configured := func(name, table, url, key string) service.Service {
		key, unreadable = secrets.Expand(key)
		h.unready = cmp.Or(h.unready, unreadable)
		return service.Service{Name: name, Table: "chen." + table, URL: url, Key: key}
	}
	provide := func(at service.Service, probe probe) {
		if unreadable != nil {
			probe = failing(unreadable)
		}
		providers = append(providers, adapter.Provider{Name: at.Name, Adapter: adapterName, Detail: at.URL, Probe: probe})
	}

	h.indexers = map[string]torznab.Indexer{}
	for _, name := range s.indexerNames() {
		at := configured("indexer "+name, "indexer."+name, s.Indexers[name].URL, s.Indexers[name].APIKey)
		h.indexers[name] = torznab.Indexer{Service: at}
		provide(at, h.indexers[name].Probe)
	}
	if q := s.QBittorrent; q.URL != "" {
		at := configured("qBittorrent", "qbittorrent", q.URL, cmp.Or(q.Password, q.APIKey))
		h.downloader = &qbittorrent.Client{Service: at, Username: q.Username}
		h.downloads = service.Folder(cmp.Or(q.Downloads, s.Downloads))
		provide(at, h.downloader.Probe)
	}
	switch {
	case s.Plex.URL != "":
		at := configured("Plex", "plex", s.Plex.URL, s.Plex.Token)
		h.serverName, h.served = at.Name, service.Folder(cmp.Or(s.Plex.Library, s.Library))
		h.server = media.Plex{Service: at, Library: h.served}
		provide(at, h.server.Probe)
	case s.Jellyfin.URL != "":
		at := configured("Jellyfin", "jellyfin", s.Jellyfin.URL, s.Jellyfin.APIKey)
		h.serverName, h.served = at.Name, service.Folder(cmp.Or(s.Jellyfin.Library, s.Library))
		h.server = media.Jellyfin{Service: at, Library: h.served}
		provide(at, h.server.Probe)
	}
	return providers
}

type probe = func(context.Context) error

// failing stands in for the probe of a service whose key cannot be read.
func failing(err error) probe { return func(context.Context) error { return err } }

func phrases() (all []string) {
	for _, verb := range []string{"get", "get me", "download", "download me", "fetch", "fetch me", "grab", "grab me"} {
		for _, episode := range []string{
			"{show} s{season}e{episode}", "{show} s{season} e{episode}", "{show} {season}x{episode}",
			"{show} season {season} episode {episode}", "{show} season {season}, episode {episode}",
		} {
			all = append(all, verb+" "+episode)
			if verb == "get" {
				all = append(all, verb+" "+episode+" candidate {candidate}")
			}
		}
	}
	return all
}

func schema() *jsonschema.Schema {
	number := func(least float64, description string) *jsonschema.Schema {
		return &jsonschema.Schema{Type: "integer", Minimum: &least, Maximum: new(9999.0), Description: description}
	}
	return &jsonschema.Schema{
		Type: "object",
		Properties: map[string]*jsonschema.Schema{
			"show":      {Type: "string", MinLength: new(1), MaxLength: new(maxShow), Description: "The show's name, and its year if shows share the name"},
			"season":    number(0, "The season; 0 for specials"),
			"episode":   number(0, "The episode within the season"),
			"candidate": number(1, "Another candidate than the best, by its number on an earlier review"),
		},
		PropertyOrder:        []string{"show", "season", "episode", "candidate"},
		Required:             []string{"show", "season", "episode"},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}
