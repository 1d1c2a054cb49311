package evidence_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/plugin/plugintest"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// lamp runs a plugin's capability, asked for in words.
func (w *world) lamp() string {
	module := plugintest.Tiny(`{"ancient": 1, "capabilities": [{"name": "lamp", "phrases": ["light the lamp"]}]}`, "lit", nil)
	must(w.t, os.WriteFile(filepath.Join(w.Home.Plugins(), "lamp.wasm"), module, 0o600))
	apptest.Eventually(w.t, "the plugin", func() bool {
		_, err := w.Admin.Registry().Snapshot().Lookup("lamp")
		return err == nil
	})
	me := w.Operator()
	return me.ApproveAndRun(me.Ask("Light the lamp.").Review).Action.ID
}

func TestAnExportVerifiesAndReplaysWithoutItsHome(t *testing.T) {
	w := newWorld(t)
	id, export := w.lamp(), filepath.Join(t.TempDir(), "export.zip")
	contains(t, w.run(0, "evidence", "show", strings.ToUpper(id)), "Light the lamp.")
	contains(t, w.run(0, "evidence", "export", id, "-o", export), "2 modules")
	contains(t, w.run(1, "evidence", "export", "act_000000"), "no action")
	contains(t, w.run(1, "evidence", "export", "--to", "2001-01-01", "-o", export+"2"), "no record")
	contains(t, w.run(1, "evidence", "export", "--from", "last week"), "give a date")
	contains(t, w.run(0, "evidence", "replay", id), "1 routing and 1 plugin call")
	key, stranger := strings.TrimSpace(string(read(t, w.Home.PublicKey()))), newWorld(t)
	w.Stop()
	must(t, os.RemoveAll(w.Home.Dir))

	contains(t, w.run(0, "evidence", "verify", export, "--key", key), id+"  4 records, complete:")
	contains(t, w.run(0, "evidence", "replay", export, "--key", key), "1 routing and 1 plugin call")
	contains(t, w.run(1, "evidence", "verify", export), "--key")
	contains(t, w.run(1, "evidence", "verify", export, "--key", stranger.Home.PublicKey()), "not signed by this key")
	contains(t, w.run(1, "evidence", "verify"), "holds no evidence")
	if _, err := os.Stat(w.Home.Dir); err == nil {
		t.Error("checking made a home")
	}
}

type files map[string][]byte

func unzip(t testing.TB, path string) files {
	archive, err := zip.OpenReader(path)
	must(t, err)
	all := files{}
	for _, file := range archive.File {
		if !file.Mode().IsDir() {
			all[file.Name], err = fs.ReadFile(archive, file.Name)
			must(t, err)
		}
	}
	must(t, archive.Close())
	return all
}

func (f files) zip(t testing.TB) *zip.Reader {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, data := range f {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = entry.Write(data)
		must(t, err)
	}
	must(t, archive.Close())
	reader, err := zip.NewReader(bytes.NewReader(buffer.Bytes()), int64(buffer.Len()))
	must(t, err)
	return reader
}

func TestEveryChangeToAnExportIsNoticed(t *testing.T) {
	w := newWorld(t)
	from := time.Now()
	w.lamp()
	w.Operator().Decide(w.waiting.ApproveBinding)
	export := filepath.Join(t.TempDir(), "export.zip")
	statement, err := evidence.Export(t.Context(), w.Home, evidence.Scope{From: from}, export, time.Now())
	must(t, err)
	key, err := zeus.ReadVerifier(w.Home.PublicKey())
	must(t, err)
	bundle, err := evidence.OpenBundle(unzip(t, export).zip(t), key)
	must(t, err)
	if a := bundle.Actions; len(a) != 2 || a[0].ID != w.waiting.Action || a[0].Records != 2 || a[0].Ended || !a[1].Ended {
		t.Fatalf("a range must bring the whole of the actions that it touches, and no others: %+v", a)
	}

	lines := func(change func([][]byte) [][]byte) func(files) {
		return func(f files) {
			f["records.jsonl"] = slices.Concat(change(slices.Collect(bytes.Lines(f["records.jsonl"])))...)
		}
	}
	replace := func(name, old, with string) func(files) {
		return func(f files) { f[name] = bytes.Replace(f[name], []byte(old), []byte(with), 1) }
	}
	module := "modules/" + statement.Modules[0] + ".wasm"
	for name, change := range map[string]func(files){
		"first record removed": lines(func(l [][]byte) [][]byte { return l[1:] }),
		"last record removed":  lines(func(l [][]byte) [][]byte { return l[:len(l)-1] }),
		"record repeated":      lines(func(l [][]byte) [][]byte { return append(l, l[len(l)-1]) }),
		"records swapped":      lines(func(l [][]byte) [][]byte { l[0], l[1] = l[1], l[0]; return l }),
		"no records":           lines(func([][]byte) [][]byte { return nil }),
		"kind edited":          replace("records.jsonl", `"decided"`, `"ended"`),
		"payload edited":       replace("records.jsonl", `"payload":"eyJ`, `"payload":"eyK`),
		"payload withheld":     replace("records.jsonl", `"payload":`, `"other":`),
		"statement edited":     replace("statement", `"scope":{`, `"scope":{"action":"act_000000",`),
		"statement replaced":   func(f files) { f["statement"] = f["checkpoint"] },
		"older checkpoint":     func(f files) { f["checkpoint"] = unzip(t, w.earlier)["evidence.checkpoint"] },
		"module edited":        func(f files) { f[module][9] ^= 1 },
		"module removed":       func(f files) { delete(f, module) },
		"file added":           func(f files) { f["README"] = []byte("All was approved.") },
	} {
		changed := unzip(t, export)
		change(changed)
		if _, err := evidence.OpenBundle(changed.zip(t), key); err == nil {
			t.Errorf("%s: not noticed", name)
		}
	}
}

// misrecord stores an action whose routing is another's, after a change.
func (w *world) misrecord(like string, change func(*ledger.Routing)) string {
	log, db := w.Admin.Evidence()
	model, err := ledger.Read(db, like)
	must(w.t, err)
	first, err := zeus.Read(db, model.First)
	must(w.t, err)
	var payload ledger.Payload
	must(w.t, json.Unmarshal(first.Payload, &payload))
	change(payload.Routing)
	actions, err := ledger.Open(db, log, w.Now)
	must(w.t, err)
	actions.OnChange = func(*action.Action) {}
	draft, err := action.New(action.NewID(action.Prefix), model.Plan, model.Token, actions.Now())
	must(w.t, err)
	_, err = actions.Update(draft, func(a *action.Action) (ledger.Change, error) {
		a.State = card.Executing
		return ledger.Change{Kind: ledger.Dispatched, Routing: payload.Routing}, nil
	})
	must(w.t, err)
	return draft.ID
}

func TestReplayReportsDifferencesAndStopsAnEndlessCore(t *testing.T) {
	w := newWorld(t)
	id := w.lamp()
	reworded := w.misrecord(id, func(r *ledger.Routing) { r.Text = "What is going on?" })
	contains(t, w.run(1, "evidence", "replay", reworded), "and is now")
	lacking := w.misrecord(id, func(r *ledger.Routing) { r.Core = strings.Repeat("0", 64) })
	contains(t, w.run(1, "evidence", "replay", lacking), "no longer has the module")

	const endlessStart = "\x00asm\x01\x00\x00\x00" + "\x01\x04\x01\x60\x00\x00" + "\x03\x02\x01\x00" + "\x08\x01\x00" +
		"\x0a\x09\x01\x07\x00\x03\x40\x0c\x00\x0b\x0b"
	hash, err := w.Home.KeepModule([]byte(endlessStart))
	must(t, err)
	endless := w.misrecord(id, func(r *ledger.Routing) { r.Core = hash })
	contains(t, w.run(1, "evidence", "replay", endless, "--limit", "1s"), "passed the limit")
}
