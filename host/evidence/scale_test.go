package evidence_test

import (
	"bytes"
	"flag"
	"fmt"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	records  = flag.Int("records", 100_000, "the size of the log that BenchmarkVerify reads")
	keptHome = flag.String("home", "", "a folder to make that log in, and to keep it")
)

// BenchmarkVerify reads a log of gated actions, each of four records like a real one's.
func BenchmarkVerify(b *testing.B) {
	dir := home.Home{Dir: *keptHome}
	if dir.Dir == "" {
		dir.Dir = b.TempDir()
	}
	h := apptest.StartAt(b, dir)
	log, db := h.Admin.Evidence()
	model, err := ledger.Read(db, h.Operator().Invoke("files_write", fmt.Sprintf(`{"path":"a","content":"%s"}`, bytes.Repeat([]byte("x"), 80))).Action.ID)
	must(b, err)
	actions, err := ledger.Open(db, log, h.Now)
	must(b, err)
	actions.OnChange = func(*action.Action) {}
	steps := []func(*action.Action){
		func(a *action.Action) { lich.OpenReview(a, card.ImplementationAuthorization) },
		func(a *action.Action) { a.SetReview(card.ReviewApproved); a.State = card.Approved },
		func(a *action.Action) { a.State = card.Executing },
		func(a *action.Action) { a.End(card.Completed, card.OutcomeObserved, "") },
	}
	var writers sync.WaitGroup
	for range 256 {
		writers.Go(func() {
			for log.Size() < int64(*records) {
				a, err := action.New(action.NewID(action.Prefix), model.Plan, model.Token, actions.Now())
				for i := 0; i < len(steps) && err == nil; i++ {
					a, err = actions.Update(a, func(a *action.Action) (ledger.Change, error) {
						steps[i](a)
						return ledger.Change{Kind: ledger.Decided, Summary: "operator requested: Write a"}, nil
					})
				}
				if err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
	h.Stop()
	b.ReportAllocs()
	for b.Loop() {
		if report := verify(b, dir); !report.Intact {
			b.Fatal(report.Problem)
		}
	}
}
