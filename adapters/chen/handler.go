package chen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ancientos/ancient/adapters/chen/internal/library"
	"github.com/ancientos/ancient/adapters/chen/internal/media"
	"github.com/ancientos/ancient/adapters/chen/internal/qbittorrent"
	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torznab"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// maxShow, in bytes, leaves room in a file's name for the rest.
const maxShow = 200

// The steps, by their Op.
const (
	opDownload = "download"
	opPromote  = "promote"
	opScan     = "scan"
	opStop     = "stop_seeding"
)

// handler is safe for concurrent use.
type handler struct {
	settings Settings
	// unready is the setting or secret that is lacking.
	unready    error
	indexers   map[string]torznab.Indexer
	downloader *qbittorrent.Client
	library    library.Library
	server     media.Server
	serverName string
	// downloads is as qBittorrent sees it; served is the library as the server does.
	downloads, served service.Folder
	// indexerWaits holds, by action, the last time.Duration waited for a failing indexer.
	indexerWaits sync.Map
}

// job is one call for one episode.
type job struct {
	*handler
	adapter.Call
	episode release.Episode
	// candidate is the rank asked for, or 0 for the best.
	candidate int
}

// stage is one of the four steps.
type stage interface {
	recheck(context.Context) (adapter.Step, error)
	// run returns what the service reported.
	run(context.Context) (string, error)
	observe(context.Context) (adapter.Finding, error)
}

// Ready implements adapter.Checker.
func (h *handler) Ready() error { return h.unready }

// Plan implements adapter.Handler.
func (h *handler) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	j, err := h.job(adapter.Call{Request: request})
	if err != nil {
		return nil, err
	}
	steps, err := j.plan(ctx)
	if wait, ok := errors.AsType[*adapter.Wait](err); ok {
		// Someone is waiting for an answer, and nothing is approved yet.
		return nil, adapter.Lacks(card.NeedsProvider, "%s", wait.Reason).
			Remedy("Start the service or check its url under [chen] in ancient.toml, then ask again.")
	}
	return steps, err
}

// Recheck implements adapter.Rechecker.
func (h *handler) Recheck(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	s, err := h.stage(call)
	if err != nil {
		return adapter.Step{}, err
	}
	return s.recheck(ctx)
}

// Run implements adapter.Handler.
func (h *handler) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	s, err := h.stage(call)
	if err != nil {
		return adapter.Result{}, err
	}
	text, err := s.run(ctx)
	return adapter.Result{Text: text}, err
}

// Observe implements adapter.Observer.
func (h *handler) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	s, err := h.stage(call)
	if err != nil {
		return adapter.Finding{}, err
	}
	return s.observe(ctx)
}

func (h *handler) stage(call adapter.Call) (stage, error) {
	j, err := h.job(call)
	if err != nil {
		return nil, err
	}
	switch call.Step.Op {
	case opDownload:
		return download{j}, nil
	case opPromote:
		return promote{j}, nil
	case opScan:
		return scan{j}, nil
	case opStop:
		return stopSeeding{j}, nil
	}
	return nil, fmt.Errorf("chen_acquire has no step %q", call.Step.Op)
}

func (h *handler) job(call adapter.Call) (job, error) {
	if h.unready != nil {
		return job{}, h.unready
	}
	// JSON Schema counts 2.0 as an integer.
	var params struct {
		Show                       string
		Season, Episode, Candidate float64
	}
	if err := json.Unmarshal(call.Params, &params); err != nil {
		return job{}, err
	}
	show := release.ParseShow(strings.Trim(params.Show, " ,-–"))
	if show.Query() == "" || len(show.Text) > maxShow {
		return job{}, adapter.Lacks(card.NeedsParameter, "%q is not a show's name", params.Show).
			Remedy("Give a name with a letter or digit in it, of at most %d bytes.", maxShow)
	}
	if other, numbered := release.Parse(show.Text); numbered && other.Show.Name != "" {
		return job{}, adapter.Lacks(card.NeedsParameter, "the request names more than one episode of %s", other.Show.Text).
			Remedy("Ask for each episode on its own, with only the show's name before its number.")
	}
	if call.Progress == nil {
		call.Progress = func(string, int) {}
	}
	episode := release.Episode{Show: show, Season: int(params.Season), Number: int(params.Episode)}
	return job{handler: h, Call: call, episode: episode, candidate: int(params.Candidate)}, nil
}
