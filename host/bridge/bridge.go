// Package bridge gives the question path its sources. It is the one place where
// that path meets the ledger, the registry and the tokens, and it only reads them.
package bridge

import (
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/presence"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// remembered is how many tokens' views, and actions' briefs, are kept.
const remembered = 1024

// Parts are what the bridge reads.
type Parts struct {
	Ledger   *ledger.Ledger
	Registry *rubick.Registry
	Tokens   *access.Tokens
	Roster   *presence.Roster
	About    func() oracle.Host
	Evidence func() oracle.Log
	// Interrupted are the ids of the actions that a crash left executing.
	Interrupted func() []string
}

// Bridge is an inquiry.Runtime and an inquiry.Registry. It is safe for concurrent use.
type Bridge struct {
	parts      Parts
	views      *lru.Cache[string, *view]
	principals *lru.Cache[string, knownPrincipals]
	// briefs are by record, so that a large plan is not read again for each report.
	briefs *lru.Cache[int64, *brief]
}

// New returns a bridge over parts.
func New(parts Parts) *Bridge {
	b := &Bridge{parts: parts}
	b.views, _ = lru.New[string, *view](remembered) // the size is positive
	b.principals, _ = lru.New[string, knownPrincipals](remembered)
	b.briefs, _ = lru.New[int64, *brief](remembered)
	return b
}

// Asker describes a caller to the question path.
func Asker(caller access.Caller, zone *time.Location) *inquiry.Asker {
	asker := &inquiry.Asker{
		Viewer: caller.Viewer(), Token: caller.ID, May: caller.Capabilities, Zone: zone,
		Scope: history.Scope{Owner: caller.Owner, Channels: caller.Channels},
	}
	if caller.Role == card.Agent {
		asker.Scope.Agent = caller.Principal
	}
	return asker
}

// callerOf is the inverse of Asker.
func callerOf(asker *inquiry.Asker) access.Caller {
	return access.Caller{Channel: asker.Channel, Token: &access.Token{
		ID: asker.Token, Principal: asker.Principal, Role: asker.Role,
		Owner: asker.Scope.Owner, Capabilities: asker.May, Channels: asker.Scope.Channels,
	}}
}

// Now is the ledger's time.
func (b *Bridge) Now() time.Time { return time.UnixMicro(int64(b.parts.Ledger.Now())) }

// Host describes the process and its posture.
func (b *Bridge) Host() oracle.Host {
	host, posture := b.parts.About(), b.parts.Registry.Snapshot().Posture
	host.Mode, host.Profile = posture.Mode, posture.Profile
	return host
}

// Log describes the evidence.
func (b *Bridge) Log() oracle.Log { return b.parts.Evidence() }

// Peers are the connections that the asker may know of.
func (b *Bridge) Peers(asker *inquiry.Asker) []oracle.Peer {
	peers := b.parts.Roster.Peers(callerOf(asker))
	for i, peer := range peers {
		if asker.Role != card.Agent || peer.Principal == asker.Principal {
			peers[i].Open = b.parts.Ledger.OpenFor(peer.Principal)
		}
	}
	return peers
}

// knownPrincipals holds while the log has its size, since each change to a token is a record.
type knownPrincipals struct {
	size int64
	list []oracle.Principal
}

// Principals are all of them for an operator. Anyone else knows of themselves and their operator.
func (b *Bridge) Principals(asker *inquiry.Asker) []oracle.Principal {
	known, ok := b.principals.Get(asker.Principal)
	size := b.parts.Ledger.Size()
	if ok && known.size == size {
		return known.list
	}
	var list []oracle.Principal
	places := map[string]int{}
	for _, token := range b.parts.Tokens.List() {
		own := asker.Role == card.Operator || token.Principal == asker.Principal
		if !own && token.Principal != asker.Scope.Owner {
			continue
		}
		at, seen := places[token.Principal]
		if !seen {
			at, places[token.Principal] = len(list), len(list)
			list = append(list, oracle.Principal{Name: token.Principal, Role: token.Role, Owner: token.Owner})
		}
		if p := &list[at]; own {
			p.Devices = append(p.Devices, token.Name)
			// A principal may do whatever any of its tokens may.
			if len(token.Capabilities) == 0 || seen && len(p.Capabilities) == 0 {
				p.Capabilities = nil
			} else {
				p.Capabilities = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Capabilities, token.Capabilities))))
			}
		}
	}
	b.principals.Add(asker.Principal, knownPrincipals{size, list})
	return list
}
