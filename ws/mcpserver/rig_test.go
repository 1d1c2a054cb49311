package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// The two generations of the protocol.
const (
	withSessions = "2025-11-25"
	stateless    = "2026-07-28"
)

// rig is a host with a gated and an automatic capability, which count their effects.
type rig struct {
	*apptest.Host
	t       testing.TB
	config  string
	agent   string
	lamps   string
	effects atomic.Int64
	// hold, if set, delays the answer to each effect.
	hold atomic.Pointer[chan struct{}]
}

func newRig(t testing.TB, more string) *rig {
	r := &rig{t: t}
	lamps := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := r.effects.Add(1)
		if hold := r.hold.Load(); hold != nil {
			<-*hold
		}
		_, _ = fmt.Fprint(w, "effect ", n)
	}))
	t.Cleanup(lamps.Close)
	r.lamps = lamps.URL
	for name, mode := range map[string]card.Mode{"lamp": card.RequireLich, "bell": card.AutoExecute} {
		r.config += fmt.Sprintf(`
[capability.%s]
description = "Switch it"
adapter = "http"
method = "POST"
url = "%s/{name}"
authority_mode = %q
phrases = ["switch the {name} %[1]s"]
params.name = { type = "string" }
`, name, lamps.URL, mode)
	}
	r.Host = apptest.Start(t, r.config+more)
	r.agent = r.NewToken("luna", card.Agent)
	return r
}

type bearer string

func (token bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(request)
}

// agent is an MCP client.
type agent struct {
	*mcp.ClientSession
	t       testing.TB
	changes atomic.Int64
}

func connect(t testing.TB, transport mcp.Transport, version string) *agent {
	t.Helper()
	a := &agent{t: t}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { a.changes.Add(1) },
	})
	var err error
	if a.ClientSession, err = client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func overHTTP(address, token string) mcp.Transport {
	return &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1}
}

func (r *rig) connect(query string) *agent {
	r.t.Helper()
	return connect(r.t, overHTTP(r.URL+"/mcp"+query, r.agent), withSessions)
}

// relay returns a transport to what `ancient mcp` runs.
func (r *rig) relay() mcp.Transport {
	near, far := net.Pipe()
	go func() {
		_ = mcpserver.Relay(r.t.Context(), far, far, r.agent, func() (string, *http.Client, error) { return r.URL + "/mcp", http.DefaultClient, nil })
		_ = far.Close()
	}()
	return &mcp.IOTransport{Reader: near, Writer: near}
}

type answer struct {
	text, action string
	failed       bool
	*mcp.CallToolResult
}

func (a answer) pending() bool { return strings.HasPrefix(a.text, "Status: pending") && !a.failed }

func (a *agent) call(tool, arguments string) answer {
	result, err := a.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return answer{text: err.Error(), failed: true}
	}
	got := answer{failed: result.IsError, CallToolResult: result}
	got.action, _ = result.Meta["ancient/action"].(string)
	for _, content := range result.Content {
		if content, ok := content.(*mcp.TextContent); ok {
			got.text += content.Text
		}
	}
	return got
}

func (a *agent) check(action string) answer {
	return a.call("ancient_check_action", fmt.Sprintf(`{"action":%q}`, action))
}

func (a *agent) tools() (names []string) {
	for tool, err := range a.Tools(a.t.Context(), nil) {
		if err != nil {
			a.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func (r *rig) operator() *kernel.Session {
	r.t.Helper()
	session, err := r.Kernel.Connect(r.Token, "", "test")
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(session.Close)
	return session
}

// review waits for a pending review, and returns the oldest.
func (r *rig) review() (review *card.Review) {
	r.t.Helper()
	operator := r.operator()
	apptest.Eventually(r.t, "a review", func() bool {
		if reply, err := operator.Ask(r.t.Context(), kernel.Question{Text: "What are my pending approvals?"}); err == nil {
			review = card.Find[*card.Review](reply.Cards)
		}
		return review != nil
	})
	return review
}

// say sends the operator's words, which must be about an action.
func (r *rig) say(text string) *card.Action {
	r.t.Helper()
	reply, err := r.operator().Ask(r.t.Context(), kernel.Question{Text: text})
	if err != nil || card.Find[*card.Refusal](reply.Cards) != nil {
		r.t.Fatalf("%s: %+v, %v", text, reply, err)
	}
	return card.Find[*card.Action](reply.Cards)
}

func (r *rig) wantEffects(n int64) {
	r.t.Helper()
	if got := r.effects.Load(); got != n {
		r.t.Fatalf("%d effects, want %d", got, n)
	}
}

// awaitNoCallers waits until the gateway has noticed that its callers have gone.
func (r *rig) awaitNoCallers() {
	r.t.Helper()
	apptest.Eventually(r.t, "the call to be given up", func() bool {
		stacks := make([]byte, 1<<22)
		return !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "mcpserver.(*exchange).callTool")
	})
}
