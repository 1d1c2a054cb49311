// Package kernel authenticates each request and hands it to the question path or
// the gate. Transports hold a Kernel and its Sessions; they style what comes
// back and decide nothing.
package kernel

import (
	"context"
	"sync/atomic"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/draft"
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/index"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/internal/keyed"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/presence"
	"github.com/ancientos/ancient/host/quota"
	"github.com/ancientos/ancient/host/refusals"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// Parts are what a kernel hands requests to.
type Parts struct {
	DB       *store.DB
	Log      *zeus.Log
	Settings *zeus.Settings
	Ledger   *ledger.Ledger
	Tokens   *access.Tokens
	Pairing  *access.Pairing
	Registry *rubick.Registry
	Lich     *lich.Lich
	Meepo    *meepo.Meepo
	Desk     *inquiry.Desk
	Core     *sandbox.Core
	CoreHash string
	Cards    *view.Cards
	Hub      *feed.Hub
	Roster   *presence.Roster
	Refusals *refusals.Recorder
	History  *index.Index
	Drafts   *draft.Store
	Stored   *quota.Bytes
	// Revoke ends a token or a principal, with their sessions and their open actions.
	Revoke func(name string) (revoked []string, err error)
	// Tuning always holds a value.
	Tuning *atomic.Pointer[Tuning]
}

// Kernel is safe for concurrent use.
type Kernel struct {
	ctx context.Context // ends at shutdown

	db       *store.DB
	log      *zeus.Log
	settings *zeus.Settings
	ledger   *ledger.Ledger
	tokens   *access.Tokens
	pairing  *access.Pairing
	registry *rubick.Registry
	lich     *lich.Lich
	meepo    *meepo.Meepo
	desk     *inquiry.Desk
	core     *sandbox.Core
	coreHash string
	cards    *view.Cards
	hub      *feed.Hub
	roster   *presence.Roster
	refusals *refusals.Recorder
	history  *index.Index
	drafts   *draft.Store
	revoke   func(name string) ([]string, error)
	stored   *quota.Bytes
	tuning   *atomic.Pointer[Tuning]

	rates quota.Rates
	// requesting serializes the requests that have the same idempotency key.
	requesting keyed.Mutex
	policy     atomic.Pointer[string] // the hash last known to be in the log

	questions, requests, decisions atomic.Int64
}

// New returns a kernel whose sessions end with ctx. Cancel that with ErrShutdown.
func New(ctx context.Context, p Parts) *Kernel {
	return &Kernel{
		ctx: ctx, db: p.DB, log: p.Log, settings: p.Settings, ledger: p.Ledger, tokens: p.Tokens, pairing: p.Pairing,
		registry: p.Registry, lich: p.Lich, meepo: p.Meepo, desk: p.Desk, core: p.Core, coreHash: p.CoreHash,
		cards: p.Cards, hub: p.Hub, roster: p.Roster, refusals: p.Refusals, stored: p.Stored,
		history: p.History, revoke: p.Revoke, drafts: p.Drafts, tuning: p.Tuning,
	}
}

// Tuning is the kernel's part of the configuration.
type Tuning struct {
	// RequestsPerSecond is each token's allowance; zero means no limit.
	RequestsPerSecond int
	// OpenActions bounds those of an operator, AgentOpenActions those of an agent.
	OpenActions, AgentOpenActions int
	// AgentBytesPerDay bounds what one agent adds to the store; zero means no limit.
	AgentBytesPerDay int64
	// Model is nil when there is none. Context lists the reports that it may see.
	Model   adapter.Model
	Context []card.Intent
}

// Stats are the counters and gauges behind /metrics.
type Stats struct {
	Questions, Requests, Decisions, Refusals, Dispatches int64
	Syncs, Records, Sessions                             int64
	Awaiting, Approved, Executing                        int64
	Broken                                               bool
}

// Stats returns the current figures.
func (k *Kernel) Stats() Stats {
	return Stats{
		Questions: k.questions.Load(), Requests: k.requests.Load(), Decisions: k.decisions.Load(),
		Refusals: k.refusals.Total(), Dispatches: k.meepo.Dispatches(),
		Syncs: k.db.Commits(), Records: k.log.Size(), Sessions: k.roster.Size(), Broken: !k.log.Usable(),
		Awaiting: k.ledger.Count(card.AwaitingLich), Approved: k.ledger.Count(card.Approved), Executing: k.ledger.Count(card.Executing),
	}
}

// Core returns the core module, which callers must not change.
func (k *Kernel) Core() []byte { return sandbox.Module }

// Pair redeems a sign-in or pairing code, and returns a token for the device.
func (k *Kernel) Pair(code, device string) (token string, err error) {
	if token, err = k.pairing.Redeem(code, device); err != nil {
		return "", errorf(CodeUnauthorized, "%v", err)
	}
	return token, nil
}
