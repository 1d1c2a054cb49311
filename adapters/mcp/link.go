package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// lastWithSessions is the newest version of the protocol that begins with a handshake.
	lastWithSessions = "2025-11-25"
	// maxMessage bounds a server's answer.
	maxMessage = 64 << 20
)

// link is one connection to a server, with its process if it has one.
type link struct {
	session *sdk.ClientSession
	rpc     *rpc
	pending pending
	process *process
	// alive ends when the connection does; drop ends it.
	alive context.Context
	drop  context.CancelCauseFunc
	// stale asks for the tools to be listed again.
	stale chan struct{}
	// calls is held for reading by each call under way.
	calls sync.RWMutex
}

func newLink() *link {
	l := &link{stale: make(chan struct{}, 1)}
	l.alive, l.drop = context.WithCancelCause(context.Background())
	return l
}

func (l *link) connect(ctx context.Context, settings Settings, login *login) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "ancient", Version: "1"}, &sdk.ClientOptions{
		// No roots, sampling or elicitation: a server asks nothing of Ancient.
		Capabilities:           &sdk.ClientCapabilities{},
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.markStale() },
		// A server that answers in plain JSON sends progress on the session's own stream.
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { l.pending.report(*r.Params) },
	})
	client.AddSendingMiddleware(divert)
	if settings.URL == "" {
		err = l.connectProcess(ctx, client, settings)
	} else {
		err = l.connectHTTP(ctx, client, settings, login)
	}
	if err != nil {
		return err
	}
	go func() {
		if err := l.session.Wait(); err != nil {
			l.drop(fmt.Errorf("it stopped: %w", err))
		}
		l.drop(errors.New("it stopped"))
	}()
	return nil
}

// connectProcess tries the handshake first, since many servers exit when
// anything else comes before it.
func (l *link) connectProcess(ctx context.Context, client *sdk.Client, settings Settings) (err error) {
	for _, version := range []string{lastWithSessions, ""} {
		if l.process, err = startProcess(settings); err != nil {
			return err
		}
		if err = l.begin(ctx, client, l.process, version); !refused(err) {
			break
		}
	}
	return err
}

// begin starts a session on a connection that it shares with l.rpc.
func (l *link) begin(ctx context.Context, client *sdk.Client, connection sdk.Connection, version string) (err error) {
	l.rpc = &rpc{Connection: connection, alive: l.alive, pending: &l.pending}
	l.session, err = client.Connect(ctx, opened{l.rpc}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	return err
}

// connectHTTP tries streamable HTTP and then the older HTTP+SSE, as the protocol prescribes.
func (l *link) connectHTTP(ctx context.Context, client *sdk.Client, settings Settings, login *login) (err error) {
	web := &webTransport{settings: settings, login: login}
	transport := &sdk.StreamableClientTransport{Endpoint: settings.URL, MaxRetries: 2, MaxEventSize: maxMessage, HTTPClient: web.client()}
	if l.session, err = client.Connect(ctx, transport, nil); err == nil {
		return l.joinSession(*transport, web)
	}
	if status := web.lastStatus.Load(); status != http.StatusBadRequest && status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
		return err
	}
	// The stream outlives ctx, which bounds only the wait for it.
	defer context.AfterFunc(ctx, func() { l.drop(ctx.Err()) })()
	events := &sdk.SSEClientTransport{Endpoint: settings.URL, MaxEventSize: maxMessage, HTTPClient: web.client()}
	connection, sseErr := events.Connect(l.alive)
	if sseErr != nil {
		return fmt.Errorf("%w (and as an HTTP+SSE server: %w)", err, sseErr)
	}
	return l.begin(ctx, client, connection, lastWithSessions)
}

// joinSession gives l.rpc a connection of its own within the SDK's session. The
// SDK's cannot be shared: once wrapped, it opens no stream for notifications.
func (l *link) joinSession(transport sdk.StreamableClientTransport, web *webTransport) error {
	l.rpc = &rpc{alive: l.alive, pending: &l.pending}
	transport.HTTPClient = (&webTransport{settings: web.settings, login: web.login, session: l.session, rpc: l.rpc}).client()
	connection, err := transport.Connect(l.alive)
	if err != nil {
		return err
	}
	l.rpc.Connection = connection
	go func() {
		defer func() { _ = connection.Close() }() // the session's own connection reports the end
		for {
			message, err := l.rpc.Read(l.alive)
			if err != nil {
				l.drop(err)
				return
			}
			if request, ok := message.(*jsonrpc.Request); ok {
				go l.answer(request)
			}
		}
	}()
	return nil
}

// answer handles what a server sends in the middle of a call.
func (l *link) answer(request *jsonrpc.Request) {
	if request.Method == "notifications/tools/list_changed" {
		l.markStale()
	}
	if !request.IsCall() {
		return
	}
	response := &jsonrpc.Response{ID: request.ID, Result: []byte("{}")}
	if request.Method != "ping" {
		response.Result, response.Error = nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Ancient offers servers nothing"}
	}
	_ = l.rpc.Write(l.alive, response) // a failure ends the connection
}

type sendKey struct{}

// sender takes the place of the SDK's own sending of one request.
type sender func(ctx context.Context, meta sdk.Meta) (sdk.Result, error)

// divert hands a request to the sender in its context, once the SDK has added
// the metadata and the headers that the protocol's version needs.
func divert(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if send, ok := ctx.Value(sendKey{}).(sender); ok {
			return send(ctx, request.GetParams().GetMeta())
		}
		return next(ctx, method, request)
	}
}

func withSender(ctx context.Context, send sender) context.Context {
	return context.WithValue(ctx, sendKey{}, send)
}

// callTool sends one tools/call, and waits for its task if the tool needs one.
func (l *link) callTool(ctx context.Context, t tool, arguments []byte, progress func(sdk.ProgressNotificationParams)) (result jsontext.Value, err error) {
	call := params{Name: t.Name, Arguments: arguments}
	if len(arguments) == 0 {
		call.Arguments = []byte("{}")
	}
	if t.needsTask {
		call.Task = &struct{}{}
	}
	_, err = l.session.CallTool(withSender(ctx, func(ctx context.Context, meta sdk.Meta) (_ sdk.Result, err error) {
		call.Meta = meta
		result, err = l.rpc.request(ctx, "tools/call", call, progress)
		return &sdk.CallToolResult{}, err
	}), &sdk.CallToolParams{Name: t.Name})
	if err != nil || !t.needsTask {
		return result, err
	}
	return l.awaitTask(ctx, result)
}

func (l *link) markStale() {
	select {
	case l.stale <- struct{}{}:
	default:
	}
}

// close ends the connection and adds the server's last output to cause. With no
// cause, calls under way finish first.
func (l *link) close(cause error) error {
	if cause != nil {
		l.drop(cause)
		if l.process != nil {
			l.process.kill()
		}
	}
	l.calls.Lock() // never unlocked, so that no call can follow
	if l.session != nil {
		_ = l.session.Close() // the cause says more than a failure to hang up
	}
	l.drop(errors.New("it was stopped"))
	if l.process == nil {
		return cause
	}
	_ = l.process.Close()
	if output := l.process.log.String(); cause != nil && output != "" {
		return fmt.Errorf("%w; it last wrote: %s", cause, output)
	}
	return cause
}
