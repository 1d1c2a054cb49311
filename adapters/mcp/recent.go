package mcp

import (
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	recentFor      = time.Hour
	maxRecent      = 1024
	maxRecentBytes = 2 * maxMessage
	maxProgress    = 64
)

// recent holds, by action, what an agent is sent and an action's record has no
// room for: a call's progress and the whole of a large result.
type recent struct {
	mu    sync.Mutex
	calls []*recentCall // oldest first
}

type recentCall struct {
	action, result string
	progress       []sdk.ProgressNotificationParams
	expiry         *time.Timer
}

func (r *recent) index(action string) int {
	return slices.IndexFunc(r.calls, func(c *recentCall) bool { return c.action == action })
}

func (r *recent) update(action string, change func(*recentCall)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	i := r.index(action)
	if i < 0 {
		i = len(r.calls)
		r.calls = append(r.calls, &recentCall{action: action, expiry: time.AfterFunc(recentFor, func() { r.forget(action) })})
	}
	change(r.calls[i])
	size := 0
	for _, c := range r.calls {
		size += len(c.result)
	}
	for len(r.calls) > maxRecent || size > maxRecentBytes {
		size -= len(r.calls[0].result)
		r.remove(0)
	}
}

func (r *recent) remove(i int) {
	r.calls[i].expiry.Stop()
	r.calls = slices.Delete(r.calls, i, i+1)
}

func (r *recent) forget(action string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := r.index(action); i >= 0 {
		r.remove(i)
	}
}

func (r *recent) hold(action, result string) {
	r.update(action, func(c *recentCall) { c.result = result })
}

func (r *recent) report(action string, progress sdk.ProgressNotificationParams) {
	r.update(action, func(c *recentCall) {
		c.progress = append(c.progress[max(0, len(c.progress)+1-maxProgress):], progress)
	})
}

func (r *recent) get(action string) recentCall {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := r.index(action); i >= 0 {
		return *r.calls[i]
	}
	return recentCall{}
}

// Progress returns the latest progress that an action's tool has reported, oldest first.
func (m *Manager) Progress(action string) []sdk.ProgressNotificationParams {
	return m.recent.get(action).progress
}

// WholeResult returns an action's large result as the protocol's JSON, or "" if none is held.
func (m *Manager) WholeResult(action string) string { return m.recent.get(action).result }
