package mcpserver

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Locate returns the address of /mcp, with its options, and a client that reaches it.
type Locate func() (address string, client *http.Client, err error)

// relay offers the gateway's tools on a pair of pipes. It has no rules of its
// own, and outlasts restarts of the host.
type relay struct {
	locate Locate
	token  string
	// id names this run of the agent to the gateway.
	id      string
	out     *lineWriter
	tools   *toolset
	running running
	stale   chan struct{}
	listing sync.Mutex

	mu   sync.Mutex
	host *host // nil while there is no session
}

// host is the gateway as the relay last found it.
type host struct {
	address string
	client  *http.Client
	session *mcp.ClientSession
}

// Relay serves one agent until its input ends. It fails at once if the gateway
// refuses the token, and waits for a host that is not running.
func Relay(ctx context.Context, in io.Reader, out io.Writer, token string, locate Locate) error {
	r := &relay{locate: locate, token: token, id: rand.Text(), out: &lineWriter{w: out}, stale: make(chan struct{}, 1)}
	r.tools = newToolset(r.refresh, r.instructions, r.callForSDK)
	// Until the host answers, an agent has tools that can say why it does not.
	r.tools.replace(ownToolList())
	if refusal, ok := errors.AsType[refusedError](r.refresh(ctx)); ok {
		return refusal
	}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(ctx) })
	rest, toSDK := io.Pipe()
	go func() { toSDK.CloseWithError(r.read(ctx, in, toSDK)) }()
	err := r.tools.server.Run(ctx, &mcp.IOTransport{Reader: rest, Writer: r.out})
	cancel()
	watching.Wait()
	if h := r.current(); h != nil {
		_ = h.session.Close() // the gateway ends a session that it was not told of
	}
	return err
}

// read forwards the agent's calls as they are, and leaves its other messages to the SDK.
func (r *relay) read(ctx context.Context, in io.Reader, toSDK io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), 4*maxBody) // the gateway refuses a call that is too large, and says why
	for lines.Scan() {
		line := lines.Text() + "\n"
		message := decodeIncoming(lines.Bytes())
		if message.isCall() {
			ctx, done := r.running.start(ctx, "", message)
			go func() {
				defer done()
				r.forward(ctx, message, line, r.out)
			}()
			continue
		}
		if message.isCancellation() {
			r.running.cancel("", message)
		}
		if _, err := io.WriteString(toSDK, line); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (r *relay) current() *host {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.host
}

func (r *relay) instructions(context.Context) string {
	if h := r.current(); h != nil {
		return h.session.InitializeResult().Instructions
	}
	return instructions
}

// watch keeps a session open, so that changes to the tools reach the agent.
func (r *relay) watch(ctx context.Context) {
	if r.current() == nil {
		r.markStale()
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

func (r *relay) markStale() {
	select {
	case r.stale <- struct{}{}:
	default:
	}
}

func (r *relay) connect(ctx context.Context) (*host, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.host != nil {
		return r.host, nil
	}
	address, base, err := r.locate()
	if err != nil {
		return nil, err
	}
	h := &host{address: address, client: &http.Client{
		Transport:     bearer{r.token, cmp.Or(base.Transport, http.DefaultTransport)},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	client := mcp.NewClient(&mcp.Implementation{Name: "ancient mcp", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { r.markStale() },
	})
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// A version with sessions, because their standing stream shows when the host has gone.
	h.session, err = client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: address, MaxRetries: -1, HTTPClient: h.client},
		&mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		return nil, err
	}
	r.host = h
	go func() {
		_ = h.session.Wait() // whatever ended it, the cure is to connect again
		r.drop(h)
	}()
	return h, nil
}

func (r *relay) drop(h *host) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.host == h {
		r.host = nil
		r.markStale()
	}
}

func (r *relay) refresh(ctx context.Context) error {
	r.listing.Lock()
	defer r.listing.Unlock()
	h, err := r.connect(ctx)
	if err != nil {
		return err
	}
	var tools []*mcp.Tool
	for tool, err := range h.session.Tools(ctx, nil) {
		if err != nil {
			return err
		}
		tools = append(tools, tool)
	}
	r.tools.replace(tools)
	return nil
}

// callForSDK answers a call that came in a batch, as older versions of the protocol allow.
func (r *relay) callForSDK(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	h, err := r.connect(ctx)
	if err != nil {
		return nil, err
	}
	return h.session.CallTool(ctx, &mcp.CallToolParams{Name: request.Params.Name, Arguments: request.Params.Arguments})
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
