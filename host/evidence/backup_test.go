package evidence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/wasm/card"
)

func TestRestoreRevivesNothing(t *testing.T) {
	for name, serving := range map[string]bool{"serving": true, "stopped": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			must(t, w.Admin.Settings().Put("grant/notes", "grant", "granted", []byte(`{"hash":"abc"}`)))
			later := filepath.Join(t.TempDir(), "later.zip")
			w.run(0, "backup", later)
			must(t, w.Admin.Settings().Put("grant/notes", "grant", "revoked", []byte("null")))
			_, err := w.Admin.RevokeToken("operator")
			must(t, err)
			old := w.Token
			w.Configure("# edited since\n")
			if !serving {
				w.Stop()
			}
			// The second restore must still know what the first one's home had revoked.
			for _, backup := range []string{w.earlier, later} {
				contains(t, w.run(0, "restore", backup), "ancient.toml")
			}
			if !serving {
				w.Start()
			}
			w.Refresh()
			if !w.live(w.agent) || w.live(w.revoked) || w.live(old) || w.Admin.Settings().Get("grant/notes") != nil {
				t.Error("the restore revived access, or lost some")
			}
			contains(t, string(read(t, w.Home.Config())), "edited since")
			contains(t, w.run(0, "evidence", "verify"), "was restored")
			w.nothingRuns()
			if a := w.Operator().Submit(write("once")).Action; a.ID != w.done.Action || a.State != card.Completed {
				t.Errorf("the used key gave %+v", a)
			}
			w.worksAgain()
		})
	}
}

func TestRestoreOnANewMachine(t *testing.T) {
	w := newWorld(t)
	backup := filepath.Join(t.TempDir(), "backup.zip")
	w.Configure("# mine\n")
	must(t, os.WriteFile(filepath.Join(w.Home.Workspace(), "note"), []byte("kept"), 0o600))
	w.run(0, "backup", backup)
	contains(t, w.run(1, "backup", backup), "exists already")
	contains(t, w.run(1, "backup", filepath.Join(w.Home.Workspace(), "backup.zip")), "where actions can read it")
	w.Stop()
	must(t, os.RemoveAll(w.Home.Dir))

	contains(t, w.run(0, "restore", backup), "cannot tell")
	contains(t, string(read(t, w.Home.Config())), "mine")
	contains(t, string(read(t, filepath.Join(w.Home.Workspace(), "note"))), "kept")
	must(t, os.Remove(filepath.Join(w.Home.Workspace(), "note")))
	operator := w.Token
	if w.Start(); !w.live(operator) || !w.live(w.agent) || w.live(w.revoked) {
		t.Error("the tokens are not those of the backup")
	}
	w.nothingRuns()
	w.worksAgain()
}

func TestRestoreRefusesWhatWouldLoseData(t *testing.T) {
	w, other := newWorld(t), newWorld(t)
	whole := read(t, w.earlier)
	damaged := filepath.Join(t.TempDir(), "damaged.zip")
	must(t, os.WriteFile(damaged, whole[:len(whole)/2], 0o600))
	contains(t, w.run(1, "restore", damaged), "not a backup")
	whole[600] ^= 1
	must(t, os.WriteFile(damaged, whole, 0o600))
	contains(t, w.run(1, "restore", damaged), "cannot be restored")
	contains(t, w.run(1, "restore", other.earlier), "stop the server")
	w.Stop()
	contains(t, w.run(1, "restore", other.earlier), "--replace")
	if report := verify(t, w.Home); !report.Intact || report.Repairs != nil {
		t.Fatalf("a refused restore changed the home: %+v", report)
	}
	w.run(0, "restore", other.earlier, "--replace")
	if w.Start(); !w.live(other.agent) || w.live(w.agent) {
		t.Error("the home is not the other one")
	}
}

func TestVerifyAndBackupBesideABusyServer(t *testing.T) {
	h := apptest.Start(t, "[limits]\nrequests_per_second = 0\n")
	session, stop, stopped := h.Operator().Session, make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-stop:
				return
			default:
				_, _ = session.Execute(t.Context(), "act_000000") // each refusal is a record
			}
		}
	}()
	defer func() { close(stop); <-stopped }()
	for range 3 {
		if report := verify(t, h.Home); !report.Intact {
			t.Fatal(report.Problem)
		}
		_, err := evidence.Backup(t.Context(), h.Home, filepath.Join(t.TempDir(), "backup.zip"))
		must(t, err)
	}
}
