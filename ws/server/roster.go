package server

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// roster shares out connections so that there is always room for an operator.
// Unauthenticated ones have a pool of their own, which drops its oldest. One
// token gets half of the rest, and agents and observers together three quarters.
type roster struct {
	present sync.WaitGroup

	mu              sync.Mutex
	closed          bool
	limit           int
	all             map[*connection]struct{}
	unauthenticated []*connection
	members         map[*connection]member
	byToken         map[string]int
	large           map[string]chan struct{}
	nonOperators    int
}

type member struct {
	token    string
	operator bool
}

func newRoster() *roster {
	return &roster{
		all:     map[*connection]struct{}{},
		members: map[*connection]member{},
		byToken: map[string]int{},
		large:   map[string]chan struct{}{},
	}
}

func (r *roster) setLimit(limit int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.limit = cmp.Or(limit, DefaultMaxConnections)
}

// arrive adds a new connection, unless the server has closed.
func (r *roster) arrive(c *connection) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return false
	}
	if len(r.unauthenticated) == MaxUnauthenticated {
		go r.unauthenticated[0].evict(errCrowded)
		r.unauthenticated = slices.Delete(r.unauthenticated, 0, 1)
	}
	r.unauthenticated = append(r.unauthenticated, c)
	r.all[c] = struct{}{}
	r.present.Add(1)
	return true
}

// admit counts a connection that has signed in against its token's id, if there is room.
func (r *roster) admit(c *connection, token string, role card.Role) error {
	m := member{token: token, operator: role == card.Operator}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch perToken := max(1, r.limit/2); {
	case r.byToken[m.token] >= perToken:
		return failure(kernel.CodeOverLimit, "this token already has %d connections, the most that one may", perToken)
	case len(r.members) >= r.limit:
		return failure(kernel.CodeOverLimit, "the host already has %d connections, its limit", r.limit)
	case !m.operator && r.nonOperators >= r.limit*3/4:
		return failure(kernel.CodeOverLimit, "the host's remaining connections are kept for operators")
	}
	r.dropUnauthenticated(c)
	r.members[c] = m
	if r.byToken[m.token]++; r.large[m.token] == nil {
		r.large[m.token] = make(chan struct{}, MaxLarge)
	}
	c.largeFrames = r.large[m.token]
	if !m.operator {
		r.nonOperators++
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
		r.dropUnauthenticated(c)
		return
	}
	delete(r.members, c)
	if r.byToken[m.token]--; r.byToken[m.token] == 0 {
		delete(r.byToken, m.token)
		delete(r.large, m.token)
	}
	if !m.operator {
		r.nonOperators--
	}
}

func (r *roster) dropUnauthenticated(c *connection) {
	if i := slices.Index(r.unauthenticated, c); i >= 0 {
		r.unauthenticated = slices.Delete(r.unauthenticated, i, i+1)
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
