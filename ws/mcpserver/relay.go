package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Locate returns the address of /mcp, with its options, and a client that reaches it.
type Locate func() (address string, client *http.Client, err error)

// relay offers the gateway's tools over another transport. It has no rules of
// its own, and outlasts restarts of the host.
type relay struct {
	locate  Locate
	token   string
	tools   *toolset
	stale   chan struct{}
	listing sync.Mutex

	mu      sync.Mutex
	session *mcp.ClientSession
}

// Relay serves one agent over transport until that agent hangs up. It fails at
// once if the gateway refuses the token, and waits for a host that is not running.
func Relay(ctx context.Context, transport mcp.Transport, token string, locate Locate) error {
	r := &relay{locate: locate, token: token, stale: make(chan struct{}, 1)}
	r.tools = newToolset(r.refresh, r.call)
	// Until the host answers, an agent has tools that can say why it does not.
	r.tools.replace(ownTools)
	if refusal, ok := errors.AsType[refusedError](r.refresh(ctx)); ok {
		return refusal
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(ctx) })
	err := r.tools.server.Run(ctx, transport)
	cancel()
	watching.Wait()
	if session := r.current(); session != nil {
		_ = session.Close() // the gateway ends a session that it was not told of
	}
	return err
}

func (r *relay) current() *mcp.ClientSession {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.session
}

// watch keeps a session open, so that changes to the tools reach the agent.
func (r *relay) watch(ctx context.Context) {
	if r.current() == nil {
		r.doubt()
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.stale:
		}
		for delay := 250 * time.Millisecond; r.refresh(ctx) != nil && pause(ctx, delay); {
			delay = min(2*delay, 10*time.Second)
		}
	}
}

func (r *relay) doubt() {
	select {
	case r.stale <- struct{}{}:
	default:
	}
}

func (r *relay) connect(ctx context.Context) (*mcp.ClientSession, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session != nil {
		return r.session, nil
	}
	address, base, err := r.locate()
	if err != nil {
		return nil, err
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "ancient mcp", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { r.doubt() },
	})
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// A version with sessions, because their standing stream shows when the host has gone.
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{
		Endpoint: address, MaxRetries: -1,
		HTTPClient: &http.Client{
			Transport:     bearer{r.token, cmp.Or(base.Transport, http.DefaultTransport)},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		return nil, err
	}
	r.session = session
	go func() {
		_ = session.Wait() // whatever ended it, the cure is to connect again
		r.drop(session)
	}()
	return session, nil
}

func (r *relay) drop(session *mcp.ClientSession) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.session == session {
		r.session = nil
		r.doubt()
	}
}

func (r *relay) refresh(ctx context.Context) error {
	r.listing.Lock()
	defer r.listing.Unlock()
	session, err := r.connect(ctx)
	if err != nil {
		return err
	}
	var tools []*mcp.Tool
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		tools = append(tools, tool)
	}
	r.tools.replace(tools)
	return nil
}

func (r *relay) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	params := &mcp.CallToolParams{Name: request.Params.Name}
	if len(request.Params.Arguments) > 0 {
		params.Arguments = request.Params.Arguments
	}
	for again := true; ; again = false {
		session, err := r.connect(ctx)
		if err != nil {
			return failure("Nothing was requested: " + cause(err)), nil
		}
		result, err := session.CallTool(ctx, params)
		if errors.Is(err, mcp.ErrSessionMissing) && again { // the host restarted, and took nothing up
			r.drop(session)
			continue
		}
		if err != nil {
			return failure(fmt.Sprintf("Ancient gave no answer: %s. Repeat the same call: if it made an action, the repeat joins it.", cause(err))), nil
		}
		return result, nil
	}
}

func cause(err error) string {
	if refusal, ok := errors.AsType[refusedError](err); ok {
		return refusal.Error()
	}
	return err.Error()
}

// refusedError is the gateway's own account of why it will not serve a request.
type refusedError string

func (e refusedError) Error() string { return string(e) }

// bearer adds the token, and keeps the words of a refusal, which the SDK drops.
type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	response, err := b.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestEntityTooLarge:
		words, err := io.ReadAll(io.LimitReader(response.Body, 1000))
		return nil, errors.Join(refusedError(strings.TrimSpace(string(words))), err, response.Body.Close())
	}
	return response, nil
}
