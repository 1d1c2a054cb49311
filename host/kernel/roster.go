package kernel

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const maxPeers = 20

// roster is who is connected, and how fast each token has been asking.
type roster struct {
	mu       sync.Mutex
	sessions map[*Session]struct{}
	groups   map[peerKey]*oracle.Peer
	limiters map[string]*rate.Limiter
}

type peerKey struct {
	card.Viewer
	owner, transport string
}

func (s *Session) peerKey() peerKey { return peerKey{s.Viewer(), s.caller.Owner, s.transport} }

func (r *roster) add(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions == nil {
		r.sessions, r.groups = map[*Session]struct{}{}, map[peerKey]*oracle.Peer{}
	}
	r.sessions[s] = struct{}{}
	key := s.peerKey()
	if r.groups[key] == nil {
		r.groups[key] = &oracle.Peer{Viewer: key.Viewer, Transport: s.transport, Since: s.since.Unix()}
	}
	r.groups[key].Connections++
}

func (r *roster) remove(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, present := r.sessions[s]; !present {
		return
	}
	delete(r.sessions, s)
	key := s.peerKey()
	if r.groups[key].Connections--; r.groups[key].Connections == 0 {
		delete(r.groups, key)
	}
}

func (r *roster) all() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.sessions))
}

func (r *roster) size() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int64(len(r.sessions))
}

// limiter outlasts the token's sessions, so that reconnecting earns nothing.
func (r *roster) limiter(token string, perSecond int) *rate.Limiter {
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter := r.limiters[token]
	if limiter == nil || limiter.Limit() != rate.Limit(perSecond) {
		if r.limiters == nil {
			r.limiters = map[string]*rate.Limiter{}
		}
		limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		r.limiters[token] = limiter
	}
	return limiter
}

// peers lists the connections of the caller's operator and of those who belong to them.
func (k *Kernel) peers(caller access.Caller) (peers []oracle.Peer) {
	k.roster.mu.Lock()
	for key, peer := range k.roster.groups {
		if key.owner == caller.Owner && caller.MayJoin(key.Channel) {
			peers = append(peers, *peer)
		}
	}
	k.roster.mu.Unlock()
	slices.SortFunc(peers, func(a, b oracle.Peer) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Principal, b.Principal),
			cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Transport, b.Transport))
	})
	peers = peers[:min(len(peers), maxPeers)]
	for i, peer := range peers {
		if caller.Role != card.Agent || peer.Principal == caller.Principal {
			peers[i].Open = k.ledger.OpenFor(peer.Principal)
		}
	}
	return peers
}
