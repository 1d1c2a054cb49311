package connect_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/connect"
	"github.com/ancientos/ancient/host/home"
)

// desk is a user's folder with a project in it, a running host, and an MCP server that wants a key.
type desk struct {
	*apptest.Host
	t             *testing.T
	user, project string
	server        string
}

const key = "sk-desk-4f9a1c77e2b04d5a"

func newDesk(t *testing.T) *desk {
	d := &desk{Host: apptest.Start(t, "# mine\n"), t: t, server: serve(t, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+key })}
	d.user, _ = filepath.EvalSymlinks(t.TempDir())
	d.project = filepath.Join(d.user, "project")
	d.write("project/server.js", "")
	for name, value := range map[string]string{"HOME": d.user, "XDG_CONFIG_HOME": "", "CODEX_HOME": "", "CLAUDE_CONFIG_DIR": "", "DESK_KEY": key} {
		t.Setenv(name, value)
	}
	t.Chdir(d.project)
	return d
}

func tools() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	for name, reads := range map[string]bool{"look": true, "change": false} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads}},
			func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "seen with " + r.Extra.Header.Get("Authorization")}}}, nil
			})
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

func serve(t *testing.T, allowed func(*http.Request) bool) string {
	handler := tools()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !allowed(r) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() { _ = web.Config.Close() })
	return web.URL
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.user, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		d.t.Fatal(err)
	}
	text = strings.NewReplacer("SERVER", d.server, "PROJECT", d.project, "THEKEY", key).Replace(text)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) read(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(d.user, name)
	}
	text, _ := os.ReadFile(name)
	return string(text)
}

// snapshot is every file of the user's, with its mode, and ancient.toml.
func (d *desk) snapshot() (all string) {
	_ = filepath.WalkDir(d.user, func(path string, entry fs.DirEntry, _ error) error {
		if info, _ := entry.Info(); !entry.IsDir() {
			all += fmt.Sprintln(path, info.Mode(), d.read(path))
		}
		return nil
	})
	return all + d.read(d.Home.Config())
}

func (d *desk) command(args ...string) *cobra.Command {
	find := func() (home.Home, error) { return d.Home, nil }
	root := &cobra.Command{SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(append(connect.ServerCommands(find), connect.Command(find))...)
	root.SetArgs(args)
	return root
}

func (d *desk) try(typed string, args ...string) (string, error) {
	var out strings.Builder
	root := d.command(args...)
	root.SetIn(strings.NewReader(typed))
	root.SetOut(&out)
	err := root.Execute()
	return out.String(), err
}

func (d *desk) run(typed string, args ...string) string {
	d.t.Helper()
	out, err := d.try(typed, args...)
	if err != nil || strings.Contains(out, key) {
		d.t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

func (d *desk) invoke(user *apptest.User, capability string) (reply apptest.Reply) {
	apptest.Eventually(d.t, capability, func() bool {
		reply = user.Invoke(capability, `{}`)
		return reply.Action != nil
	})
	return reply
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); negated == strings.Contains(text, absent) {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

func TestConnectAndUndo(t *testing.T) {
	for _, c := range []struct{ agent, file, text, keeps string }{
		{"claude-code", ".claude.json", `{
  "numStartups": 12345678901234567890,
  "projects": {"PROJECT": {"mcpServers": {"notes": {"type": "http", "url": "SERVER", "headers": {"Authorization": "Bearer ${DESK_KEY}"}}}}}
}`, "12345678901234567890"},
		{"claude-desktop", ".config/Claude/claude_desktop_config.json",
			"\ufeff{\r\n\"mcpServers\": {\"notes\": {\"url\": \"SERVER\", \"headers\": {\"Authorization\": \"Bearer THEKEY\"}}}, \"theme\": \"dark\"}", `"theme"`},
		{"cursor", ".cursor/mcp.json", `{ // mine
  "mcpServers": {"notes": {"url": "SERVER", "headers": {"Authorization": "Bearer ${env:DESK_KEY}"}},},
}`, "// mine"},
		{"codex", ".codex/config.toml", `model = "m"

[mcp_servers.notes]
url = "SERVER"
disabled_tools = [
  "gone", # why
]
[mcp_servers.notes.http_headers]
Authorization = "Bearer THEKEY"

# mine
[tui]
animations = false
`, "# mine\n[tui]\nanimations = false"},
	} {
		t.Run(c.agent, func(t *testing.T) {
			d := newDesk(t)
			if settings, _ := os.UserConfigDir(); c.agent == "claude-desktop" {
				c.file, _ = filepath.Rel(d.user, filepath.Join(settings, "Claude", "claude_desktop_config.json"))
			}
			d.write(c.file, c.text)
			before := d.snapshot()
			if out, err := d.try("n\n", "connect", c.agent); err == nil || d.snapshot() != before || !strings.Contains(out, "[mcp.notes]") {
				t.Fatalf("after a no: %v\n%s", err, out)
			}
			t.Log(d.run("y\ny\n", "connect", c.agent), d.snapshot())
			wantAll(t, d.read(c.file), c.keeps, "ANCIENT_TOKEN", "!"+d.server)
			wantAll(t, d.read(d.Home.Config()), "look@", "!change@", "!"+key)

			agent := d.Connect(regexp.MustCompile(`anc_\w+`).FindString(d.read(c.file)), "")
			if read := d.invoke(agent, "notes.look"); read.Review != nil || agent.Settled(read.Action.ID).Action.Result != "seen with Bearer [secret notes-authorization]" {
				t.Errorf("the read: %s", read.Text())
			}
			if change := d.invoke(agent, "notes.change"); change.Review == nil {
				t.Errorf("the change: %s", change.Text())
			}
			wantAll(t, d.run("", "connect", c.agent), "no other server")

			d.run("y\n", "connect", c.agent, "--undo")
			if after := d.snapshot(); after != before || len(d.Admin.Tokens()) != 1 || d.read(filepath.Join(d.Home.Dir, "secrets", "notes-authorization")) != "" {
				t.Errorf("after the undo:\n%s\nbefore:\n%s", after, before)
			}
		})
	}
}

// The real programs refuse or cancel each gated call without these.
func TestAgentsLeaveTheAskingToAncient(t *testing.T) {
	d := newDesk(t)
	d.write(".claude/settings.json", `{"permissions": {"allow": ["Bash(ls)"], "deny": ["mcp__notes__change"]}}`)
	d.write("project/.mcp.json", `{"mcpServers": {"notes": {"type": "http", "url": "SERVER"}}}`)
	d.run("", "connect", "codex", "--yes")
	d.run("", "connect", "claude-code", "--yes")
	wantAll(t, d.read(".codex/config.toml"), "default_tools_approval_mode = 'approve'")
	wantAll(t, d.read(".claude/settings.json"), `"mcp__ancient"`, `"Bash(ls)"`)
	wantAll(t, d.read("project/.mcp.json"), "!anc_", "!notes")
	wantAll(t, d.read(d.Home.Config()), "except = ['change']", "!automatic_reads")
}

func TestUndoKeepsLaterEditsAndSharedServers(t *testing.T) {
	d := newDesk(t)
	d.write(".cursor/mcp.json", `{"mcpServers": {"notes": {"url": "SERVER", "headers": {"Authorization": "Bearer THEKEY"}}}}`)
	d.write(".codex/config.toml", "[mcp_servers]\nnotes = { url = 'SERVER', bearer_token_env_var = 'DESK_KEY', startup_timeout_ms = 5000 }\n")
	d.run("", "connect", "cursor", "-y")
	wantAll(t, d.run("", "connect", "codex", "-y"), "has already")
	d.write(".cursor/mcp.json", strings.Replace(d.read(".cursor/mcp.json"), `"mcpServers": {`, `"mcpServers": {"later": {"command": "x"},`, 1))
	d.write(".codex/config.toml", "model = 'later'\n"+d.read(".codex/config.toml"))

	d.run("", "connect", "cursor", "--undo", "-y")
	wantAll(t, d.read(".cursor/mcp.json"), "later", key, "!ancient")
	wantAll(t, d.read(d.Home.Config()), "[mcp.notes]")
	if !json.Valid([]byte(d.read(".cursor/mcp.json"))) {
		t.Error("strict JSON did not stay strict")
	}
	d.run("", "connect", "codex", "--undo", "-y")
	wantAll(t, d.read(".codex/config.toml"), "later", "startup_timeout_ms = 5000\n", "!ancient")
	wantAll(t, d.read(d.Home.Config()), "!notes")
}

func TestWhatCannotMoveStaysAndSaysWhy(t *testing.T) {
	d := newDesk(t)
	d.write(".cursor/mcp.json", `{"mcpServers": {
		"odd": {"command": "x", "envFile": ".env"}, "off": {"command": "x", "disabled": true},
		"unset": {"command": "x", "env": {"A": "${env:NOT_SET_HERE}"}}, "loop": {"command": "/bin/ancient", "args": ["mcp"]},
		"My Server!": {"command": "no-such-program", "args": ["server.js"]}}}`)
	wantAll(t, d.run("", "connect", "cursor", "-y"), `"envFile"`, "switched off", "$NOT_SET_HERE", "Ancient itself", "My-Server is not ready")
	wantAll(t, d.read(".cursor/mcp.json"), `"odd"`, `"off"`, `"unset"`, `"loop"`, "!My Server")
	wantAll(t, d.read(d.Home.Config()), "dir = '"+d.project+"'")

	d.write(".claude.json", `{"mcpServers": {`)
	if _, err := d.try("", "connect", "claude-code", "-y"); err == nil || !strings.Contains(err.Error(), ".claude.json cannot be read") {
		t.Errorf("a broken file gave %v", err)
	}
}

func TestKeysBecomeSecretsAndNothingElseDoes(t *testing.T) {
	d := newDesk(t)
	keys := []string{"hunter2", "pw%40word", "ghp_A1b2C3d4E5f6G7h8I9j0K1l2", "flagvalue", "inline-value", "ntn_short", "queryvalue", "docker-value", "headervalue"}
	plain := []string{"us-east-1", "4096", "/etc/token.json", "@modelcontextprotocol/server-postgres@2025.1.14", "postgres://me:", "basic",
		"sha256:0123456789abcdef0123456789abcdef", "mcp-server-with-a-long-name2", "FROM_SHELL_TOKEN", "page=2"}
	d.run("", "add", "db", "-y", "-e", "PGPASSWORD=hunter2", "-e", "GH=ghp_A1b2C3d4E5f6G7h8I9j0K1l2", "-e", "REGION=us-east-1", "-e", "MAX_TOKENS=4096",
		"-e", "CREDENTIALS=/etc/token.json", "-e", "AUTH_MODE=basic", "-e", `HEADERS={"Authorization": "Bearer ntn_short"}`, "--",
		"no-such-program", "@modelcontextprotocol/server-postgres@2025.1.14", "postgres://me:pw%40word@db/app", "--api-key", "flagvalue", "--token=inline-value",
		"https://db.example:8443/?page=2&apiKey=queryvalue", "-e", "API_TOKEN=docker-value", "-e", "FROM_SHELL_TOKEN", "--header", "X-Api-Key: headervalue",
		"image@sha256:0123456789abcdef0123456789abcdef", "mcp-server-with-a-long-name2")
	written := d.read(d.Home.Config())
	wantAll(t, written, plain...)
	setup, err := app.ReadSetup(d.Home)
	if err != nil {
		t.Fatal(err)
	}
	expanded, _ := setup.MCP["db"].Expand(setup.Registry.Secrets)
	for _, key := range keys {
		wantAll(t, written, "!"+key)
		wantAll(t, fmt.Sprint(expanded.Command, expanded.Env), key)
	}
	if len(setup.Secrets) != len(keys) {
		t.Errorf("%d secrets for %d keys:\n%s", len(setup.Secrets), len(keys), written)
	}
	d.run("y\n", "remove", "db")
	if left := d.read(d.Home.Config()); left != "# mine\n" {
		t.Errorf("left behind: %q", left)
	}
}

func TestServerThatReachesTheHomeIsWarnedOf(t *testing.T) {
	d := newDesk(t)
	wantAll(t, d.run("", "add", "all", "-y", "--", "no-such-program", filepath.Dir(d.Home.Dir)), "can reach Ancient's home")
}

func TestAProjectsRulesAndTheCommentsAroundAServerAreKept(t *testing.T) {
	d := newDesk(t)
	d.write("project/.mcp.json", strings.ReplaceAll(`{"mcpServers": {
  "off": {"url": "SERVER"}, // ask Sam first
  // "retired": {"url": "SERVER"},
  "notes": {"url": "SERVER", "headers": {"Authorization": "Bearer THEKEY"}}}}`, "\n", "\r\n"))
	d.write("project/.claude/settings.json", `{"permissions": {"deny": ["mcp__notes__look"]}}`)
	d.write("project/.claude/settings.local.json", `{"disabledMcpjsonServers": ["off"]}`)
	before := d.read("project/.mcp.json")
	wantAll(t, d.run("", "connect", "claude-code", "--yes", "--automatic-reads"), "off stays", "switched off")
	wantAll(t, d.read(d.Home.Config()), "except = ['look']", "!automatic_reads", "![mcp.off]")
	wantAll(t, d.read("project/.mcp.json"), "// ask Sam first\r\n", `// "retired"`, `!"notes"`)
	if d.run("", "connect", "claude-code", "--undo", "--yes"); d.read("project/.mcp.json") != before {
		t.Error(d.read("project/.mcp.json"))
	}
}

func TestNumbersAndNullAreReadAsAgentsReadThem(t *testing.T) {
	d := newDesk(t)
	d.write(".cursor/mcp.json", `{"mcpServers": null}`)
	d.write("project/.cursor/mcp.json", `{"mcpServers": {"local": {"command": "./absent", "args": ["--port", 8080], "env": {"DEBUG": true}}}}`)
	d.run("", "connect", "cursor", "--yes")
	wantAll(t, d.read(d.Home.Config()), "'--port', '8080'", "DEBUG = 'true'")
	wantAll(t, d.read(".cursor/mcp.json"), `"ancient"`)
}

func TestAddingAServerDoesNotConfirmAFileThatWasCutShort(t *testing.T) {
	d := newDesk(t)
	d.Configure("[capability.files_read]\nauthority_mode = \"require_lich\"\n")
	const cut = "# mine\n"
	if err := os.WriteFile(d.Home.Config(), []byte(cut), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := d.try("", "add", "notes", "-y", serve(t, func(*http.Request) bool { return true }))
	wantAll(t, fmt.Sprint(err), "leaves out capability.files_read.authority_mode")
	if text := d.read(d.Home.Config()); text != cut {
		t.Errorf("ancient.toml became %q", text)
	}
}
