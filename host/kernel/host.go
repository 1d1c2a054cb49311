package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/mod/sumdb/tlog"
	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/oracle"
)

// shutdownGrace is how long a step in flight may take to end at shutdown.
const shutdownGrace = 10 * time.Second

// Options say where and when a host runs.
type Options struct {
	// Home has been prepared and locked by the caller.
	Home home.Home
	// Cache is the folder for the core's compiled code. With Offline set the core
	// is not loaded at all, and the host only administers the home.
	Cache   string
	Offline bool
	Now     func() time.Time
	// Loaded is closed once plugins and MCP servers have first registered.
	Loaded <-chan struct{}
}

// Host is a Kernel with the powers of whoever can write the home. Only the
// program's wiring holds one.
type Host struct {
	*Kernel
	options  Options
	shutdown context.CancelCauseFunc
	about    atomic.Pointer[oracle.Host]

	boot        boot
	started     bool
	interrupted atomic.Pointer[[]string]
	audited     chan struct{}
	background  sync.WaitGroup
}

// Open reads the home. Nothing runs until Start.
func Open(options Options) (_ *Host, err error) {
	k := new(Kernel)
	h := &Host{Kernel: k, options: options, audited: make(chan struct{})}
	k.ctx, h.shutdown = context.WithCancelCause(context.Background())
	k.tuning.Store(new(Tuning))
	h.about.Store(new(oracle.Host))
	h.interrupted.Store(new([]string))

	var opening errgroup.Group // the two slow parts of starting, side by side
	opening.Go(h.openStore)
	opening.Go(h.openCore)
	if err := opening.Wait(); err != nil {
		return nil, errors.Join(err, h.release())
	}
	k.registry = rubick.New(func(s *rubick.Snapshot) {
		if k.core != nil {
			k.core.SetVocabulary(s.Vocabulary)
		}
	})
	k.pairing = &access.Pairing{Tokens: k.tokens}
	k.lich = &lich.Lich{Ledger: k.ledger, Tokens: k.tokens, Bindings: &lich.Bindings{Key: k.log.Keys.Derive("bindings")}}
	k.meepo = meepo.New(meepo.Options{
		Ledger: k.ledger, Registry: k.registry, Tokens: k.tokens,
		Loaded: options.Loaded, Audited: h.audited, Inherited: k.log.Size(),
	})
	k.desk = inquiry.New(inquiry.Sources{
		Actions: k.ledger, Registry: k.registry.Snapshot, Oracle: k.core.Report,
		Host: func() oracle.Host { return *h.about.Load() }, Log: h.describeLog,
		Interrupted: func() []string { return *h.interrupted.Load() }, Peers: k.peers, Tokens: k.tokens.List,
	})
	k.hub.size = k.log.Size()
	k.ledger.OnChange, k.ledger.OnProgress, k.settings.OnNotice = k.publishChange, k.publishProgress, k.publishNotice
	return h, nil
}

func (h *Host) openCore() (err error) {
	if h.options.Offline {
		return nil
	}
	if h.coreHash, err = h.options.Home.KeepModule(sandbox.Module); err != nil {
		return err
	}
	h.core, err = sandbox.Open(h.ctx, h.options.Cache)
	return err
}

// ErrStoreLost means that the home has had a store, which is now gone or empty.
var ErrStoreLost = errors.New("the store is missing or empty, but the home has had one")

func (h *Host) openStore() (err error) {
	dir, now := h.options.Home, h.options.Now
	if info, err := os.Stat(dir.Database()); err != nil || info.Size() == 0 {
		// Starting afresh would make a lost queue look like an empty one.
		if _, err := os.Stat(dir.Checkpoint()); err == nil {
			return fmt.Errorf("%w: put %s back, restore a backup, or go on without its history with `ancient evidence accept`",
				ErrStoreLost, dir.Database())
		}
		if err := store.Create(dir.Database()); err != nil {
			return err
		}
	}
	if h.db, err = store.Open(dir.Database()); err != nil {
		return err
	}
	if h.log, err = zeus.Open(dir, h.db, now); err != nil {
		return err
	}
	h.log.Reaudit = func(tree tlog.Tree) error {
		found, err := ledger.Audit(h.ctx, h.db.DB, tree)
		if err == nil && found != tree {
			return zeus.Breakf("another program appended to it")
		}
		return err
	}
	if h.settings, err = h.log.Settings(); err != nil {
		return err
	}
	if h.tokens, err = access.Open(h.settings, now); err != nil {
		return err
	}
	h.ledger, err = ledger.Open(h.db, h.log, now)
	return err
}

// Registry returns Rubick, to configure.
func (h *Host) Registry() *rubick.Registry { return h.registry }

// Settings returns the values that are kept as evidence.
func (h *Host) Settings() *zeus.Settings { return h.settings }

// Evidence returns the log and the store that holds it.
func (h *Host) Evidence() (*zeus.Log, *store.DB) { return h.log, h.db }

// Tune applies the kernel's part of the configuration.
func (h *Host) Tune(tuning Tuning) { h.tuning.Store(&tuning) }

// Describe sets what the reports say of the process.
func (h *Host) Describe(about oracle.Host) { h.about.Store(&about) }

// Tokens lists the live tokens.
func (h *Host) Tokens() []access.Token { return h.tokens.List() }

// IssueToken makes a token and returns its secret.
func (h *Host) IssueToken(request access.Request) (string, error) { return h.tokens.Issue(request) }

// OfferPairing returns a single-use code for a principal's next device.
func (h *Host) OfferPairing(principal string, life time.Duration) (string, error) {
	return h.pairing.Offer(principal, life)
}

// RevokeToken ends a token, or all of a principal's, closes their sessions and
// voids what they requested or approved. The first operator gets a new token.
func (h *Host) RevokeToken(name string) (revoked []string, err error) {
	revoked, err = h.tokens.Revoke(name)
	if revoked == nil {
		return nil, err
	}
	err = errors.Join(err, h.EnsureOperator())
	for _, session := range h.roster.all() {
		if !h.tokens.Live(session.caller.ID) {
			session.end(errRevoked)
		}
	}
	return revoked, errors.Join(err, h.settleAll())
}

func (h *Host) settleAll() error { return h.meepo.SettleAll(func(*ledger.Row) bool { return true }) }

// EnsureOperator makes operator.token a live token of the first operator.
func (h *Host) EnsureOperator() error {
	path := h.options.Home.OperatorToken()
	if secret, err := os.ReadFile(path); err == nil && h.tokens.Authenticate(string(secret)) != nil {
		return nil
	}
	secret := access.NewSecret()
	if err := h.tokens.Adopt(access.Request{Name: access.FirstOperator, Role: "operator"}, secret, true); err != nil {
		return err
	}
	return home.WriteFile(path, []byte(secret+"\n"))
}

// Drain ends the sessions and lets the steps in flight finish.
func (h *Host) Drain() {
	h.shutdown(errShutdown)
	h.meepo.Close(shutdownGrace)
	h.background.Wait()
}

// Close drains, records the shutdown and closes the store. No request may be in flight.
func (h *Host) Close() (err error) {
	h.Drain()
	if h.started && h.log.Check() == nil {
		err = h.recordBoot(zeus.KindStop, "Ancient shut down", boot{Starts: h.boot.Starts})
	}
	return errors.Join(err, h.release())
}

func (h *Host) release() (err error) {
	h.shutdown(errShutdown)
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
