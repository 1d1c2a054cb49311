package mcpserver_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// plainServer is an MCP server with no SDK behind it, which answers each method with what answer returns.
func plainServer(t testing.TB, tools string, call func(params string) string) string {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Method {
		case "notifications/initialized":
			w.WriteHeader(http.StatusAccepted)
			return
		case "initialize":
			answer = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"plain","version":"1"},"instructions":"Read before you write."}`
		case "tools/list":
			answer = `"result":{"tools":` + tools + `}`
		case "tools/call":
			answer = `"result":` + call(string(request.Params))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, answer)
	}))
	t.Cleanup(web.Close)
	return web.URL
}

func echoArguments(params string) string {
	var call struct{ Arguments json.RawMessage }
	_ = json.Unmarshal([]byte(params), &call)
	quoted, _ := json.Marshal(string(call.Arguments))
	return `{"content":[{"type":"text","text":` + string(quoted) + `}]}`
}

// oddTools are shapes that real servers list, and some that nothing should.
var oddTools = `[
	{"name":"update","inputSchema":{"type":"object","required":["id"],"additionalProperties":false,"properties":{
		"id":{"type":"integer"},"value":{},"labels":{"type":"array","default":[]},"due":{"type":"string","nullable":true}}}},
	{"name":"draft4","inputSchema":{"type":"object","properties":{"n":{"type":"number","minimum":0,"exclusiveMinimum":true,"required":true}}}},
	{"name":"dangling","inputSchema":{"type":"object","properties":{"a":{"$ref":"#/definitions/gone"},"b":{"type":"any"},"c":{"pattern":"(?<=a)\\p{Foo}"}}}},
	{"name":"booleans","inputSchema":{"properties":{"yes":true,"no":false},"required":null}},
	{"name":"bare"},
	{"name":"a.b","inputSchema":{"type":"object"}}, {"name":"a_b","inputSchema":{"type":"object"}}, {"name":"a/b é","inputSchema":{"type":"object"}},
	{"name":"` + strings.Repeat("long", 40) + `","inputSchema":{"type":"object"}},
	{"name":"twice","description":"1"}, {"name":"twice","description":"2"}, {"name":7}, null]`

func TestOddToolsAreListedForEveryClient(t *testing.T) {
	r := newRig(t, fmt.Sprintf("[mcp.odd]\nurl = %q\n", plainServer(t, oddTools, echoArguments)))
	var listed struct{ Tools []*mcp.Tool }
	if err := json.Unmarshal([]byte(officialClient(t, r, `[]`)[0]), &listed); err != nil {
		t.Fatal(err)
	}
	schemas := map[string]string{}
	for _, tool := range listed.Tools {
		if !regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`).MatchString(tool.Name) || schemas[tool.Name] != "" {
			t.Errorf("the name %q", tool.Name)
		}
		if schema, _ := json.Marshal(tool.InputSchema); strings.HasPrefix(tool.Name, "odd_") {
			schemas[tool.Name] = string(schema)
		}
	}
	if len(schemas) != 9 || !strings.Contains(schemas["odd_update"], `"value":{}`) || !strings.Contains(schemas["odd_draft4"], `"exclusiveMinimum":true`) {
		t.Errorf("listed: %v", schemas)
	}
	if dotted := r.connect("?names=dots").tools(); !slices.Contains(dotted, "odd.a.b") {
		t.Errorf("with dots: %v", dotted)
	}
}

func TestOnlyWhatWasAskedIsSent(t *testing.T) {
	r := newRig(t, fmt.Sprintf("[mcp.odd]\nurl = %q\nautomatic_reads = ['update', 'draft4', 'dangling']\n", plainServer(t, oddTools, echoArguments)))
	a := r.connect("")
	for tool, arguments := range map[string]string{
		"odd_update":   `{"due":null,"extra":1,"id":12345678901234567}`,
		"odd_draft4":   `{"n":0.5}`,
		"odd.dangling": `{"a":[],"b":1,"c":"x"}`,
	} {
		if got := a.call(tool, arguments); got.text != arguments {
			t.Errorf("%s %s arrived as %s", tool, arguments, got.text)
		}
	}
	if told := a.InitializeResult().Instructions; !strings.Contains(told, "odd_ says:\nRead before you write.") || !strings.Contains(told, "ancient_open_draft") {
		t.Errorf("instructions: %s", told)
	}
}

func TestLargeResultArrivesWhole(t *testing.T) {
	data := base64.StdEncoding.EncodeToString([]byte(strings.Repeat("\xd7m\xf8 some pixels", 200_000))) // it spells the secret 1234
	answer := `{"content":[{"type":"image","mimeType":"image/png","data":"` + data + `"},{"type":"text","text":"the PIN is 1234"}]}`
	t.Setenv("PIN", "1234")
	r := newRig(t, fmt.Sprintf("[secrets]\npin = { env = 'PIN' }\n[mcp.up]\nurl = %q\nautomatic_reads = ['bare']\n", plainServer(t, oddTools, func(string) string { return answer })))
	got := r.connect("").call("up_bare", `{}`)
	if got.failed || got.text != "the PIN is [secret pin]" || base64.StdEncoding.EncodeToString(got.Content[0].(*mcp.ImageContent).Data) != data {
		t.Fatalf("%.200s", got.text)
	}
	r.Restart()
	if later := r.connect("").check(got.action); !later.failed {
		t.Errorf("a result that is gone was given as a success: %.200s", later.text)
	}
}

func TestProgressReachesTheAgent(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "slow"}, nil)
	heard := make(chan string, 3)
	server.AddTool(&mcp.Tool{Name: "answer", InputSchema: json.RawMessage(`{"type":"object"}`)},
		func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			err := r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 3, Message: "copying"})
			select { // the call ends only once the agent has heard
			case progress := <-heard:
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: progress}}}, err
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		})
	get := func(*http.Request) *mcp.Server { return server }
	for name, handler := range map[string]http.Handler{"streamable": mcp.NewStreamableHTTPHandler(get, nil), "HTTP+SSE": mcp.NewSSEHandler(get, nil)} {
		web := httptest.NewServer(handler)
		t.Cleanup(web.Close)
		r := newRig(t, fmt.Sprintf(automaticUpstream, web.URL))
		for _, transport := range []mcp.Transport{overHTTP(r.URL+"/mcp", r.agent), r.relay()} {
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, n *mcp.ProgressNotificationClientRequest) {
					heard <- fmt.Sprintln(n.Params.ProgressToken, n.Params.Progress, n.Params.Total, n.Params.Message)
				},
			}).Connect(t.Context(), transport, nil)
			if err != nil {
				t.Fatal(err)
			}
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "up_answer", Meta: mcp.Meta{"progressToken": "mine"}})
			if _ = session.Close(); err != nil || result.Content[0].(*mcp.TextContent).Text != "mine 1 3 copying\n" {
				t.Errorf("%s: %+v, %v", name, result, err)
			}
		}
	}
}

func TestClientThatHasLeftIsNotConnected(t *testing.T) {
	r := newRig(t, "")
	before := r.Kernel.Stats().Sessions
	for _, version := range []string{withSessions, stateless} {
		a := connect(t, overHTTP(r.URL+"/mcp", r.agent), version)
		apptest.Eventually(t, "it to be connected", func() bool { return r.Kernel.Stats().Sessions == before+1 })
		_ = a.Close()
		apptest.Eventually(t, "it to be gone", func() bool { return r.Kernel.Stats().Sessions == before })
	}
}

func TestBatchOfAnOlderClientIsAnswered(t *testing.T) {
	r := newRig(t, "")
	a := connect(t, overHTTP(r.URL+"/mcp", r.agent), "2025-03-26")
	_, text := r.post("", r.agent, `[{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"bell","arguments":`+desk+`}}]`, "Mcp-Session-Id", a.ID())
	if !strings.Contains(text, "effect 1") {
		t.Error(text)
	}
}

// An agent that is started right after `ancient connect` lists its tools only once.
func TestListWaitsForAServerThatWasJustAdded(t *testing.T) {
	r := newRig(t, "")
	r.Configure(r.config + fmt.Sprintf("[mcp.all]\ncommand = [%q, %q]\n", node(t), nodeProgram(t, "server-everything")))
	began := time.Now()
	if listed := r.connect("").tools(); !slices.Contains(listed, "all_echo") && time.Since(began) < mcpserver.StartPatience/2 {
		t.Errorf("listed: %v", listed)
	}
}
