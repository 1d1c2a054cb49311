package upkeep_test

import (
	"archive/zip"
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/boot"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

func openZip(t *testing.T, path string) *zip.Reader {
	archive, err := zip.OpenReader(path)
	must(t, err)
	t.Cleanup(func() { must(t, archive.Close()) })
	return &archive.Reader
}

func unpack(t *testing.T, format int) (h home.Home, dir string) {
	h, dir = home.Home{Dir: t.TempDir()}, filepath.Join("testdata", fmt.Sprint("format-", format))
	must(t, os.CopyFS(h.Dir, openZip(t, filepath.Join(dir, "home.zip"))))
	return h, dir
}

func TestEveryReleasedHomeOpensWhole(t *testing.T) {
	for format := 1; format <= store.Version; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) { opensWhole(t, format) })
	}
}

func opensWhole(t *testing.T, format int) {
	h, dir := unpack(t, format)
	var want expected
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(data, &want))
	host := serveFixture(t, h, want)
	k := host.Kernel
	token, err := os.ReadFile(h.OperatorToken())
	must(t, err)
	me := apptest.Connect(t, k, string(token), "")
	apptest.Connect(t, k, want.Live, "")
	if _, err := k.Connect(want.Revoked, "", "test"); err == nil {
		t.Error("the revoked token is live")
	}

	states := map[card.State]bool{}
	for name, a := range want.Actions {
		if states[a.State] = true; a.State == card.Executing {
			if got := me.Settled(a.ID).Action; got.Outcome != card.OutcomeUnknown {
				t.Errorf("the interrupted action is %+v", got)
			}
		} else if got := me.Status(a.ID).Action; got == nil || got.State != a.State || got.Warning != "" {
			t.Errorf("the %s action is %+v", name, got)
		}
		if accepted := me.Decide(a.Binding).Refusal == nil; accepted != (name == "awaiting") {
			t.Errorf("the binding of the %s action was accepted: %v", name, accepted)
		}
	}
	if len(states) != 8 || len(me.Status(want.Actions["drifted"].ID).Review.Changes) == 0 {
		t.Errorf("the fixture has only the states %v, or no drift", states)
	}
	wantHistory(t, host.History(), want)
	approved := want.Actions["approved"].ID
	if again := me.Submit(kernel.Invocation{Capability: "lamp", Params: json.RawMessage("{}"), Key: "approved"}); again.Action.ID != approved {
		t.Error("the key was forgotten")
	}
	if me.Execute(approved); me.Settled(approved).Action.Result != "lit" {
		t.Errorf("the approved action did not run under its grant: %s", me.Status(approved).Text())
	}
	if report, err := evidence.Verify(t.Context(), h, ""); err != nil || !report.Intact || report.Pruned != want.Pruned {
		t.Errorf("the log is %+v (%v)", report, err)
	}

	key, err := zeus.ReadVerifier(h.PublicKey())
	must(t, err)
	_, err = evidence.OpenBundle(openZip(t, filepath.Join(dir, "export.zip")), key)
	must(t, err)
	restored, err := app.RestoreBackup.Call(t.Context(), home.Home{Dir: t.TempDir()}, app.RestoreRequest{File: filepath.Join(dir, "home.zip")})
	must(t, err)
	if len(restored.Voided) != 3 || !slices.Equal(restored.Halted, []string{want.Actions["executing"].ID}) {
		t.Errorf("as a backup, it voided %v and halted %v", restored.Voided, restored.Halted)
	}
}

func wantHistory(t *testing.T, past history.Reader, want expected) {
	for name, filter := range map[string]history.Filter{
		"declined":  {Standing: card.WasDeclined, Decider: "operator"},
		"failed":    {Standing: card.WentWrong, Capabilities: []string{"fails"}},
		"completed": {Standing: card.Succeeded, Words: history.Terms("lamp"), Since: want.At.Add(-time.Hour).UnixMicro()},
	} {
		filter.Owner = "operator"
		page, err := past.Find(filter, "", 5)
		if must(t, err); page.Total != 1 || page.PrunedUntil == 0 {
			t.Fatalf("a search for the %s action found %+v", name, page)
		}
		if row := page.Rows[0]; row.ID != want.Actions[name].ID || row.Device != "operator" || row.Decided < row.Created {
			t.Errorf("the row of the %s action is %+v", name, row)
		}
	}
}

// serveFixture runs a fixture's home at the time when it was made.
func serveFixture(t *testing.T, h home.Home, want expected) *boot.Host {
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			t.Errorf("%s was dispatched again", r.URL)
		}
	}))
	t.Cleanup(service.Close)
	config, err := os.ReadFile(h.Config())
	must(t, err)
	must(t, os.WriteFile(h.Config(), bytes.ReplaceAll(config, []byte(want.Service), []byte(service.URL)), 0o600))
	module, err := os.ReadFile(filepath.Join(h.Plugins(), "lamp.wasm"))
	must(t, err)
	must(t, h.Prepare())
	_, err = h.KeepModule(module)
	must(t, err)
	since := time.Since(want.At)
	server, err := app.Serve(app.Options{
		Home: h, Listen: "127.0.0.1:0", Cache: apptest.Cache(t), Now: func() time.Time { return time.Now().Add(-since) },
	})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server.App().Host
}

func contents(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // a folder has none
		all[name] = action.Hash(data)
		return err
	}))
	return all
}

func TestANewerHomeIsRefusedUntouched(t *testing.T) {
	h, dir := unpack(t, store.Version)
	db, err := sql.Open("sqlite", h.Database()+"?_pragma=journal_mode(WAL)")
	must(t, err)
	_, err = db.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (?, 1)", store.Version+1)
	must(t, err)
	must(t, db.Close())
	must(t, os.Remove(h.Config()))
	p := apptest.NewProcess(t, h)
	before := contents(t, h.Dir)
	for _, args := range [][]string{
		{"serve", "--listen", "127.0.0.1:0"}, {"token", "list"}, {"doctor"}, {"evidence", "verify"}, {"evidence", "show"},
		{"evidence", "accept"}, {"evidence", "prune", "--before", "now"},
		{"backup", filepath.Join(t.TempDir(), "backup.zip")}, {"restore", filepath.Join(dir, "home.zip")},
	} {
		if stdout, stderr, status := p.Run(args...); status == 0 || !strings.Contains(stdout+stderr, "newer Ancient") {
			t.Errorf("%v exited with %d: %s%s", args, status, stdout, stderr)
		}
		if after := contents(t, h.Dir); !maps.Equal(before, after) {
			t.Fatalf("%v changed the home from\n%v to\n%v", args, before, after)
		}
	}
}
