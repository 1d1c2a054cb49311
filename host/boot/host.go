// Package boot opens a home, wires the kernel's parts together, recovers
// interrupted work and shuts down. It also holds the administrative operations.
package boot

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/draft"
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/index"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/presence"
	"github.com/ancientos/ancient/host/quota"
	"github.com/ancientos/ancient/host/refusals"
	"github.com/ancientos/ancient/host/results"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/oracle"
)

// shutdownGrace is how long a step in flight may take to end at shutdown.
const shutdownGrace = 10 * time.Second

// Options configure a host.
type Options struct {
	// Home has been prepared and locked by the caller.
	Home home.Home
	// Cache is the folder for the core's compiled code. With Offline set the core
	// is not loaded at all, and the host only administers the home.
	Cache   string
	Offline bool
	Now     func() time.Time
	// Prepare, if set, runs while the core loads. The store is opened only if it succeeds.
	Prepare func() error
	// Loaded is closed once plugins and MCP servers have first registered.
	Loaded <-chan struct{}
}

// Host is a Kernel plus administration: tokens, pruning and shutdown. Transports
// get only the Kernel.
type Host struct {
	*kernel.Kernel
	options  Options
	ctx      context.Context
	shutdown context.CancelCauseFunc

	db       *store.DB
	log      *zeus.Log
	settings *zeus.Settings
	ledger   *ledger.Ledger
	tokens   *access.Tokens
	pairing  *access.Pairing
	registry *rubick.Registry
	meepo    *meepo.Meepo
	core     *sandbox.Core
	coreHash string
	roster   presence.Roster
	refusals *refusals.Recorder
	history  *index.Index
	disk     *diskWatch
	tuning   atomic.Pointer[kernel.Tuning]
	about    atomic.Pointer[oracle.Host]

	run         run
	started     bool
	interrupted atomic.Pointer[[]string]
	audited     chan struct{}
	background  sync.WaitGroup
}

// Open reads the home. Nothing runs until Start.
func Open(options Options) (*Host, error) {
	h := &Host{options: options, audited: make(chan struct{})}
	h.ctx, h.shutdown = context.WithCancelCause(context.Background())
	h.tuning.Store(new(kernel.Tuning))
	h.about.Store(new(oracle.Host))
	h.interrupted.Store(new([]string))

	var opening errgroup.Group // the two slow parts of starting, side by side
	opening.Go(func() error {
		if options.Prepare != nil {
			if err := options.Prepare(); err != nil {
				return err
			}
		}
		return h.openStore()
	})
	opening.Go(h.openCore)
	if err := opening.Wait(); err != nil {
		return nil, errors.Join(err, h.release())
	}
	h.registry = rubick.New(h.setVocabulary)
	h.pairing = &access.Pairing{Tokens: h.tokens}
	h.history = index.New(h.ctx, index.Options{Ledger: h.ledger, Audited: h.audited})
	h.disk = &diskWatch{home: options.Home, log: h.log, settings: h.settings}
	h.Kernel = kernel.New(h.ctx, h.wire())
	return h, nil
}

func (h *Host) wire() kernel.Parts {
	bindings := &lich.Bindings{Key: h.log.Keys.Derive("bindings")}
	readResults := results.New(h.options.Now)
	h.meepo = meepo.New(meepo.Options{
		Ledger: h.ledger, Registry: h.registry, Tokens: h.tokens, Results: readResults,
		Loaded: h.options.Loaded, Audited: h.audited, Inherited: h.log.Size(),
	})
	cards := &view.Cards{Bindings: bindings, Results: readResults, Now: h.ledger.Now}
	hub := feed.NewHub(h.db, h.log, h.ledger, cards)
	h.ledger.OnProgress, h.settings.OnNotice = hub.Progressed, hub.Noticed
	stored := new(quota.Bytes)
	h.refusals = refusals.New(h.log)
	h.ledger.OnChange = func(a *action.Action) {
		if stored.Spend(a.Plan.Requester, a.Size-a.PlanSize); a.PlanRecord == a.Record {
			stored.Spend(a.Plan.Requester, a.PlanSize)
		}
		if a.Waiting() {
			h.meepo.ExpireBy(a.Review().Expires)
		}
		hub.Changed(a)
	}
	return kernel.Parts{
		DB: h.db, Log: h.log, Settings: h.settings, Ledger: h.ledger, Tokens: h.tokens, Pairing: h.pairing,
		Registry: h.registry, Lich: &lich.Lich{Ledger: h.ledger, Tokens: h.tokens, Bindings: bindings}, Meepo: h.meepo,
		Desk: h.newDesk(), Core: h.core, CoreHash: h.coreHash, Cards: cards, Hub: hub, Roster: &h.roster, Tuning: &h.tuning,
		Refusals: h.refusals, Revoke: h.RevokeToken, History: h.history, Drafts: draft.NewStore(h.db, h.tokens.Live, h.ledger.Now), Stored: stored,
	}
}

// Registry returns Rubick, to configure.
func (h *Host) Registry() *rubick.Registry { return h.registry }

// Settings returns the values that are kept as evidence.
func (h *Host) Settings() *zeus.Settings { return h.settings }

// Evidence returns the log and the store that holds it.
func (h *Host) Evidence() (*zeus.Log, *store.DB) { return h.log, h.db }

// Tune applies the kernel's part of the configuration.
func (h *Host) Tune(tuning kernel.Tuning) { h.tuning.Store(&tuning) }

// Describe sets what the reports say of the process.
func (h *Host) Describe(about oracle.Host) { h.about.Store(&about) }

// Drain ends the sessions and lets the steps in flight finish.
func (h *Host) Drain() {
	h.shutdown(kernel.ErrShutdown)
	h.meepo.Close(shutdownGrace)
	h.background.Wait()
}

// Close drains, records the shutdown and closes the store. No request may be in flight.
func (h *Host) Close() (err error) {
	h.Drain()
	h.refusals.Flush()
	if h.started && h.log.Check() == nil {
		err = h.disk.withReserve(func() error { return h.recordBoot(zeus.KindStop, "Ancient shut down", run{Starts: h.run.Starts}) })
	}
	return errors.Join(err, h.release())
}

func (h *Host) release() (err error) {
	h.shutdown(kernel.ErrShutdown)
	if h.log != nil {
		err = h.log.Close()
	}
	if h.db != nil {
		err = errors.Join(err, h.db.Close())
	}
	if h.core != nil {
		err = errors.Join(err, h.core.Close())
	}
	return err
}
