package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const guarded = `[capability.say]
adapter = "command"
argv = ["echo", "{word}"]
authority_mode = "auto_execute"
params.word.type = "string"
params.word.enum = ["hello"]
[capability.files_list]
authority_mode = "require_lich"
`

func TestAHalfWrittenFileLoosensNothing(t *testing.T) {
	h := apptest.Start(t, guarded)
	user := h.Operator()
	feed, _ := user.Session.Subscribe(-1, func() {})
	for _, c := range []struct{ upTo, notice string }{
		{"[capability.say]", "is empty"},
		{"params.word.enum", "capability.say.params.word.enum"},
		{"[capability.files_list]", "leaves out capability.files_list.authority_mode, which"},
	} {
		start, _, _ := strings.Cut(guarded, c.upTo)
		must(t, os.WriteFile(h.Home.Config(), []byte(start), 0o600))
		apptest.Eventually(t, "a notice that says "+c.notice, func() bool {
			for _, event := range feed.Next(nil) {
				if strings.Contains(event.Card.Head().Text, c.notice) {
					return true
				}
			}
			return false
		})
		if user.Invoke("files_list", `{}`).Review == nil || user.Invoke("say", `{"word":"other"}`).Unavailable == nil {
			t.Fatalf("a file cut before %s loosened something", c.upTo)
		}
	}
	dropped, err := app.ReloadConfig.Call(t.Context(), h.Home, struct{}{})
	if len(dropped) != 1 || user.Invoke("files_list", `{}`).Review != nil {
		t.Fatalf("the operator's word dropped %v, %v", dropped, err)
	}
}

func TestAnOrdinaryEditNeedsNoConfirmation(t *testing.T) {
	const last = "[capability.date]\nadapter = \"command\"\nargv = [\"date\"]\nauthority_mode = \"require_lich\"\n"
	h := apptest.Start(t, "[limits]\nopen_actions = 50\n"+guarded+last)
	user := h.Operator()
	edited := strings.NewReplacer("params.word.enum", "#", "[capability.files_list]\nauthority_mode", "#").Replace(guarded)
	must(t, os.WriteFile(h.Home.Config(), []byte(edited+last), 0o600))
	apptest.Eventually(t, "the edit", func() bool { return user.Invoke("say", `{"word":"other"}`).Unavailable == nil })
	if user.Invoke("files_list", `{}`).Review != nil {
		t.Fatal("the gate that was taken out is still there")
	}
}

func TestATableThatWasCutOffCannotComeBackInPart(t *testing.T) {
	const first = "[posture]\nmode = \"calm\"\n"
	say, _, _ := strings.Cut(guarded, "[capability.files_list]")
	h := apptest.Start(t, first+say)
	h.Stop()
	must(t, os.WriteFile(h.Home.Config(), []byte(first), 0o600))
	h.Start()
	h.Stop()
	part, _, _ := strings.Cut(say, "params.word.enum")
	must(t, os.WriteFile(h.Home.Config(), []byte(first+part), 0o600))
	if _, err := app.Serve(app.Options{Home: h.Home, Listen: "127.0.0.1:0"}); err == nil || !strings.Contains(err.Error(), "word.enum") {
		t.Fatal(err)
	}
}

func TestAFormat1HomeDoesNotStartWithAnEmptiedFile(t *testing.T) {
	h := apptest.Start(t, guarded)
	must(t, h.Admin.Settings().Put("config", "config", "The configuration was loaded", []byte(`{"sha256":"0123456789abcdef"}`)))
	h.Stop()
	must(t, os.WriteFile(h.Home.Config(), []byte("# Generated.\n"), 0o600))
	if _, err := app.Serve(app.Options{Home: h.Home, Listen: "127.0.0.1:0"}); err == nil || !strings.Contains(err.Error(), "is empty") {
		t.Fatal(err)
	}
}

func TestAFormerSecretStaysRedactedAfterARestart(t *testing.T) {
	t.Setenv("LAMP_KEY", "first/lamp-key")
	h := apptest.Start(t, "[secrets]\nlamp = { env = \"LAMP_KEY\" }")
	must(t, os.WriteFile(filepath.Join(h.Home.Workspace(), "a.txt"), []byte("first/lamp-key?first%2Flamp-key first/lamp-key-2 first/lamp"), 0o600))
	for _, value := range []string{"first/lamp-key-2", ""} { // rotated, then away
		t.Setenv("LAMP_KEY", value)
		h.Restart()
		user := h.Operator()
		if got := user.Settled(user.Invoke("files_read", `{"path":"a.txt"}`).Action.ID).Action.Result; got != "[secret lamp]?[secret lamp] [secret lamp] first/lamp" {
			t.Errorf("with %q: %s", value, got)
		}
	}
	if kept, err := os.ReadFile(h.Home.Fingerprints()); err != nil || strings.Contains(string(kept), "lamp-key") {
		t.Fatal(string(kept), err)
	}
}

func TestAnUnreviewedWordDoesNotReachTheHome(t *testing.T) {
	h := apptest.Start(t, "")
	parent, name := filepath.Split(h.Home.Dir)
	t.Setenv("HOME", parent)
	h.Configure(`[capability.say]
adapter = "command"
argv = ["echo", "{word}"]
authority_mode = "auto_execute"
params.word.type = "string"`)
	for word, allowed := range map[string]bool{
		"caddy": true, "library/nginx": true, name + "/workspace/a": true,
		name: false, name + "/operator.token": false, name + "/plugins/new.wasm": false,
	} {
		if reply := h.Operator().Invoke("say", `{"word":"`+word+`"}`); (reply.Unavailable == nil) != allowed {
			t.Errorf("%s: %s", word, reply.Text())
		}
	}
}

func TestAUsedHomeDoesNotStartWithoutItsGates(t *testing.T) {
	h := apptest.Start(t, guarded)
	h.Stop()
	refused := func(words string) {
		t.Helper()
		if _, err := app.Serve(app.Options{Home: h.Home, Listen: "127.0.0.1:0"}); err == nil || !strings.Contains(err.Error(), words) {
			t.Fatalf("got %v, want %q", err, words)
		}
	}
	must(t, os.Remove(h.Home.Config()))
	_, err := app.ListTokens.Call(t.Context(), h.Home, struct{}{})
	must(t, err)
	refused("restore the file")
	must(t, os.WriteFile(h.Home.Config(), nil, 0o600))
	refused("ancient reload")
	_, err = app.ReloadConfig.Call(t.Context(), h.Home, struct{}{})
	must(t, err)
	h.Start()
}

func TestSecretsAndOwnKeysAreRedactedWithoutTheirDeclaration(t *testing.T) {
	t.Setenv("LAMP_KEY", "lamp-key-value")
	h := apptest.Start(t, "[secrets]\nlamp = { env = \"LAMP_KEY\" }")
	h.Stop()
	must(t, os.WriteFile(h.Home.Config(), nil, 0o600))
	h.Start()
	key, err := os.ReadFile(h.Home.SigningKey())
	must(t, err)
	text := "lamp-key-value " + h.NewToken("bot", card.Agent) + " " + strings.TrimSpace(string(key))
	must(t, os.WriteFile(filepath.Join(h.Home.Workspace(), "a.txt"), []byte(text), 0o600))
	user := h.Operator()
	got := user.Settled(user.Invoke("files_read", `{"path":"a.txt"}`).Action.ID).Action.Result
	if got != "[secret lamp] [secret ancient-token] [secret evidence-key]" {
		t.Fatal(got)
	}
}

func TestRevokingTheOperatorEndsWhatTheyDidThroughAChat(t *testing.T) {
	h := apptest.Start(t, "")
	chat, err := h.Kernel.ConnectAs("operator", "", "discord")
	must(t, err)
	defer chat.Close()
	review := h.Connect(h.NewToken("bot", card.Agent), "").Invoke("files_write", `{"path":"a.txt","content":"a"}`).Review
	_, err = chat.Decide(t.Context(), kernel.Decision{Binding: h.Operator().Status(review.Action).Review.ApproveBinding})
	must(t, err)
	_, err = h.Admin.RevokeToken("operator")
	must(t, err)
	h.Refresh()
	if action := h.Operator().Status(review.Action).Action; chat.Context().Err() == nil || action.State == card.Approved {
		t.Fatalf("the session ended with %v, and the action is %s", chat.Context().Err(), action.State)
	}
}

func TestDevicesCanBeToldApart(t *testing.T) {
	h := apptest.Start(t, "")
	for _, name := range []string{"", "", "My Phone"} {
		pairing, err := app.OfferPair.Call(t.Context(), h.Home, app.PairRequest{Name: name})
		must(t, err)
		token, err := h.Kernel.Pair(pairing.Code, "Linux browser")
		must(t, err)
		if name != "" {
			h.Connect(token, "")
		}
	}
	h.Restart()
	var listed string
	for _, token := range h.Admin.Tokens() {
		listed += fmt.Sprintln(token.Name, !token.LastUsed.IsZero())
	}
	if !regexp.MustCompile(`^(linux-browser-[a-z]{3}\d\d-\d{4}(-2)? false\n){2}my-phone true\n`).MatchString(listed) {
		t.Fatal(listed)
	}
}

func TestAWorkflowsValueStaysInItsFolder(t *testing.T) {
	user := apptest.Start(t, `[workflow.note]
params.name = { type = "string" }
steps = [{ capability = "files_write", params = { path = "{name}.md", content = "Re: {name}" } }]`).Operator()
	for name, allowed := range map[string]bool{"a/todo": true, "a/../todo": false, "workspace:todo": false} {
		if reply := user.Invoke("note", `{"name":"`+name+`"}`); (reply.Review != nil) != allowed {
			t.Errorf("%s: %s", name, reply.Text())
		}
	}
}

func TestARestoreKeepsWhatTheOperatorConfirmedSince(t *testing.T) {
	h := apptest.Start(t, guarded)
	backup := filepath.Join(t.TempDir(), "backup.zip")
	_, err := evidence.Backup(t.Context(), h.Home, backup)
	must(t, err)
	shorter, _, _ := strings.Cut(guarded, "[capability.files_list]")
	must(t, os.WriteFile(h.Home.Config(), []byte(shorter), 0o600))
	_, err = app.ReloadConfig.Call(t.Context(), h.Home, struct{}{})
	must(t, err)
	_, err = app.RestoreBackup.Call(t.Context(), h.Home, app.RestoreRequest{File: backup})
	must(t, err)
	if h.Refresh(); h.Operator().Invoke("files_list", `{}`).Review != nil {
		t.Fatal("the backup's gate is back")
	}
}

func TestADefaultNeedNotBeAPlainWord(t *testing.T) {
	user := apptest.Start(t, `[capability.say]
adapter = "command"
argv = ["printf", "[%s]", "{blank}", "{since}"]
authority_mode = "auto_execute"
params.blank = { type = "string", default = "" }
params.since = { type = "string", default = "1 hour ago" }`).Operator()
	reply := user.Invoke("say", `{}`)
	if reply.Action == nil || user.Settled(reply.Action.ID).Action.Result != "[][1 hour ago]" {
		t.Error(reply.Text())
	}
	if reply := user.Invoke("say", `{"since":"2 hours ago"}`); reply.Unavailable == nil {
		t.Error(reply.Text())
	}
}
