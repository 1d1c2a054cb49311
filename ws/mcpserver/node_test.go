package mcpserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// installed returns the path of a file that npm installs.
func installed(t *testing.T, name string) string {
	path, _ := filepath.Abs("testdata/node/node_modules/" + name)
	if _, err := os.Stat(path); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs npm install in testdata/node: ", err)
	}
	return path
}

// node is Node.js 22, from npm, whatever the system has. The conformance suite needs it.
func node(t *testing.T) string { return installed(t, ".bin/node") }

func nodeProgram(t *testing.T, name string) string {
	return installed(t, "@modelcontextprotocol/"+name+"/dist/index.js")
}

// officialClient makes calls with the TypeScript SDK, and returns the list of tools and then each result.
func officialClient(t *testing.T, r *rig, calls string) []string {
	entry := fmt.Sprintf(`{"url":%q,"headers":{"Authorization":"Bearer %s"}}`, r.URL+"/mcp", r.agent)
	client := exec.CommandContext(t.Context(), node(t), "testdata/node/client.mjs", entry, calls)
	client.Stderr = os.Stderr
	output, err := client.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

// The server is the official one that shows every feature of the protocol.
func TestEverythingServerWorksThroughTheGateway(t *testing.T) {
	r := newRig(t, fmt.Sprintf("[mcp.all]\ncommand = [%q, %q]\nautomatic_reads = %s\n", node(t), nodeProgram(t, "server-everything"),
		`["simulate-research-query", "get-structured-content", "get-annotated-message", "get-resource-links"]`))
	results := officialClient(t, r, `[
		{"name": "all_simulate-research-query", "arguments": {"topic": "tides"}},
		{"name": "all_get-structured-content", "arguments": {"location": "Chicago"}},
		{"name": "all_get-annotated-message", "arguments": {"messageType": "error"}},
		{"name": "all_get-resource-links", "arguments": {}}]`)
	for i, want := range []string{"Research Report: tides", `"structuredContent":{"temperature"`, `"priority":1`, `"resource_link"`} {
		if got := results[i+1]; !strings.Contains(got, want) || strings.Contains(got, `"isError":true`) {
			t.Errorf("want %s in %.500s", want, got)
		}
	}
}

// documented returns the nth block of a language in docs/mcp.md.
func documented(t *testing.T, language string, n int) string {
	page, err := os.ReadFile(filepath.Join(apptest.Checkout(), "docs", "mcp.md"))
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(page), -1)[n][1]
}

// The client and the filesystem server are the official ones, and the client's
// settings are the blocks that the manual gives.
func TestTypeScriptClientReachesTheFilesystemServer(t *testing.T) {
	filesystem := nodeProgram(t, "server-filesystem")
	for block, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			share, _ := filepath.EvalSymlinks(t.TempDir())
			r := newRig(t, strings.NewReplacer(
				`"npx", "-y", "@modelcontextprotocol/server-filesystem"`, fmt.Sprintf(`%q, %q`, node(t), filesystem),
				`"/srv/share"`, fmt.Sprintf("%q", share),
			).Replace(documented(t, "toml", 0)))
			var settings struct{ McpServers map[string]map[string]any }
			pasted := strings.NewReplacer("AGENT_TOKEN", r.agent, "http://127.0.0.1:7427", r.URL).Replace(documented(t, "json", block))
			if err := json.Unmarshal([]byte(pasted), &settings); err != nil {
				t.Fatal(err)
			}
			entry := settings.McpServers["ancient"]
			if transport == "stdio" {
				entry["command"] = apptest.Binary(t)
				entry["env"].(map[string]any)["ANCIENT_HOME"] = r.Home.Dir
			}
			encoded, _ := json.Marshal(entry)
			yes, no := filepath.Join(share, "yes.txt"), filepath.Join(share, "no.txt")
			client := exec.CommandContext(t.Context(), node(t), "testdata/node/client.mjs", string(encoded), fmt.Sprintf(`[
				{"name": "files_write_file", "arguments": {"path": %q, "content": "approved words"}},
				{"name": "files_write_file", "arguments": {"path": %q, "content": "declined words"}},
				{"name": "files_read_text_file", "arguments": {"path": %[1]q}}]`, yes, no))
			var output bytes.Buffer
			client.Stdout, client.Stderr = &output, os.Stderr
			if err := client.Start(); err != nil {
				t.Fatal(err)
			}
			review := r.review()
			if _, err := os.Stat(yes); err == nil || !strings.Contains(review.Text, "approved words") {
				t.Fatalf("before the decision: %v\n%s", err, review.Text)
			}
			t.Log(review.Text)
			r.say(review.ApproveCommand)
			r.say(r.review().DeclineCommand)
			if err := client.Wait(); err != nil {
				t.Fatal(err)
			}
			lines := strings.Split(strings.TrimSpace(output.String()), "\n")
			for i, want := range []string{`"files_edit_file"`, "Successfully wrote", "operator declined", `"text":"approved words"`} {
				if !strings.Contains(lines[i], want) || strings.Contains(lines[i], `"isError":true`) != (i == 2) {
					t.Errorf("want %s in %.500s", want, lines[i])
				}
			}
			if files, _ := os.ReadDir(share); len(files) != 1 || files[0].Name() != "yes.txt" {
				t.Errorf("the folder holds %v", files)
			}
		})
	}
}

// conformanceTools are what the suite expects a server's tools to return.
var conformanceTools = map[string]string{
	"simple_text":       `{"content":[{"type":"text","text":"Plain words."}]}`,
	"image_content":     `{"content":[{"type":"image","mimeType":"image/png","data":"AAEC"}]}`,
	"audio_content":     `{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAEC"}]}`,
	"embedded_resource": `{"content":[{"type":"resource","resource":{"uri":"test://a","mimeType":"text/plain","text":"a"}}]}`,
	"multiple_content_types": `{"content":[{"type":"text","text":"a"},{"type":"image","mimeType":"image/png","data":"AAEC"},
		{"type":"resource","resource":{"uri":"test://a","mimeType":"text/plain","text":"a"}}]}`,
	"tool_with_progress":  `{"content":[{"type":"text","text":"Done."}]}`,
	"error_handling":      `{"content":[{"type":"text","text":"It went wrong."}],"isError":true}`,
	"schema_2020_12_tool": `{"content":[]}`,
}

const conformanceSchema = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","additionalProperties":false,
	"$defs":{"address":{"type":"object"}},"properties":{"address":{"$ref":"#/$defs/address"}}}`

// The scenarios that are left out need resources, prompts, completion, logging,
// sampling, elicitation or resumable streams, none of which is offered.
func TestConformance(t *testing.T) {
	suite := nodeProgram(t, "conformance")
	server := mcp.NewServer(&mcp.Implementation{Name: "fixtures"}, nil)
	config := ""
	for name, answer := range conformanceTools {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(conformanceSchema)},
			func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				for done := 0.0; done <= 100 && name == "tool_with_progress"; done += 50 {
					_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: done, Total: 100})
					time.Sleep(50 * time.Millisecond)
				}
				result := new(mcp.CallToolResult)
				return result, json.Unmarshal([]byte(answer), result)
			})
		config += fmt.Sprintf("[capability.\"test.%s\"]\nauthority_mode = \"auto_execute\"\n", name)
	}
	r := newRig(t, config+fmt.Sprintf("[mcp.test]\nurl = %q\n[mcp.json]\nurl = %[1]q\n", serve(t, server)))

	// The suite sends no token, so a proxy adds one and changes nothing else.
	target, _ := url.Parse(r.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.ErrorHandler = bearer(r.agent), func(http.ResponseWriter, *http.Request, error) {}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)

	for scenario := range strings.FieldsSeq(`server-initialize ping tools-list tools-call-simple-text tools-call-image
		tools-call-audio tools-call-embedded-resource tools-call-mixed-content tools-call-error tools-call-with-progress json-schema-2020-12
		server-sse-multiple-streams dns-rebinding-protection`) {
		run := exec.Command(node(t), suite, "server", "--url", front.URL+"/mcp", "--scenario", scenario)
		run.Dir = t.TempDir()
		output, err := run.CombinedOutput()
		summary := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`).Find(output)
		if t.Logf("%s: %s", scenario, summary); err != nil || summary == nil {
			t.Errorf("%s: %v\n%s", scenario, err, output)
		}
	}
}
