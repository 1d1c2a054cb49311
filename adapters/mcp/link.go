package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// inherited is all of Ancient's environment that a server gets. The rest may
// hold secrets and tokens.
var inherited = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER",
	"APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE",
}

// link is one connection to a server, with its process if it has one.
type link struct {
	session *sdk.ClientSession
	process *exec.Cmd
	stderr  tail
	// alive ends when the connection does; drop ends it.
	alive context.Context
	drop  context.CancelCauseFunc
	// stale asks for the tools to be listed again.
	stale chan struct{}
}

func newLink() *link {
	l := &link{stale: make(chan struct{}, 1)}
	l.alive, l.drop = context.WithCancelCause(context.Background())
	return l
}

func (l *link) connect(ctx context.Context, settings Settings) (err error) {
	client := sdk.NewClient(&sdk.Implementation{Name: "ancient", Version: "1"}, &sdk.ClientOptions{
		// No roots, sampling or elicitation: a server asks nothing of Ancient.
		Capabilities:           &sdk.ClientCapabilities{},
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.doubt() },
	})
	client.AddSendingMiddleware(uncached)
	if l.session, err = client.Connect(ctx, l.transport(settings), nil); err != nil {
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

// uncached keeps the SDK from reusing a list of tools for as long as the server
// allows, which would hide a changed definition.
func uncached(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*sdk.ListToolsResult); ok && list != nil {
			list.TTLMs = 0
		}
		return result, err
	}
}

func (l *link) transport(settings Settings) sdk.Transport {
	if settings.URL != "" {
		return &sdk.StreamableClientTransport{Endpoint: settings.URL, MaxRetries: 2, HTTPClient: &http.Client{
			Transport: withHeaders(settings.Headers),
			// A redirect would send the call, and the headers, somewhere unreviewed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}}
	}
	l.process = exec.Command(settings.Command[0], settings.Command[1:]...)
	l.process.Env = []string{}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			l.process.Env = append(l.process.Env, name+"="+value)
		}
	}
	for name, value := range settings.Env {
		l.process.Env = append(l.process.Env, name+"="+value)
	}
	l.process.Stderr, l.process.WaitDelay = &l.stderr, time.Second
	isolate(l.process)
	return &sdk.CommandTransport{Command: l.process, TerminateDuration: 2 * time.Second}
}

func (l *link) doubt() {
	select {
	case l.stale <- struct{}{}:
	default:
	}
}

// close ends the connection and adds the server's last words to cause. With no
// cause, calls under way may finish first.
func (l *link) close(cause error) error {
	if cause != nil {
		l.drop(cause)
		l.kill()
	}
	if l.session != nil {
		_ = l.session.Close() // the cause says more than a failure to hang up
	}
	l.kill()
	// The SDK keeps only the text of a decoding error.
	if cause != nil && l.process != nil && strings.Contains(cause.Error(), "invalid character") {
		cause = fmt.Errorf("it wrote something other than MCP to its standard output; its log belongs on standard error (%w)", cause)
	}
	if words := l.stderr.String(); cause != nil && words != "" {
		return fmt.Errorf("%w; it last wrote: %s", cause, words)
	}
	return cause
}

func (l *link) kill() {
	if l.process != nil && l.process.Process != nil {
		killAll(l.process.Process)
	}
}

// tail keeps the last lines that a process wrote, to explain why it stopped.
type tail struct {
	mu   sync.Mutex
	text string
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 700
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text += string(p)
	// Whole lines go, since part of a secret would escape redaction.
	for len(t.text) > keep {
		_, rest, whole := strings.Cut(t.text, "\n")
		if !whole && len(t.text) < 64*keep {
			break
		}
		t.text = rest
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.text)
}
