package evidence_test

import (
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

func TestOnlyALogThatExtendsAKeptCheckpointIsProved(t *testing.T) {
	w := newWorld(t)
	key, err := zeus.ReadVerifier(w.Home.PublicKey())
	must(t, err)
	kept, err := zeus.ReadCheckpoint(w.Home, key)
	must(t, err)
	grow := func() (zeus.Checkpoint, *card.Consistency) {
		for range kept.N {
			must(t, w.Admin.Settings().Notify("more"))
		}
		w.sign()
		reply, err := w.Operator().Session.Consistency(kept.Note)
		must(t, err)
		c := reply.Cards[0].(*card.Consistency)
		latest, err := zeus.OpenCheckpoint(c.Checkpoint, key)
		must(t, err)
		return latest, c
	}

	latest, c := grow()
	var proof tlog.TreeProof
	for _, text := range c.Proof {
		hash, err := tlog.ParseHash(text)
		must(t, err)
		proof = append(proof, hash)
	}
	must(t, tlog.CheckTree(proof, latest.N, latest.Hash, kept.N, kept.Hash))

	// The whole home is rolled back, and its log grows past the kept checkpoint again.
	w.Stop()
	w.Home.Dir = t.TempDir()
	_, err = evidence.UnpackBackup(t.Context(), w.earlier, w.Home)
	must(t, err)
	w.Start()
	if latest, c = grow(); latest.N <= kept.N || c.Proof != nil || c.Problem == "" {
		t.Errorf("after a rollback the answer is %+v", c)
	}
}
