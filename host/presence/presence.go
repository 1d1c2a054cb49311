// Package presence knows who is connected.
package presence

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const maxPeers = 20

// Visit is one session.
type Visit struct {
	Caller    access.Caller
	Transport string
	// End closes the session, with a cause.
	End func(cause error)
}

// Roster holds the open sessions. The zero value is ready, and safe for concurrent use.
type Roster struct {
	mu     sync.Mutex
	visits map[*Visit]struct{}
	groups map[peerKey]*oracle.Peer
}

type peerKey struct {
	card.Viewer
	owner, transport string
}

func (v *Visit) key() peerKey { return peerKey{v.Caller.Viewer(), v.Caller.Owner, v.Transport} }

// Add enters a session.
func (r *Roster) Add(v *Visit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.visits == nil {
		r.visits, r.groups = map[*Visit]struct{}{}, map[peerKey]*oracle.Peer{}
	}
	r.visits[v] = struct{}{}
	key := v.key()
	if r.groups[key] == nil {
		r.groups[key] = &oracle.Peer{Viewer: key.Viewer, Transport: v.Transport, Since: time.Now().Unix()}
	}
	r.groups[key].Connections++
}

// Remove takes a session off, if it is there.
func (r *Roster) Remove(v *Visit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, present := r.visits[v]; !present {
		return
	}
	delete(r.visits, v)
	key := v.key()
	if r.groups[key].Connections--; r.groups[key].Connections == 0 {
		delete(r.groups, key)
	}
}

// All returns the open sessions.
func (r *Roster) All() []*Visit {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.visits))
}

// Size is the number of open sessions.
func (r *Roster) Size() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int64(len(r.visits))
}

// Peers lists the connections of the caller's operator and of those who belong to them, oldest first.
func (r *Roster) Peers(caller access.Caller) (peers []oracle.Peer) {
	r.mu.Lock()
	for key, peer := range r.groups {
		if key.owner == caller.Owner && caller.MayJoin(key.Channel) {
			peers = append(peers, *peer)
		}
	}
	r.mu.Unlock()
	slices.SortFunc(peers, func(a, b oracle.Peer) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Principal, b.Principal),
			cmp.Compare(a.Channel, b.Channel), cmp.Compare(a.Transport, b.Transport))
	})
	return peers[:min(len(peers), maxPeers)]
}
