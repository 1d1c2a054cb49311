//go:build interop

package interop

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// npmPrograms is where npm puts the programs of package.json.
func npmPrograms(t *testing.T) string {
	dir := filepath.Join(apptest.Checkout(), "build", "interop", "node_modules", ".bin")
	if _, err := os.Stat(dir); err != nil {
		t.Fatal("run `sh build/tools.sh build/interop` first: ", err)
	}
	return dir
}

// newcomer is a user with an empty home folder, a project and a fresh Ancient.
type newcomer struct {
	t              *testing.T
	project, share string
	env            []string
	host           *apptest.Process
}

func newNewcomer(t *testing.T) *newcomer {
	user, _ := filepath.EvalSymlinks(t.TempDir())
	// Whatever an agent tries to reach beyond loopback ends here.
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	n := &newcomer{t: t, project: filepath.Join(user, "project"), share: filepath.Join(user, "share"), env: []string{
		"HOME=" + user, "PATH=" + npmPrograms(t) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1",
		"DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"ANTHROPIC_API_KEY=dummy", "SCRIPTED_KEY=dummy",
	}}
	for _, dir := range []string{n.project, n.share, filepath.Join(user, ".codex")} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	n.host = apptest.Serve(t, "")
	n.env = append(n.env, "ANCIENT_HOME="+n.host.Home.Dir)
	return n
}

// start begins a program in the project, and returns a function that waits for its output.
func (n *newcomer) start(typed string, argv ...string) (wait func() string) {
	if argv[0] == "ancient" {
		argv[0] = apptest.Binary(n.t)
	} else {
		argv[0] = filepath.Join(npmPrograms(n.t), argv[0])
	}
	ctx, cancel := context.WithTimeout(n.t.Context(), 5*time.Minute)
	var output strings.Builder
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env, command.WaitDelay = n.project, n.env, time.Second
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(typed), &output, &output
	if err := command.Start(); err != nil {
		cancel()
		n.t.Fatal(err)
	}
	ended := make(chan struct{})
	var err error
	go func() {
		defer close(ended)
		err = command.Wait()
	}()
	n.t.Cleanup(func() {
		cancel()
		if <-ended; n.t.Failed() {
			n.t.Logf("%v: %v\n%s", argv, err, &output)
		}
	})
	return func() string {
		if <-ended; err != nil {
			n.t.FailNow()
		}
		return output.String()
	}
}

func (n *newcomer) run(typed string, argv ...string) string { return n.start(typed, argv...)() }

var reviewID = regexp.MustCompile(`lich_[0-9a-f]+`)

// decide waits for a review, answers it with the command that format gives, and returns it.
func (n *newcomer) decide(format string) (review string) {
	apptest.Eventually(n.t, "a review", func() bool {
		time.Sleep(300 * time.Millisecond)
		review, _, _ = n.host.Run("ask", "What are my pending approvals?")
		return reviewID.MatchString(review)
	})
	n.host.Run("ask", fmt.Sprintf(format, reviewID.FindString(review)))
	return review
}

// realAgent says how to drive one agent.
type realAgent struct {
	program string
	argv    func(n *newcomer, model string) []string
}

var realAgents = map[string]realAgent{
	"claude-code": {program: "claude", argv: func(n *newcomer, model string) []string {
		n.env = append(n.env, "ANTHROPIC_BASE_URL="+model)
		return []string{"claude", "-p", "Do the job."}
	}},
	"codex": {program: "codex", argv: func(_ *newcomer, model string) []string {
		return []string{"codex", "exec", "--skip-git-repo-check", "-m", "scripted", "-c", "model_provider='scripted'",
			"-c", fmt.Sprintf("model_providers.scripted={name='scripted',base_url='%s/v1',env_key='SCRIPTED_KEY',wire_api='responses'}", model),
			"-c", "check_for_update_on_startup=false", "-c", "analytics.enabled=false", "-c", "feedback.enabled=false", "Do the job."}
	}},
}

// The agent is given two servers by its own command, and then takes three of
// Ancient's to an approved call: serve, connect and the approval.
func TestRealAgentsWorkThroughAncient(t *testing.T) {
	for name, agent := range realAgents {
		t.Run(name, func(t *testing.T) {
			n := newNewcomer(t)
			const key = "sk-interop-5b1e7c90aa34"
			n.run("", agent.program, "mcp", "add", "share", "--", filepath.Join(npmPrograms(t), "mcp-server-filesystem"), n.share)
			n.run("", agent.program, "mcp", "add", "all", "--env", "SERVICE_KEY="+key, "--", filepath.Join(npmPrograms(t), "mcp-server-everything"))
			n.run("y\ny\n", "ancient", "connect", name)

			note := filepath.Join(n.share, "note.txt")
			model := newScriptedModel(t, []toolCall{
				{"all_get-env", `{}`},
				{"share_write_file", fmt.Sprintf(`{"path":%q,"content":"first\n"}`, note)},
				{"share_write_file", fmt.Sprintf(`{"path":%q,"content":"unwanted\n"}`, note)},
				{"ancient_open_draft", `{"objective":"Tidy the notes"}`},
				{"files_write", `{"path":"a.txt","content":"drafted words"}`},
				{"files_read", `{"path":"a.txt"}`},
				{"share_move_file", fmt.Sprintf(`{"source":%q,"destination":%q}`, note, note+".old")},
				{"ancient_submit_draft", `{}`},
				{"all_get-tiny-image", `{}`},
			})
			t.Cleanup(func() { t.Logf("the model was told: %.300q", model.results) })
			wait := n.start("", agent.argv(n, model.URL)...)
			n.decide("Approve Lich review %s")
			n.decide("Decline Lich review %s because the first was better")
			if draft := n.decide("Approve Lich review %s"); !strings.Contains(draft, "Tidy the notes") || !strings.Contains(draft, "move_file") {
				t.Errorf("the draft's review:\n%s", draft)
			}
			output := wait()

			want := []string{"[secret all-service-key]", "Successfully wrote", "the first was better", "ancient_submit_draft",
				"Status: drafted", "drafted words", "Status: drafted", "Successfully moved", "image/png"}
			if len(model.results) != len(want) {
				t.Fatalf("results: %q\n%s", model.results, output)
			}
			for i, result := range model.results {
				if !strings.Contains(result, want[i]) {
					t.Errorf("%s: want %q in %s", model.script[i].tool, want[i], result)
				}
			}
			if moved, _ := os.ReadFile(note + ".old"); string(moved) != "first\n" {
				t.Errorf("the note holds %q", moved)
			}
			if !strings.Contains(model.last, "Each request interrupts a person") || strings.Contains(model.last, key) || strings.Contains(model.last, "mcp__share") {
				t.Error("the model lacks Ancient's instructions, or has the key or a server of its own")
			}

			n.run("y\n", "ancient", "connect", name, "--undo")
			if listed := n.run("", agent.program, "mcp", "list"); !strings.Contains(listed, "mcp-server-filesystem") || strings.Contains(listed, "ancient") {
				t.Errorf("after the undo:\n%s", listed)
			}
		})
	}
}
