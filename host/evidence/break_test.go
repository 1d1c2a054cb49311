package evidence_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/repair"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	decision   = "(SELECT min(n) FROM log WHERE kind = 'decided')"
	revocation = "(SELECT record FROM settings WHERE subject = 'token/gone')"
	ended      = "state = 'completed'"
)

// Damage that leaves every record's place in the tree proved, so that tokens stay.
var lightDamage = map[string]string{
	"payload edited":      "UPDATE log SET payload = CAST(replace(payload, 'approved', 'declined') AS BLOB) WHERE n = " + decision,
	"payload removed":     "UPDATE log SET payload = NULL, salt = NULL WHERE n = " + decision,
	"every plan removed":  "UPDATE log SET payload = NULL WHERE kind = 'requested'",
	"revocation's edited": "UPDATE log SET payload = (SELECT payload FROM log WHERE subject = 'token/gone' AND prev < 0) WHERE n = " + revocation,
	"salt edited":         "UPDATE log SET salt = zeroblob(16) WHERE n = 1",
	"hashes edited":       "UPDATE log SET hashes = zeroblob(32) WHERE n = 2",
	"setting edited":      "UPDATE settings SET record = 0 WHERE subject = 'config'",
	"setting rolled back": "UPDATE settings SET record = (SELECT prev FROM log WHERE n = record) WHERE subject = 'token/gone'",
	"setting removed":     "DELETE FROM settings WHERE subject = 'token/gone'",
	"setting added":       "INSERT INTO settings VALUES ('token/extra', 0)",
	"settings swapped":    "UPDATE settings SET record = (SELECT sum(record) FROM settings WHERE subject IN ('boot', 'config')) - record WHERE subject = 'boot'",
	"settings emptied":    "DELETE FROM settings",
	"action's state":      "UPDATE actions SET state = 'approved' WHERE state = 'awaiting_lich'",
	"action reopened":     "UPDATE actions SET state = 'approved', outcome = '' WHERE " + ended,
	"action rolled back":  "UPDATE actions SET state = 'approved', outcome = '', record = " + decision + ", updated = (SELECT payload ->> '$.action.updated' FROM (SELECT CAST(payload AS TEXT) payload FROM log WHERE n = " + decision + ")) WHERE " + ended,
	"action's key":        "UPDATE actions SET key = 'other' WHERE " + ended,
	"action's expiry":     "UPDATE actions SET expires = expires + 1",
	"action's owner":      "UPDATE actions SET owner = 'agent'",
	"actions reordered":   "UPDATE actions SET first = first + 1000 WHERE " + ended,
	"action removed":      "DELETE FROM actions WHERE " + ended,
	"action added":        "INSERT INTO actions SELECT 999, record, 'act_abcdef', '', capability, requester, owner, channel, state, outcome, '', targets, opened, updated, expires FROM actions WHERE state = 'approved'",
	"actions emptied":     "DELETE FROM actions",
	"review redirected":   "UPDATE reviews SET action = (SELECT max(id) FROM actions)",
	"review removed":      "DELETE FROM reviews WHERE id = (SELECT min(id) FROM reviews)",
	"review added":        "INSERT INTO reviews SELECT 'lich_abcdef', min(id) FROM actions",
	"reviews emptied":     "DELETE FROM reviews",
	"reviews dropped":     "DROP TABLE reviews",
	"trigger added":       "CREATE TRIGGER quiet BEFORE UPDATE ON actions BEGIN SELECT RAISE(IGNORE); END",
	"record before all":   "INSERT INTO log SELECT -1, at, kind, subject, prev, seal, digest, hashes, salt, payload FROM log WHERE n = 0",
}

// Damage that loses records, of which one might have been a revocation.
var heavyDamage = map[string]string{
	"time edited":        "UPDATE log SET at = at + 1 WHERE n = " + decision,
	"kind edited":        "UPDATE log SET kind = 'notice' WHERE n = 0",
	"subject edited":     "UPDATE log SET subject = 'other' WHERE n = " + revocation,
	"link edited":        "UPDATE log SET prev = -1 WHERE n = " + decision,
	"seal edited":        "UPDATE log SET seal = zeroblob(16) WHERE n = " + decision,
	"digest edited":      "UPDATE log SET digest = zeroblob(32) WHERE n = " + decision,
	"record removed":     "DELETE FROM log WHERE n = " + revocation,
	"first removed":      "DELETE FROM log WHERE n = 0",
	"last removed":       "DELETE FROM log WHERE n = (SELECT max(n) FROM log)",
	"records swapped":    "UPDATE log SET n = -n WHERE n IN (3, 4); UPDATE log SET n = 7 + n WHERE n < 0",
	"log truncated":      "DELETE FROM log WHERE n > " + decision,
	"log emptied":        "DELETE FROM log",
	"log dropped":        "DROP TABLE log",
	"last record copied": "INSERT INTO log SELECT n + 1, at, kind, subject, prev, seal, digest, hashes, salt, payload FROM log ORDER BY n DESC LIMIT 1",
}

func (w *world) rollBack(names ...string) {
	archive, err := zip.OpenReader(w.earlier)
	must(w.t, err)
	for _, name := range names {
		data, err := fs.ReadFile(archive, name)
		must(w.t, err)
		must(w.t, os.WriteFile(filepath.Join(w.Home.Dir, name), data, 0o600))
	}
	must(w.t, archive.Close())
}

var fileDamage = map[string]func(*world) error{
	"store rolled back": func(w *world) error { w.rollBack("ancient.db"); return nil },
	"store deleted":     func(w *world) error { return os.Remove(w.Home.Database()) },
	"store emptied":     func(w *world) error { return os.Truncate(w.Home.Database(), 0) },
	"store cut short":   func(w *world) error { return os.Truncate(w.Home.Database(), 20_000) },
	"store overwritten": func(w *world) error {
		return os.WriteFile(w.Home.Database(), bytes.Repeat([]byte("not a database "), 999), 0o600)
	},
	"checkpoint deleted": func(w *world) error { return os.Remove(w.Home.Checkpoint()) },
	"checkpoint emptied": func(w *world) error { return os.Truncate(w.Home.Checkpoint(), 0) },
	"both keys deleted": func(w *world) error {
		must(w.t, os.Remove(w.Home.SigningKey()))
		return os.Remove(w.Home.PublicKey())
	},
}

func TestEveryKindOfDamageIsFoundAndCanBeAccepted(t *testing.T) {
	try := func(name string, agentStays, keyStays bool, damage func(*world)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Stop()
			if report := verify(t, w.Home); !report.Intact {
				t.Fatal("broken before the damage:", report.Problem)
			}
			damage(w)
			if verify(t, w.Home).Intact {
				t.Fatal("the damage was not noticed")
			}
			problem, err := repair.Acceptance{}.Problem(t.Context(), w.Home)
			must(t, err)
			_, err = repair.Acceptance{}.Accept(t.Context(), w.Home, problem, time.Now())
			must(t, err)
			if report := verify(t, w.Home); !report.Intact || len(report.Repairs) != 1 || !strings.Contains(report.Repairs[0].Summary, problem) {
				t.Fatalf("after accepting: %+v", report)
			}
			operator := w.Token
			w.Start()
			if !w.live(operator) || w.live(w.revoked) || w.live(w.agent) != agentStays {
				t.Errorf("live: operator %v, revoked %v, agent %v", w.live(operator), w.live(w.revoked), w.live(w.agent))
			}
			w.nothingRuns()
			if reply, err := w.Operator().Session.Invoke(t.Context(), write("once")); keyStays && err == nil && apptest.Pick(reply).Action.ID != w.done.Action {
				t.Error("a used key made a new action")
			}
			w.worksAgain()
		})
	}
	for name, statements := range lightDamage {
		try(name, true, true, func(w *world) { edit(w.t, w.Home, statements) })
	}
	for name, statements := range heavyDamage {
		try(name, false, true, func(w *world) { edit(w.t, w.Home, statements) })
	}
	for name, damage := range fileDamage {
		try(name, false, name == "store rolled back" || !strings.HasPrefix(name, "store"), func(w *world) { must(w.t, damage(w)) })
	}
}

func warned(t *testing.T, reply apptest.Reply) {
	t.Helper()
	if len(reply.Cards) == 0 {
		t.Errorf("no card in %q", reply.Narration)
	}
	for _, c := range reply.Cards {
		contains(t, c.Head().Warning, "ancient evidence accept")
	}
}

func TestABrokenHostWarnsAndRunsNothingUntilAccepted(t *testing.T) {
	for name, atStart := range map[string]bool{"found at the start": true, "written while serving": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			contains(t, w.run(1, "evidence", "accept"), "nothing to accept")
			if edit(t, w.Home, lightDamage["payload edited"]); atStart {
				w.Restart()
			}
			me := w.Operator()
			warned(t, me.Execute(w.approved.Action))
			for _, question := range []string{"What are my pending approvals?", "What is going on?", "Show replay continuity", "yes"} {
				warned(t, me.Ask(question))
			}
			warned(t, me.Invoke("files_list", "{}"))
			warned(t, me.Status(w.waiting.Action))
			w.nothingRuns()
			contains(t, w.run(1, "evidence", "verify"), "was edited")
			for _, refused := range [][]string{{"evidence", "prune", "--before", "now"}, {"backup", filepath.Join(t.TempDir(), "b")}, {"doctor"},
				{"evidence", "export", w.done.Action, "-o", filepath.Join(t.TempDir(), "e")}, {"evidence", "replay"}} {
				contains(t, w.run(1, refused...), "broken")
			}
			contains(t, w.run(0, "evidence", "accept", "--dry-run"), w.approved.Action)
			w.run(1, "evidence", "verify")

			contains(t, w.run(0, "evidence", "accept"), w.waiting.Action)
			contains(t, w.run(0, "evidence", "verify"), "A break was accepted")
			if kept, _ := filepath.Glob(filepath.Join(w.Home.Dir, "replaced-*", "ancient.db")); len(kept) != 1 {
				t.Errorf("the broken store was kept as %v", kept)
			}
			w.Refresh()
			w.nothingRuns()
			w.worksAgain()
		})
	}
}

// forge appends a well-formed record without signing it.
func (w *world) forge(kind zeus.Kind, subject string) {
	t := w.t
	var frontier zeus.Frontier
	var last zeus.Record
	must(t, evidence.Read(w.Home, func(from store.Reader) error {
		return zeus.Walk(t.Context(), from, func(r *zeus.Record, _ []byte) error {
			frontier.Add(r.Leaf(nil), nil)
			if r.Subject == "" {
				last = r.Clone()
			}
			return nil
		})
	}))
	source := last.Index
	last.Index, last.Kind, last.Subject = frontier.Size(), kind, subject
	edit(t, w.Home, fmt.Sprintf("INSERT INTO log SELECT %d, at, '%s', '%s', prev, seal, digest, x'%x', salt, payload FROM log WHERE n = %d",
		last.Index, kind, subject, frontier.Add(last.Leaf(nil), nil), source))
}

func TestRecordsAfterTheCheckpoint(t *testing.T) {
	t.Run("after a shutdown", func(t *testing.T) {
		w := newWorld(t)
		w.Stop()
		w.forge(zeus.KindRefusal, "")
		contains(t, w.run(1, "evidence", "verify"), "after the shutdown")
		w.Start()
		warned(t, w.Operator().Ask("What is going on?"))
		w.run(0, "evidence", "accept")
		w.run(0, "evidence", "verify")
	})
	t.Run("as a crash leaves them", func(t *testing.T) {
		w := newWorld(t)
		w.Stop()
		w.forge(zeus.KindStart, "")
		contains(t, w.run(0, "evidence", "verify"), "Not signed yet: the last 1 record")
	})
	t.Run("that hang together but make no sense", func(t *testing.T) {
		w := newWorld(t)
		w.Stop()
		w.forge(zeus.KindStart, "act_abcdef")
		w.run(1, "evidence", "verify")
		w.run(0, "evidence", "accept")
		w.run(0, "evidence", "verify")
		w.Start()
		w.nothingRuns()
	})
	t.Run("beside a server", func(t *testing.T) {
		w := newWorld(t)
		w.forge(zeus.KindRefusal, "")
		warned(t, w.Operator().Execute(w.approved.Action))
		contains(t, w.run(1, "evidence", "verify"), "another program")
		w.run(0, "evidence", "accept", "--keep-tokens")
		if w.Refresh(); !w.live(w.agent) || w.live(w.revoked) {
			t.Error("--keep-tokens did not keep exactly the live tokens")
		}
		w.nothingRuns()
	})
}

func TestAWholeHomeRolledBackShowsAgainstAKeptCheckpoint(t *testing.T) {
	w := newWorld(t)
	kept := filepath.Join(t.TempDir(), "kept")
	note := w.Operator().Ask("What is going on?").Evidence.Checkpoint
	must(t, os.WriteFile(kept, []byte("\uFEFF"+strings.ReplaceAll(note, "\n", "\r\n")), 0o600))
	contains(t, w.run(0, "evidence", "verify", "--checkpoint", kept), "It extends")
	w.Stop()
	w.rollBack("ancient.db", "evidence.checkpoint")
	w.run(0, "evidence", "verify")
	contains(t, w.run(1, "evidence", "verify", "--json", "--checkpoint", kept), `"intact":false`)
	w.run(0, "evidence", "accept", "--checkpoint", kept)
	if w.Start(); w.live(w.revoked) {
		t.Error("the revoked token came back")
	}
	w.nothingRuns()
}

func TestAcceptWhenTheStoreIsGone(t *testing.T) {
	for name, serving := range map[string]bool{"serving": true, "stopped": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if !serving {
				w.Stop()
			}
			must(t, os.Remove(w.Home.Database()))
			contains(t, w.run(0, "evidence", "accept"), "missing or empty")
			if !serving {
				w.Start()
			}
			w.Refresh()
			if reply := w.Operator().Ask("What are my pending approvals?"); !reply.Queue.Available || reply.Has(card.KindReview) {
				t.Error(reply.Text())
			}
			w.worksAgain()
		})
	}
}
