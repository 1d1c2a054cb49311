package index_test

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/index"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	records  = flag.Int64("records", 10_000, "the size of the log that BenchmarkSearch reads")
	keptHome = flag.String("home", "", "a folder to make that log in, and to keep it")
)

// fill records gated writes of four records each, with names of their own. Every twentieth fails.
func fill(b *testing.B, actions *ledger.Ledger, model *action.Action) {
	var made atomic.Int64
	var writers sync.WaitGroup
	for range 256 {
		writers.Go(func() {
			for actions.Size() < *records {
				n, plan := made.Add(1), *model.Plan
				step, path := plan.Steps[0], fmt.Sprintf("shelf%d/report-%d.txt", n%50, n)
				step.Summary, step.Title, step.Targets = "Write "+path, "", []string{"file " + path}
				step.Files = []adapter.FileChange{{Path: path}}
				plan.Steps, plan.Title, plan.Objective = []action.Step{step}, step.Summary, step.Summary
				plan.Requester = fmt.Sprint("agent", n%3)
				end := func(a *action.Action) { a.End(card.Completed, card.OutcomeObserved, "") }
				if n%20 == 0 {
					end = func(a *action.Action) { a.End(card.Failed, card.OutcomeError, "no room") }
				}
				a, err := action.New(action.NewID(action.Prefix), &plan, model.Token, actions.Now())
				for _, change := range []func(*action.Action){
					func(a *action.Action) { lich.OpenReview(a, card.ImplementationAuthorization) },
					func(a *action.Action) { a.SetReview(card.ReviewApproved); a.State = card.Approved },
					func(a *action.Action) { a.State = card.Executing },
					end,
				} {
					if err == nil {
						a, err = actions.Update(a, func(a *action.Action) (ledger.Change, error) {
							change(a)
							return ledger.Change{Kind: ledger.Decided, Summary: step.Summary}, nil
						})
					}
				}
				if err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	writers.Wait()
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / (1 << 20)
}

func BenchmarkSearch(b *testing.B) {
	dir := home.Home{Dir: *keptHome}
	if dir.Dir == "" {
		dir.Dir = b.TempDir()
	}
	h := apptest.StartAt(b, dir)
	id := h.Operator().Invoke("files_write", `{"path":"a","content":"one line of a report"}`).Action.ID
	h.Stop()
	actions, db := openLedger(b, dir)
	model, err := ledger.Read(db, id)
	must(b, err)
	fill(b, actions, model)

	audited := make(chan struct{})
	close(audited)
	scope := history.Scope{Owner: "operator"}
	x := index.New(b.Context(), index.Options{Ledger: actions, Audited: audited})
	b.Run("build", func(b *testing.B) {
		before := heapInUse()
		for b.Loop() {
			x.Forget()
			_, err := x.Tally(history.Filter{Scope: scope})
			must(b, err)
		}
		b.ReportMetric(heapInUse()-before, "MiB")
	})
	for name, f := range map[string]history.Filter{
		"target":    named("report-1234.txt"),
		"folder":    named("shelf7"),
		"requester": {Requester: "agent1"},
		"outcome":   {Standing: card.WentWrong},
		"time":      {Since: h.Now().Add(-24 * time.Hour).UnixMicro()},
		"text":      words("repo she"),
		"mixed":     {Requester: "agent1", Standing: card.Succeeded, Changes: true, Names: history.Terms("txt"), Since: 1},
	} {
		f.Scope = scope
		for kind, search := range map[string]func() error{
			"count": func() error { _, err := x.Find(f, "", 0); return err },
			"five":  func() error { _, err := x.Find(f, "", 5); return err },
			"tally": func() error { _, err := x.Tally(f); return err },
		} {
			must(b, search())
			b.Run(name+"/"+kind, func(b *testing.B) {
				for b.Loop() {
					must(b, search())
				}
			})
		}
	}
}

func openLedger(b *testing.B, dir home.Home) (*ledger.Ledger, *store.DB) {
	db, err := store.Open(dir.Database())
	must(b, err)
	log, err := zeus.Open(dir, db, time.Now)
	must(b, err)
	b.Cleanup(func() { must(b, errors.Join(log.Close(), db.Close())) })
	actions, err := ledger.Open(db, log, time.Now)
	must(b, err)
	actions.OnChange = func(*action.Action) {}
	return actions, db
}
