package mcpserver

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/kernel"
)

const (
	// firstStateless is the first version of the protocol that has no sessions.
	firstStateless = "2026-07-28"
	// maxSessions bounds one token's sessions, since clients seldom end theirs.
	maxSessions = 256
	// maxBody leaves room for parameters at their limit, with every byte escaped.
	maxBody = 4 * kernel.MaxParams
)

// endpoint serves one token. It has an MCP server of its own, so that a session
// of one agent cannot be reached with the token of another.
type endpoint struct {
	session             *kernel.Session
	options             Options
	calls               *calls
	tools               *toolset
	stateful, stateless http.Handler
	stale               chan struct{}
	// used is guarded by the Server's lock.
	used time.Time

	refreshing sync.Mutex
	catalog    atomic.Pointer[catalog]
}

func newEndpoint(session *kernel.Session, options Options, calls *calls) *endpoint {
	e := &endpoint{session: session, options: options, calls: calls, stale: make(chan struct{}, 1)}
	e.tools = newToolset(e.refresh, e.callTool)
	e.tools.server.AddReceivingMiddleware(e.limitSessions)
	e.stateful, e.stateless = e.handler(false), e.handler(true)
	return e
}

// requestContext is where a handler finds the context of its HTTP request. The
// SDK passes nothing else from a request to a handler that is in a session.
const requestContext = "request"

func (e *endpoint) handler(stateless bool) http.Handler {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.tools.server }, &mcp.StreamableHTTPOptions{
		Stateless: stateless, JSONResponse: true, MaxRequestBodyBytes: maxBody,
		// The host's own check knows the names under which a proxy reaches it.
		DisableLocalhostProtection: true,
	})
	attach := func(ctx context.Context, _ string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{Extra: map[string]any{requestContext: ctx}}, nil
	}
	return auth.RequireBearerToken(attach, &auth.RequireBearerTokenOptions{AllowMissingExpiration: true})(handler)
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Mcp-Protocol-Version") >= firstStateless {
		e.stateless.ServeHTTP(w, r)
		return
	}
	e.stateful.ServeHTTP(w, r)
}

// whileHeard returns a context that ends when nobody is left to hear the answer.
func whileHeard(ctx context.Context, request *mcp.CallToolRequest) (context.Context, context.CancelFunc) {
	heard, cancel := context.WithCancel(request.Extra.TokenInfo.Extra[requestContext].(context.Context))
	stop := context.AfterFunc(ctx, cancel)
	return heard, func() {
		stop()
		cancel()
	}
}

// limitSessions makes room for a new session by ending the oldest.
func (e *endpoint) limitSessions(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "initialize" {
			sessions := slices.Collect(e.tools.server.Sessions())
			for _, old := range sessions[:max(0, len(sessions)-maxSessions)] {
				go func() { _ = old.Close() }() // it waits for calls under way
			}
		}
		return next(ctx, method, request)
	}
}

func (e *endpoint) doubt() {
	select {
	case e.stale <- struct{}{}:
	default:
	}
}

// run keeps the tools current until the token is revoked or the host stops.
func (e *endpoint) run() {
	ctx := e.session.Context()
	var due <-chan time.Time
	for {
		select {
		case <-e.stale:
			if due == nil { // one reload brings several notices
				due = time.After(50 * time.Millisecond)
			}
		case <-due:
			if due = nil; e.refresh(ctx) != nil {
				due = time.After(time.Second)
			}
		case <-ctx.Done():
			for session := range e.tools.server.Sessions() {
				_ = session.Close() // nobody is left to tell
			}
			return
		}
	}
}
