package server

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// roster shares out connections so that there is always room for an operator.
// Strangers have a pool of their own, from which the oldest makes way. One
// token gets half of the rest, and agents and observers together three quarters.
type roster struct {
	present sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	limit     int
	all       map[*connection]struct{}
	strangers []*connection
	members   map[*connection]member
	byToken   map[[sha256.Size]byte]int
	large     map[[sha256.Size]byte]chan struct{}
	delegates int
}

type member struct {
	token    [sha256.Size]byte
	delegate bool
}

func newRoster() *roster {
	return &roster{
		all:     map[*connection]struct{}{},
		members: map[*connection]member{},
		byToken: map[[sha256.Size]byte]int{},
		large:   map[[sha256.Size]byte]chan struct{}{},
	}
}

func (r *roster) setLimit(limit int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limit = cmp.Or(limit, DefaultMaxConnections)
}

// arrive enters a stranger, unless the server has closed.
func (r *roster) arrive(c *connection) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	if len(r.strangers) == MaxStrangers {
		go r.strangers[0].evict(errCrowded)
		r.strangers = slices.Delete(r.strangers, 0, 1)
	}
	r.strangers = append(r.strangers, c)
	r.all[c] = struct{}{}
	r.present.Add(1)
	return true
}

// admit makes a member of a stranger who has signed in, if there is room.
func (r *roster) admit(c *connection, token string, role card.Role) error {
	m := member{token: sha256.Sum256([]byte(token)), delegate: role != card.Operator}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch perToken := max(1, r.limit/2); {
	case r.byToken[m.token] >= perToken:
		return failure(kernel.CodeOverLimit, "this token already has %d connections, the most that one may", perToken)
	case len(r.members) >= r.limit:
		return failure(kernel.CodeOverLimit, "the host already has %d connections, its limit", r.limit)
	case m.delegate && r.delegates >= r.limit*3/4:
		return failure(kernel.CodeOverLimit, "the host's remaining connections are kept for operators")
	}
	r.dropStranger(c)
	r.members[c] = m
	if r.byToken[m.token]++; r.large[m.token] == nil {
		r.large[m.token] = make(chan struct{}, MaxLarge)
	}
	c.large = r.large[m.token]
	if m.delegate {
		r.delegates++
	}
	return nil
}

func (r *roster) leave(c *connection) {
	defer r.present.Done()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.all, c)
	m, isMember := r.members[c]
	if !isMember {
		r.dropStranger(c)
		return
	}
	delete(r.members, c)
	if r.byToken[m.token]--; r.byToken[m.token] == 0 {
		delete(r.byToken, m.token)
		delete(r.large, m.token)
	}
	if m.delegate {
		r.delegates--
	}
}

func (r *roster) dropStranger(c *connection) {
	if i := slices.Index(r.strangers, c); i >= 0 {
		r.strangers = slices.Delete(r.strangers, i, i+1)
	}
}

func (r *roster) size() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.all)
}

func (r *roster) isClosed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.closed
}

// close lets no one else arrive, and returns those who are present.
func (r *roster) close() (present []*connection) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	for c := range r.all {
		present = append(present, c)
	}
	return present
}

func (r *roster) wait() { r.present.Wait() }
