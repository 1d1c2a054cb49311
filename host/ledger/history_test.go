package ledger_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCatchingUpCarriesNothingThatAFormat1ReadReturned(t *testing.T) {
	log, db := apptest.Start(t, "").Admin.Evidence()
	actions, err := ledger.Open(db, log, time.Now)
	must(t, err)
	actions.OnChange = func(*action.Action) {}
	plan := &action.Plan{Owner: "operator", Channel: "main", Mode: card.AutoExecute, Steps: []action.Step{{ReadOnly: true, Params: []byte("{}")}}}
	revisions := map[string]int64{}
	for _, content := range []string{"a short diary", strings.Repeat("a long diary ", 1<<16)} {
		a, err := action.New(action.NewID(action.Prefix), plan, "token", actions.Now())
		must(t, err)
		for _, change := range []func(*action.Action){
			func(a *action.Action) { a.State = card.Executing },
			func(a *action.Action) {
				a.Steps, a.Result = []action.StepStatus{{State: card.StepDone, Reported: content[:10]}}, content
				a.End(card.Completed, card.OutcomeReported, "")
			},
		} {
			a, err = actions.Update(a, func(a *action.Action) (ledger.Change, error) {
				change(a)
				return ledger.Change{Kind: ledger.Ended}, nil
			})
			must(t, err)
		}
		revisions[a.ID] = a.Revision
	}
	for from := int64(0); from < log.Size(); {
		from, err = actions.Since(from, log.Size(), "operator", "main", func(r *zeus.Record, a *action.Action) {
			if a == nil {
				return
			}
			if a.Result != "" || a.StepStatus(0).Reported != "" || len(r.Payload) > 16<<10 {
				t.Errorf("record %d brought %d bytes, and the result %.20q", r.Index, len(r.Payload), a.Result)
			}
			if a.State == card.Completed && a.Revision == revisions[a.ID] {
				delete(revisions, a.ID)
			}
		})
		must(t, err)
	}
	if len(revisions) > 0 {
		t.Errorf("the ends of %v were missed", revisions)
	}
}
