package evidencecmd

import (
	"database/sql"
	"encoding/json"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// shown is a record in the JSON of show.
type shown struct {
	evidence.Line
	Payload json.RawMessage `json:"payload,omitempty"`
}

func showCommand(find page.Finder) *cobra.Command {
	cmd := &cobra.Command{Use: "show [ACTION]", Short: "Print an action's records, or the latest ones", Args: cobra.MaximumNArgs(1)}
	last := cmd.Flags().UintP("last", "n", 20, "how many of the latest records to print")
	return page.On(find, cmd, func(h home.Home, args []string, p *page.Page) error {
		scope, err := withAction(evidence.Scope{}, args)
		if err != nil {
			return err
		}
		if err := evidence.Require(h); err != nil {
			return err
		}
		return evidence.Read(h, func(from store.Reader) error {
			records, err := choose(from, scope, *last)
			if err != nil {
				return err
			}
			list := []shown{}
			err = evidence.Each(from, records, func(r *zeus.Record) error {
				line := evidence.LineOf(r)
				list = append(list, shown{line, r.Payload})
				p.Say("%6d  %s  %-10s  %-16s  %s", line.Index, line.At[:len("2006-01-02T15:04:05")]+"Z", line.Kind, line.Subject, line.Summary)
				if scope.Action != "" && len(r.Seal) > 0 {
					sayDetails(p, r)
				}
				return nil
			})
			p.Value = list
			return err
		})
	})
}

func choose(from store.Reader, scope evidence.Scope, last uint) (records zeus.Set, err error) {
	if scope.Action != "" {
		return evidence.Select(from, scope, math.MaxInt32)
	}
	err = store.Each(from, func(row *sql.Rows) error {
		var n int64
		err := row.Scan(&n)
		records.Add(n)
		return err
	}, "SELECT n FROM log WHERE n BETWEEN 0 AND ? ORDER BY n DESC LIMIT ?", math.MaxInt32, min(last, math.MaxInt32))
	return records, err
}

// sayDetails prints what a record adds to its action's story.
func sayDetails(p *page.Page, r *zeus.Record) {
	var payload ledger.Payload
	if json.Unmarshal(r.Payload, &payload) != nil || payload.Action == nil {
		return
	}
	field := func(label, value string) {
		if value != "" {
			p.Say("        %-10s %s", label, card.Clip(value, 300))
		}
	}
	field("by", payload.By)
	if routing := payload.Routing; routing != nil {
		field("words", routing.Text)
		field("routed as", string(routing.Route.Intent)+", by the core "+card.Clip(routing.Core, 15))
	}
	var plan action.Plan
	if json.Unmarshal(payload.Plan, &plan) == nil {
		field("plan", payload.Action.PlanHash)
		field("objective", plan.Objective)
		for _, step := range plan.Steps {
			field("step", step.Capability+" "+string(step.Params))
		}
		for _, change := range plan.Changes {
			field("changed", change.Subject+": "+change.Was+" -> "+change.Now)
		}
	}
	field("plugin", plugin.TraceModule(payload.Trace))
	if a := payload.Action; !a.State.Open() {
		field("why", a.Detail)
		field("reported", strings.TrimSpace(a.Result))
		if a.ResultDigest != "" {
			field("read", page.Count(a.ResultSize, "byte")+" with the SHA-256 "+a.ResultDigest)
		}
		for _, review := range a.Reviews {
			field("reason", review.Reason)
		}
		for _, step := range a.Steps {
			field("observed", step.Observed)
		}
	}
}
