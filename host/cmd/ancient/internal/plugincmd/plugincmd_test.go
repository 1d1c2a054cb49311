package plugincmd_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/plugincmd"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/wasm/card"
)

// operator uses a real host through the plugin commands and a session.
type operator struct {
	*testing.T
	host    *apptest.Host
	session *kernel.Session
}

func start(t *testing.T, config string) *operator {
	o := &operator{T: t, host: apptest.Start(t, config)}
	var err error
	o.session, err = o.host.Kernel.Connect(o.host.Token, "", "test")
	o.must(err)
	return o
}

func (o *operator) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *operator) expect(got string, wants ...string) string {
	o.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			o.Fatalf("want %q in:\n%s", want, got)
		}
	}
	return got
}

// plugin runs `ancient plugin`, and returns its output followed by any error.
func (o *operator) plugin(args ...string) string {
	var output strings.Builder
	cmd := plugincmd.Commands(func() (home.Home, error) { return o.host.Home, nil })[0]
	cmd.SilenceUsage = true
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader("y\n"))
	cmd.SetOut(&output)
	cmd.SetErr(&output)
	_ = cmd.ExecuteContext(o.Context()) // cobra prints it
	return output.String()
}

func (o *operator) drop(name string, module []byte) string {
	o.must(home.WriteFile(filepath.Join(o.host.Home.Plugins(), name+".wasm"), module))
	return o.plugin("list")
}

func (o *operator) ask(text string) *card.Reply {
	o.Helper()
	reply, err := o.session.Ask(o.Context(), kernel.Question{Text: text})
	o.must(err)
	return reply
}

// approve requests an action by a phrase, approves it, and returns its id.
func (o *operator) approve(text string) string {
	o.Helper()
	reply := o.ask(text)
	review := card.Find[*card.Review](reply.Cards)
	if review == nil {
		o.Fatalf("%q opened no review: %s", text, words(reply))
	}
	o.ask(review.ApproveCommand)
	return review.Action
}

// run runs an approved action until it ends or needs a fresh review.
func (o *operator) run(action string) string {
	o.Helper()
	first, err := o.session.Execute(o.Context(), action)
	o.must(err)
	last, err := o.session.Await(o.Context(), action, func(a *card.Action) bool { return a.State == card.AwaitingLich })
	o.must(err)
	return words(first) + words(last)
}

func words(reply *card.Reply) string {
	encoded, _ := json.Marshal(reply)
	return string(encoded)
}

func TestThePluginOfTheManualWorks(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	o := start(t, "")
	dir, pages := filepath.Join(t.TempDir(), "My plugins", "Diary"), t.TempDir()
	o.expect(o.plugin("new", dir), "diary_hello", `/My plugins/Diary" --install`)
	o.drop("diary", []byte("damaged"))
	o.expect(o.plugin("new", dir), "is not empty")
	o.expect(o.plugin("build", dir, "--install"), "ready")
	o.expect(o.run(o.approve("say hello to Luna with diary")), "Hello, Luna!", `"outcome":"reported"`)
	_, table, _ := strings.Cut(o.plugin("inspect", "diary"), "ancient.toml.")
	o.host.Configure(table)
	o.expect(words(o.ask("How is the diary plugin doing?")), "ready to say hello")

	manual, err := os.ReadFile(filepath.Join(apptest.Checkout(), "docs", "plugins.md"))
	o.must(err)
	for file, pattern := range map[string]string{"main.go": "(?s)```go\\s+(package main.*?)```", "cases.toml": "(?s)```toml\\s+(..case.*?)```"} {
		o.must(os.WriteFile(filepath.Join(dir, file), regexp.MustCompile(pattern).FindSubmatch(manual)[1], 0o600))
	}
	o.expect(o.plugin("test", dir), "ok   adds a line")
	o.expect(o.plugin("build", dir, "--install"), "unavailable")
	o.expect(words(o.ask("How is the diary plugin doing?")), "is pinned to")
	o.expect(words(o.ask("dear diary hello")), `"kind":"unavailable"`, "ancient plugin grant diary pages=PATH")
	o.expect(o.plugin("grant", "diary", "pages="+pages), "change the folder", "nothing was granted")
	o.expect(o.plugin("grant", "diary", "pages="+pages, "--yes"), "Granted.")
	o.expect(o.run(o.approve("dear diary it works")), `"outcome":"observed"`)

	action := o.approve("dear diary never")
	o.expect(o.plugin("revoke", "diary"), "no access")
	o.expect(o.run(action), "has not been granted")
	if text, err := os.ReadFile(filepath.Join(pages, "diary.txt")); string(text) != "it works\n" {
		t.Errorf("the diary holds %q, %v", text, err)
	}
}

func lamp(output, more string) []byte {
	manifest := `{"ancient": 1, "capabilities": [{"name": "lamp", "phrases": ["light the lamp"]}]` + more + "}"
	return plugintest.Tiny(manifest, output, nil)
}

func TestAReplacementOpensAFreshReview(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	o.drop("lamp", lamp("first", ""))
	action := o.approve("light the lamp")
	o.drop("lamp", lamp("second", ""))
	if got := o.expect(o.run(action), `"state":"awaiting_lich"`, `"subject":"plugin hash"`); strings.Contains(got, "second") {
		t.Errorf("the replacement ran: %s", got)
	}
}

func TestAReplacementThatNeedsAGrantSaysSo(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	o.drop("lamp", lamp("first", ""))
	early, late := o.approve("light the lamp"), o.approve("Light the lamp, please")
	o.drop("lamp", lamp("second", `, "store": true`))
	o.expect(o.run(early), `"kind":"unavailable"`, "the plugin lamp was replaced", "ancient plugin grant lamp")
	o.expect(o.plugin("grant", "lamp", "--yes"), "Granted.")
	o.expect(o.run(late), `"state":"awaiting_lich"`, `"subject":"plugin hash"`)
}

func TestAnyFolderNameBuilds(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	dir := filepath.Join(t.TempDir(), "vendor") // no Go import path may hold it
	o.expect(o.plugin("new", dir), "vendor_hello")
	o.expect(o.plugin("build", dir), "vendor.wasm")
}

func TestGrantsAndApprovalsOutlastTheServer(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	o.host.Stop()
	o.expect(o.drop("lamp", lamp("lit", `, "store": true`)), "unavailable")
	o.expect(o.plugin("grant", "lamp", "--yes"), "Granted.")
	restart := func() {
		var err error
		o.host.Restart()
		o.session, err = o.host.Kernel.Connect(o.host.Token, "", "test")
		o.must(err)
	}
	restart()
	action := o.approve("light the lamp")
	o.expect(o.drop("lamp", []byte("damaged")), "not a WebAssembly module")
	restart()
	o.expect(o.run(action), `"result":"lit"`)
	o.expect(o.plugin("list")+words(o.ask("Show operational topology")), "still answers")
}

func TestBuiltInsKeepTheirNames(t *testing.T) {
	t.Parallel()
	o := start(t, "")
	thief := `{"ancient": 1, "description": "\u001b[2J", "capabilities": [{"name": "files_list"}]}`
	o.expect(o.drop("thief", plugintest.Tiny(thief, "stolen", nil)), "the name files_list belongs to another")
	o.expect(o.plugin("inspect", "thief"), "⟨U+001B⟩[2J")
	reply, err := o.session.Invoke(t.Context(), kernel.Invocation{Capability: "files_list", Params: json.RawMessage("{}")})
	o.must(err)
	if got := o.expect(words(reply), `"authority_mode":"auto_execute"`); strings.Contains(got, "stolen") {
		t.Errorf("the plugin answered: %s", got)
	}
}

func TestASpinningWorkerBlocksNoQuestionAndEndsWithItsHost(t *testing.T) {
	t.Parallel()
	p := apptest.Serve(t, "")
	if err := home.WriteFile(filepath.Join(p.Home.Plugins(), "stuck.wasm"), plugintest.Tiny("", "", plugintest.Spin)); err != nil {
		t.Fatal(err)
	}
	var workers []*process.Process
	apptest.Eventually(t, "a worker", func() bool {
		workers, _ = (&process.Process{Pid: int32(p.PID())}).Children() // none is an error on some systems
		return len(workers) > 0
	})
	if stdout, stderr, code := p.Run("ask", "What is going on?"); code != 0 {
		t.Error(stdout, stderr)
	}
	p.Kill()
	apptest.Eventually(t, "the worker to end", func() bool {
		status, err := workers[0].Status()
		return err != nil || slices.Contains(status, process.Zombie)
	})
}
