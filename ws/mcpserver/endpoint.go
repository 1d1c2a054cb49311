package mcpserver

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// firstStateless is the first version of the protocol that has no sessions.
	firstStateless = "2026-07-28"
	// maxSessions bounds one token's MCP sessions, since clients seldom end theirs.
	maxSessions = 256
	// maxBody leaves room for parameters at their limit, with every byte escaped.
	maxBody = 4 * kernel.MaxParams

	versionHeader = "Mcp-Protocol-Version"
	sessionHeader = "Mcp-Session-Id"
	// connectionHeader names a relay, which sends its calls outside any MCP session.
	connectionHeader = "Ancient-Connection"
)

// endpoint serves one token. It has an MCP server of its own, so that a session
// of one agent cannot be reached with the token of another.
type endpoint struct {
	*Server
	options             Options
	tools               *toolset
	stateful, stateless http.Handler
	running             running

	// These are guarded by the Server's lock. The kernel's session is open only
	// while a request is, so that a client that has exited is not reported as connected.
	session  *kernel.Session
	requests int
	used     time.Time

	refreshing sync.Mutex
	catalog    atomic.Pointer[catalog]
	// changes counts the notices that the tools may differ; refreshed, those that the catalog reflects.
	changes, refreshed atomic.Int64
}

func newEndpoint(s *Server, options Options) *endpoint {
	e := &endpoint{Server: s, options: options}
	e.changes.Store(1)
	e.catalog.Store(new(catalog))
	e.tools = newToolset(e.refreshWhenStarted, e.instructions, e.callForSDK)
	e.tools.server.AddReceivingMiddleware(e.limitSessions)
	e.stateful, e.stateless = e.handler(false), e.handler(true)
	return e
}

func (e *endpoint) handler(stateless bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.tools.server }, &mcp.StreamableHTTPOptions{
		Stateless: stateless, JSONResponse: true, MaxRequestBodyBytes: maxBody,
		// The host's own check knows the names under which a proxy reaches it.
		DisableLocalhostProtection: true,
	})
}

// enter counts a request in, and returns the kernel's session. The Server's lock must be held.
func (e *endpoint) enter(token string) (*kernel.Session, error) {
	if e.session == nil || e.session.Context().Err() != nil {
		session, err := e.kernel.Connect(token, e.options.Channel, "mcp")
		if err != nil {
			return nil, err
		}
		if session.Viewer().Role != card.Agent {
			session.Close()
			return nil, &kernel.Error{Code: kernel.CodeForbidden, Message: "MCP takes only an agent's token, which cannot approve; " + howToGetToken}
		}
		e.session = session
	}
	e.requests, e.used = e.requests+1, time.Now()
	return e.session, nil
}

func (e *endpoint) leave() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.requests--; e.requests == 0 {
		e.session.Close()
	}
}

// currentSession is closed if no request is open.
func (e *endpoint) currentSession() *kernel.Session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.session
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, session *kernel.Session) {
	if r.Method == http.MethodPost && e.servePost(w, r, session) {
		return
	}
	// A standing stream ends when the token is revoked or the host stops.
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(session.Context(), cancel)()
	if r = r.WithContext(ctx); r.Method == http.MethodGet {
		_ = e.refreshIfStale(ctx) // the next request tries again
	}
	if r.Header.Get(versionHeader) >= firstStateless {
		e.stateless.ServeHTTP(w, r)
		return
	}
	e.stateful.ServeHTTP(w, r)
}

func (e *endpoint) hasSession(id string) bool {
	for session := range e.tools.server.Sessions() {
		if session.ID() == id {
			return true
		}
	}
	return false
}

// limitSessions makes room for a new session by ending the oldest.
func (e *endpoint) limitSessions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "initialize" {
			e.closeSessions(maxSessions)
		}
		return next(ctx, method, request)
	}
}

// closeSessions ends all but the newest MCP sessions.
func (e *endpoint) closeSessions(keep int) {
	sessions := slices.Collect(e.tools.server.Sessions())
	for _, old := range sessions[:max(0, len(sessions)-keep)] {
		go func() { _ = old.Close() }() // it waits for calls under way
	}
}

func (e *endpoint) close() {
	e.session.Close()
	e.closeSessions(0)
}

// markStale has the tools listed again: soon if a client is listening, and otherwise at the next request.
func (e *endpoint) markStale() {
	e.changes.Add(1)
	e.refreshAfter(50 * time.Millisecond) // one reload brings several notices
}

func (e *endpoint) refreshAfter(delay time.Duration) {
	time.AfterFunc(delay, func() {
		if ctx := e.currentSession().Context(); ctx.Err() == nil && e.refreshIfStale(ctx) != nil {
			e.refreshAfter(time.Second)
		}
	})
}

func (e *endpoint) refreshIfStale(ctx context.Context) error {
	if e.refreshed.Load() == e.changes.Load() {
		return nil
	}
	return e.refresh(ctx)
}
