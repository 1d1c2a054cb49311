package evidencecmd

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
)

func exportCommand(find page.Finder) *cobra.Command {
	var scope evidence.Scope
	cmd := &cobra.Command{
		Use: "export [ACTION | --from TIME --to TIME]", Short: "Write records, with their proofs and modules, for someone else to check",
		Args: cobra.MaximumNArgs(1),
	}
	rangeFlags(cmd, &scope)
	output := cmd.Flags().StringP("output", "o", "", "the new `FILE` (default ACTION.zip, or evidence-TIME.zip)")
	return page.On(find, cmd, func(h home.Home, args []string, p *page.Page) error {
		scope, err := withAction(scope, args)
		if err != nil {
			return err
		}
		if scope == (evidence.Scope{}) {
			return errors.New("name an action, or a range with --from or --to; `--to now` is everything")
		}
		now := time.Now()
		file := cmp.Or(*output, cmp.Or(scope.Action, now.UTC().Format("evidence-20060102-150405"))+".zip")
		statement, err := evidence.Export(p.Context(), h, scope, file, now)
		if err != nil {
			return err
		}
		key, err := readText(h.PublicKey())
		p.Value = struct {
			File string `json:"file"`
			Key  string `json:"key"`
			evidence.Statement
		}{file, key, statement}
		p.Say("Wrote %s: %s and %s.", file, page.Count(statement.Records, "record"), page.Count(len(statement.Modules), "module"))
		p.List("Modules that the home no longer has", statement.Lacking)
		p.Say("It holds parameters and results in full. Anyone who has your public key can check it:")
		p.Say("  ancient evidence verify %s --key %s", file, key)
		return err
	})
}

const routerName = "router"

func routerCommand() *cobra.Command {
	return &cobra.Command{
		Use: routerName, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return evidence.ServeRouter(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

func replayCommand(find page.Finder) *cobra.Command {
	var scope evidence.Scope
	var replay evidence.Replay
	var key string
	cmd := &cobra.Command{
		Use:   "replay [ACTION | --from TIME --to TIME | EXPORT --key KEY]",
		Short: "Run recorded routing and plugin calls again, touching nothing; exit 0 only if all are the same",
		Args:  cobra.MaximumNArgs(1),
	}
	rangeFlags(cmd, &scope)
	cmd.Flags().StringVar(&key, "key", "", keyUsage)
	cmd.Flags().DurationVar(&replay.Limit, "limit", time.Minute, "the time that each call may take")
	return page.On(unlessKey(find, &key), cmd, func(h home.Home, args []string, p *page.Page) error {
		program, err := os.Executable()
		if err != nil {
			return err
		}
		replay.Router = func() *exec.Cmd {
			router := exec.Command(program, "evidence", routerName)
			router.Env = []string{}
			return router
		}
		var replayed evidence.Replayed
		switch isExport := len(args) == 1 && actionID(args[0]) == ""; {
		case isExport && scope == (evidence.Scope{}):
			err = withBundle(args[0], key, func(b *evidence.Bundle) (err error) {
				replayed, err = replay.Bundle(p.Context(), b)
				return err
			})
		case isExport || key != "":
			err = errors.New("an export is replayed whole, and --key is only for an export")
		default:
			if scope, err = withAction(scope, args); err == nil {
				replayed, err = replay.Home(p.Context(), h, scope)
			}
		}
		sayReplayed(p, replayed)
		return err
	})
}

func sayReplayed(p *page.Page, r evidence.Replayed) {
	p.Value, p.Failed = r, len(r.Differences) > 0
	if r.Routings+r.Calls+len(r.Differences) == 0 {
		p.Say("Nothing to replay: these records hold no routed words and no plugin call.")
	} else {
		p.Say("The same as recorded: %s and %s.", page.Count(r.Routings, "routing"), page.Count(r.Calls, "plugin call"))
	}
	for _, d := range r.Differences {
		p.Say("Not the same, in record %d of %s: %s", d.Record, d.Action, d.Problem)
	}
	if r.Pruned > 0 {
		p.Say("Pruned, and so not replayed: %s.", page.Count(r.Pruned, "record"))
	}
}
