package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

func (r *rig) post(query, token, body string, headers ...string) (status int, text string) {
	r.t.Helper()
	request, err := http.NewRequest(http.MethodPost, r.URL+"/mcp"+query, strings.NewReader(body))
	if err != nil {
		r.t.Fatal(err)
	}
	for pair := range slices.Chunk(append(headers, "Content-Type", "application/json", "Accept", "*/*"), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := bearer(token).RoundTrip(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func TestOnlyAnAgentIsLetIn(t *testing.T) {
	r := newRig(t, "")
	a := r.connect("")
	for _, c := range []struct {
		name, query, token string
		headers            []string
		want               int
	}{
		{name: "no token", want: 401},
		{name: "a wrong token", token: "wrong", want: 401},
		{name: "the operator", token: r.Token, want: 403},
		{name: "an observer", token: r.NewToken("watcher", card.Observer), want: 403},
		{name: "a web page", token: r.agent, headers: []string{"Origin", "https://other.example"}, want: 403},
		{name: "another's session", token: r.NewToken("other", card.Agent), headers: []string{"Mcp-Session-Id", a.ID()}, want: 404},
		{name: "too long a wait", query: "?wait=2m", token: r.agent, want: 400},
		{name: "the agent", token: r.agent, headers: []string{"Mcp-Session-Id", a.ID()}, want: 200},
	} {
		if status, text := r.post(c.query, c.token, ping, c.headers...); status != c.want {
			t.Errorf("%s: %d %s", c.name, status, text)
		}
	}
	if _, err := r.Admin.RevokeToken("luna"); err != nil {
		t.Fatal(err)
	}
	if status, _ := r.post("", r.agent, ping, "Mcp-Session-Id", a.ID()); status != 401 {
		t.Errorf("a revoked token got %d", status)
	}
}

func TestToolsAreThoseOfTheToken(t *testing.T) {
	r := newRig(t, "")
	token, err := r.Admin.IssueToken(access.Request{Name: "narrow", Role: card.Agent, Capabilities: []string{"lamp"}})
	if err != nil {
		t.Fatal(err)
	}
	a := connect(t, overHTTP(r.URL+"/mcp", token), withSessions)
	want := []string{"ancient_ask", "ancient_cancel_action", "ancient_check_action",
		"ancient_discard_draft", "ancient_open_draft", "ancient_submit_draft", "ancient_submit_plan", "lamp"}
	if got := a.tools(); !slices.Equal(got, want) {
		t.Errorf("tools = %v", got)
	}
	if got := a.call("ancient_submit_plan", `{"objective":"x","steps":[{"tool":"bell","arguments":{"name":"a"}}]}`); !got.failed {
		t.Errorf("a plan reached past the token: %+v", got)
	}
	r.wantEffects(0)
}

func TestChangesToToolsAreAnnounced(t *testing.T) {
	for _, version := range []string{withSessions, stateless} {
		r := newRig(t, "")
		a := connect(t, overHTTP(r.URL+"/mcp", r.agent), version)
		a.tools()
		r.Configure(strings.ReplaceAll(r.config, "bell", "horn"))
		apptest.Eventually(t, "the announcement", func() bool { return a.changes.Load() > 0 })
		if got := a.tools(); !slices.Contains(got, "horn") || slices.Contains(got, "bell") {
			t.Errorf("tools = %v", got)
		}
	}
}

// upstream is an MCP server whose one tool answers with its arguments.
func upstream(t testing.TB) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	server.AddTool(&mcp.Tool{Name: "answer", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result := new(mcp.CallToolResult)
			return result, json.Unmarshal(r.Params.Arguments, result)
		})
	return serve(t, server)
}

func serve(t testing.TB, server *mcp.Server) string {
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{JSONResponse: true}))
	t.Cleanup(web.Close)
	return web.URL
}

const automaticUpstream = `
[mcp.up]
url = %q
[capability."up.answer"]
authority_mode = "auto_execute"
`

func TestResultsPassThrough(t *testing.T) {
	r := newRig(t, fmt.Sprintf(automaticUpstream, upstream(t)))
	const rich = `{"content":[{"type":"image","mimeType":"image/png","data":"AAEC"}],"structuredContent":{"width":1}}`
	a := r.connect("")
	got := a.call("up_answer", rich)
	if got.failed {
		t.Fatal(got.text)
	}
	got.Meta = nil
	if encoded, _ := json.Marshal(got.CallToolResult); string(encoded) != rich {
		t.Errorf("the result became %s", encoded)
	}
	if got := a.call("up_answer", `{"content":[{"type":"text","text":"no such file"}],"isError":true}`); !got.failed || got.text != "no such file" {
		t.Errorf("a tool's error became %+v", got)
	}
	for _, content := range []string{rich, ""} {
		if err := os.WriteFile(filepath.Join(r.Home.Workspace(), "a.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := a.call("files_read", `{"path":"a.json"}`); got.text != content {
			t.Errorf("a file that holds %q was read as %+v", content, got)
		}
	}
}
