package kernel_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func (r *rig) declareSecret(value string) {
	r.t.Helper()
	must(r.t, os.WriteFile(filepath.Join(r.Home.Dir, "key"), []byte(value), 0o600))
	r.Configure("[secrets]\nkey = { file = \"key\" }")
}

func TestAskingToWriteAFileDoesNotReadIt(t *testing.T) {
	r := gated(t)
	r.write("diary.txt", "dear diary\n")
	bot := r.Connect(r.NewToken("bot", card.Agent), "")
	requested := bot.Invoke("files_write", `{"path":"diary.txt","content":""}`)
	seen := bot.Ask("What are my pending approvals?").AppendWire(requested.AppendWire(nil))
	feed, _ := bot.Session.Subscribe(0, func() {})
	for _, event := range feed.Next(nil) {
		seen = event.Card.AppendWire(seen)
	}
	if strings.Contains(string(seen), "dear diary") {
		t.Fatal("the agent saw the file")
	}
	wantText(t, r.Status(requested.Action.ID), "-dear diary")
}

func TestADiffDoesNotBreakUpASecretOfSeveralLines(t *testing.T) {
	r := gated(t)
	const key = "-----BEGIN KEY-----\nfirstlineofthekey\nsecondlineofthekey\n-----END KEY-----\n"
	r.declareSecret(key)
	r.write("id.pem", key)
	if text := r.Invoke("files_write", `{"path":"id.pem","content":"x"}`).Text(); strings.Contains(text, "lineofthekey") {
		t.Fatal(text)
	}
}

func TestWritingBackWhatWasReadCannotDestroyASecret(t *testing.T) {
	r := gated(t)
	r.declareSecret("s3cr3t-value")
	r.write("app.env", "PW=s3cr3t-value")
	read := r.Settled(r.Invoke("files_read", `{"path":"app.env"}`).Action.ID).Action.Result
	wantUnavailable(t, r.Invoke("files_write", `{"path":"app.env","content":"A=2 `+read+`"}`), card.NeedsParameter)
}

func TestAShortSecretDoesNotDisturbNamesAndDigests(t *testing.T) {
	r := gated(t)
	r.declareSecret("1234")
	r.write("IMG_1234.txt", "v1231") // whose SHA-256 holds 1234
	wantState(t, r.ApproveAndRun(r.Ask("delete IMG_1234.txt").Review), card.Completed)
}

func TestAPlanTooLargeToReviewIsRefused(t *testing.T) {
	r := gated(t)
	content := `{"path":"a.txt","content":"` + strings.Repeat(`\n`, 600_000) + `"}`
	if reply := r.Submit(steps("files_write", content, "files_write", content)); reply.Unavailable == nil || reply.Action != nil {
		t.Fatal("a plan of more than a million lines was staged")
	}
}

func TestWorkflowValuesStayInTheirPlace(t *testing.T) {
	r := gated(t, `
[workflow.note]
params = { name = { type = "string" }, n = { type = "integer", default = 7 } }
steps = [
  { capability = "files_write", params = { path = "note-{name}", content = "{n}" } },
  { capability = "files_write", params = { path = "log", content = "{{name}} is {name}" } },
]`)
	wantUnavailable(t, r.Invoke("note", `{"name":"x/../diary"}`), card.NeedsParameter)
	r.ApproveAndRun(r.Invoke("note", `{"name":"{n}"}`).Review)
	if note, log := r.read("note-{n}"), r.read("log"); note != "7" || log != "{name} is {n}" {
		t.Fatalf("the files hold %q and %q", note, log)
	}
}

func TestAnEmptyLimitIsNotNoLimit(t *testing.T) {
	r := gated(t)
	for _, request := range []access.Request{{Capabilities: []string{}}, {Channels: []string{" "}}} {
		request.Name, request.Role = "bot", card.Agent
		if _, err := r.Admin.IssueToken(request); err == nil {
			t.Errorf("%+v was issued", request)
		}
	}
}

func TestAReusedNameDoesNotReviveItsAgents(t *testing.T) {
	r := gated(t)
	r.NewToken("bob", card.Operator)
	agent, err := r.Admin.IssueToken(access.Request{Name: "bobbot", Role: card.Agent, Owner: "bob"})
	must(t, err)
	_, err = r.Admin.RevokeToken("bob")
	must(t, err)
	r.NewToken("bob", card.Operator)
	_, err = r.Kernel.Connect(agent, "", "test")
	wantError(t, err, kernel.CodeUnauthorized)
}

func TestARouteDoesNotRepeatAPastedSecret(t *testing.T) {
	const secret = "s3cr3t-value"
	r := gated(t)
	r.declareSecret(secret)
	client := r.Connect(r.Token, "")
	for _, text := range []string{"write " + secret + " to b.txt", "move " + secret + ".txt", "what did the agent " + secret + " change?"} {
		reported, err := client.Session.Report(t.Context(), kernel.Question{Text: text})
		must(t, err)
		if strings.Contains(string(client.Ask(text).AppendWire(reported.AppendWire(nil))), secret) {
			t.Errorf("a reply to %q holds the secret", text)
		}
	}
}
