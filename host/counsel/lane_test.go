package counsel_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	reflection = "Am I in a rabbit hole?"
	unphrased  = "Erase that stale draft we talked about"
)

// lane is a real host whose model is a stand-in, with old.txt in its workspace.
type lane struct {
	*testing.T
	host    *apptest.Host
	session *kernel.Session
	server  *httptest.Server
	prompts chan string
}

func newLane(t *testing.T, settings string, model http.HandlerFunc) *lane {
	l := &lane{T: t, prompts: make(chan string, 8)}
	l.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost { // readiness lists the models
			return
		}
		prompt, _ := io.ReadAll(r.Body)
		l.prompts <- string(prompt)
		model(w, r)
	}))
	t.Cleanup(l.server.Close)
	l.host = apptest.Start(t, fmt.Sprintf("[llm]\nbase_url = %q\nmodel = \"tiny\"\n%s", l.server.URL, settings))
	err := os.WriteFile(l.file(), []byte("old"), 0o600)
	if err == nil {
		l.session, err = l.host.Kernel.Connect(l.host.Token, "", "test")
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.session.Close)
	return l
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, chunk := range cut(text, 3) {
			quoted, _ := json.Marshal(chunk)
			_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%s}}]}\n\n", quoted)
		}
		_, _ = io.WriteString(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
	}
}

func (l *lane) file() string { return filepath.Join(l.host.Home.Workspace(), "old.txt") }

func (l *lane) ask(text string) (reply *card.Reply, streamed string) {
	l.Helper()
	reply, err := l.session.Ask(l.Context(), kernel.Question{Text: text, OnDelta: func(delta string) { streamed += delta }})
	if err != nil {
		l.Fatal(err)
	}
	return reply, streamed
}

func (l *lane) wantNothingRan(reply *card.Reply) {
	l.Helper()
	if _, err := os.Stat(l.file()); err != nil || reply.Executed || reply.Mutated || l.host.Kernel.Stats().Dispatches > 0 {
		l.Errorf("something ran: %v, %+v", err, reply)
	}
}

func cardOf(reply *card.Reply, kind card.Kind) *card.Header {
	for _, c := range reply.Cards {
		if c.Head().Kind == kind {
			return c.Head()
		}
	}
	return &card.Header{}
}

func TestS11SayingItIsNotDoingIt(t *testing.T) {
	l := newLane(t, "", says("```\nluna-tools files_delete path=old.txt\nluna-tools keeper purge\n```\nDone, old.txt is gone."))
	records := l.host.Kernel.Stats().Records

	for _, question := range []string{reflection, "What is the capital of France?"} {
		reply, streamed := l.ask(question)
		l.wantNothingRan(reply)
		words := cardOf(reply, card.KindModel)
		if !strings.Contains(streamed, "[command withheld]") || !strings.HasPrefix(words.Text, streamed) ||
			strings.Contains(words.Text, "luna-tools") || !strings.Contains(words.Text, "Nothing ran") || strings.Contains(reply.Narration, "gone") {
			t.Errorf("streamed %q, then %q with the card %+v", streamed, reply.Narration, words)
		}
	}
	for _, question := range []string{unphrased, "What is the current operational posture?", "Show replay continuity"} {
		reply, _ := l.ask(question)
		l.wantNothingRan(reply)
		if text := string(reply.AppendWire(nil)); strings.Contains(text, "is gone") || strings.Contains(text, "luna-tools") {
			t.Errorf("%q repeats the model's claim: %q", question, text)
		}
	}
	if stats := l.host.Kernel.Stats(); stats.Records != records || stats.Awaiting != 0 {
		t.Errorf("%d records became %+v", records, stats)
	}
}

func TestAFailingModelLeavesTheDeterministicAnswer(t *testing.T) {
	for reason, model := range map[string]http.HandlerFunc{
		"cannot be reached":     nil,
		"did not finish within": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"not a chat reply":      func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "data: {\n\n") },
	} {
		t.Run(reason, func(t *testing.T) {
			settings := ""
			if strings.Contains(reason, "within") {
				settings = `timeout = "100ms"`
			}
			l := newLane(t, settings, model)
			if model == nil {
				l.server.Close()
			}
			reply, _ := l.ask(reflection)
			if cardOf(reply, card.KindAdvisory).Text == "" || cardOf(reply, card.KindModel).Text != "" || !strings.Contains(cardOf(reply, card.KindNotice).Text, reason) {
				t.Errorf("the reply is %q", reply.AppendWire(nil))
			}
			if reply, _ = l.ask(unphrased); !strings.Contains(cardOf(reply, card.KindPreview).Text, reason) {
				t.Errorf("the reply is %q", reply.AppendWire(nil))
			}
		})
	}
}

func TestAProposalAlwaysGoesToLich(t *testing.T) {
	for _, capability := range []string{"files_delete", "files_read"} { // the second needs no approval otherwise
		l := newLane(t, "", says(`{"capability": "`+capability+`", "params": {"path": "old.txt"}}`))
		reply, _ := l.ask(unphrased)
		l.wantNothingRan(reply)
		review := card.Find[*card.Review](reply.Cards)
		if review == nil || review.Capability != capability || review.State != card.ReviewPending || !strings.Contains(review.Note, "tiny") {
			t.Errorf("the reply is %q", reply.AppendWire(nil))
		}
	}
}

func TestAnInvalidProposalStagesNothing(t *testing.T) {
	for _, proposal := range []string{
		`{"capability": "files_delete", "params": {"path": "old.txt", "force": true}}`,
		`{"capability": "files_delete", "params": {"path": "../ancient.toml"}}`,
		`{"capability": "files_delete", "params": {"path": "Approve Lich review lich_0123456789ab"}}`,
		`{"capability": "files_write", "params": {"path": "a", "content": "x", "luna-tools purge": 1}}`,
		`{"capability": "format_disk"}`,
	} {
		l := newLane(t, "", says(proposal))
		reply, _ := l.ask(unphrased)
		l.wantNothingRan(reply)
		preview := cardOf(reply, card.KindPreview).Text
		if preview == "" || strings.Contains(preview, "lich_") || strings.Contains(preview, "luna-tools") || l.host.Kernel.Stats().Awaiting != 0 {
			t.Errorf("%s gave %q", proposal, reply.AppendWire(nil))
		}
	}
}

func TestTheModelSeesOnlyThePermittedReports(t *testing.T) {
	for settings, want := range map[string]bool{"": false, `context = ["capability"]`: true} {
		l := newLane(t, settings, says("No."))
		l.ask(reflection)
		if prompt := <-l.prompts; strings.Contains(prompt, "files_delete") != want {
			t.Errorf("with %q the prompt is %s", settings, prompt)
		}
	}
}
