package upkeep_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/card"
)

var update = flag.Bool("update", false, "write the fixture of the current format, which must not have been released")

// expected is what a fixture's home held. Its keys and tokens were made for it alone.
type expected struct {
	At      time.Time
	Service string // the address in its ancient.toml
	// Actions are by what became of them.
	Actions       map[string]fixed
	Live, Revoked string
	Pruned        int64
}

type fixed struct {
	ID      string
	State   card.State
	Binding string `json:",omitempty"`
}

func fixtureConfig(service string, revision int) string {
	var config strings.Builder
	for _, name := range []string{"fails", "hangs", "drifts", "goes"} {
		method := "POST"
		if name == "drifts" && revision > 0 {
			method = "PUT"
		} else if name == "goes" && revision > 0 {
			continue
		}
		fmt.Fprintf(&config, "[capability.%s]\nadapter = \"http\"\nmethod = %q\nurl = \"%s/%[1]s\"\nauthority_mode = \"require_lich\"\n\n", name, method, service)
	}
	return config.String()
}

func TestMakeFixture(t *testing.T) {
	if !*update {
		t.Skip("run with -update")
	}
	hanging, release := make(chan struct{}), make(chan struct{})
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hangs" {
			close(hanging)
			<-release
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer service.Close()
	defer close(release)
	h := apptest.Start(t, fixtureConfig(service.URL, 0))
	want := expected{Service: service.URL, Actions: map[string]fixed{}, Live: h.NewToken("agent", card.Agent), Revoked: h.NewToken("gone", card.Agent)}
	_, err := h.Admin.RevokeToken("gone")
	must(t, err)
	grantLamp(t, h)

	me, reviews := h.Operator(), map[string]*card.Review{}
	request := func(name, capability string) *card.Review {
		reviews[name] = me.Submit(kernel.Invocation{Capability: capability, Params: json.RawMessage("{}"), Key: name}).Review
		return reviews[name]
	}
	me.ApproveAndRun(request("pruned", "lamp"))
	pruned, err := h.Admin.Prune(h.Now(), false)
	must(t, err)
	request("expired", "lamp")
	h.Advance(25 * time.Hour)
	reviews["completed"] = me.Ask("Light the lamp").Review
	me.ApproveAndRun(reviews["completed"])
	me.ApproveAndRun(request("failed", "fails"))
	me.Decide(request("declined", "lamp").DeclineBinding)
	me.Decide(request("approved", "lamp").ApproveBinding)
	request("awaiting", "lamp")
	request("drifted", "drifts")
	request("unavailable", "goes")
	h.Configure(fixtureConfig(service.URL, 1))
	me.ApproveAndRun(reviews["drifted"])
	me.ApproveAndRun(reviews["unavailable"])
	me.Decide(request("executing", "hangs").ApproveBinding)
	me.Execute(reviews["executing"].Action)
	<-hanging
	for name, review := range reviews {
		want.Actions[name] = fixed{review.Action, me.Status(review.Action).Action.State, review.ApproveBinding}
	}
	want.At, want.Pruned = h.Now().UTC(), pruned.Records
	writeFixture(t, h, want)
}

func grantLamp(t *testing.T, h *apptest.Host) {
	module := plugintest.Tiny(`{"ancient": 1, "store": true, "capabilities": [{"name": "lamp", "phrases": ["light the lamp"]}]}`, "lit", nil)
	must(t, os.WriteFile(filepath.Join(h.Home.Plugins(), "lamp.wasm"), module, 0o600))
	request := plugin.GrantRequest{Plugin: "lamp"}
	offer, err := app.GrantPlugin.Call(t.Context(), h.Home, request)
	must(t, err)
	request.Confirmed = &offer
	_, err = app.GrantPlugin.Call(t.Context(), h.Home, request)
	must(t, err)
}

func writeFixture(t *testing.T, h *apptest.Host, want expected) {
	dir := filepath.Join("testdata", fmt.Sprint("format-", store.Version))
	must(t, os.RemoveAll(dir))
	must(t, os.MkdirAll(dir, 0o755))
	_, err := evidence.Export(t.Context(), h.Home, evidence.Scope{Action: want.Actions["drifted"].ID}, filepath.Join(dir, "export.zip"), h.Now())
	must(t, err)
	must(t, os.RemoveAll(h.Home.Modules()))
	_, err = evidence.Backup(t.Context(), h.Home, filepath.Join(dir, "home.zip"))
	must(t, err)
	for _, file := range openZip(t, filepath.Join(dir, "home.zip")).File {
		content, err := file.Open()
		must(t, err)
		if data, _ := io.ReadAll(content); bytes.Contains(data, []byte(filepath.Dir(h.Home.Dir))) {
			t.Errorf("%s holds a path of this machine", file.Name)
		}
	}
	encoded, err := json.MarshalIndent(want, "", "  ")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "expected.json"), append(encoded, '\n'), 0o644))
}
