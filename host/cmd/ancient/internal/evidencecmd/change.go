package evidencecmd

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/repair"
	"github.com/ancientos/ancient/host/zeus"
)

func pruneCommand(find page.Finder) *cobra.Command {
	var request app.PruneRequest
	cmd := &cobra.Command{
		Use: "prune --before TIME", Short: "Remove the content of old records for good; the log still verifies", Args: cobra.NoArgs,
	}
	cmd.Flags().Var((*moment)(&request.Before), "before", timeForms)
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only count what would go")
	cobra.CheckErr(cmd.MarkFlagRequired("before"))
	return page.On(find, cmd, func(h home.Home, _ []string, p *page.Page) error {
		if err := evidence.Require(h); err != nil {
			return err
		}
		pruned, err := app.PruneEvidence.Call(p.Context(), h, request)
		verb := "Removed"
		if p.Value = pruned; request.DryRun {
			verb = "Would remove"
		}
		p.Say("%s the content of %s, %s. Open actions and current settings keep theirs.",
			verb, page.Count(pruned.Records, "record"), page.Count(pruned.Bytes, "byte"))
		return err
	})
}

func acceptCommand(find page.Finder) *cobra.Command {
	var request repair.Acceptance
	cmd := &cobra.Command{
		Use: "accept", Short: "Record a break in the log, void the open approvals, and go on", Args: cobra.NoArgs,
		Long: `Record a break in the log, void the open approvals, and go on.

The broken store is kept in a folder of the home. Where records were lost, one may
have been a revocation, so tokens and grants are revoked too, all but operator.token.
See the list first with --dry-run.`,
	}
	checkpoint := cmd.Flags().String("checkpoint", "", "a `FILE` with the checkpoint, kept elsewhere, that shows the break")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "only say what would be kept, voided and revoked")
	cmd.Flags().BoolVar(&request.KeepTokens, "keep-tokens", false, "keep tokens and grants whose revocation may have been lost")
	return page.On(find, cmd, func(h home.Home, _ []string, p *page.Page) (err error) {
		request.Checkpoint, err = readText(*checkpoint)
		if err = errors.Join(err, evidence.Require(h)); err != nil {
			return err
		}
		result, err := app.AcceptBreak.Call(p.Context(), h, request)
		if p.Value = result; request.DryRun {
			p.Say("A dry run: nothing was changed. This is what accepting would do.")
		}
		sayAccepted(p, result)
		if !request.DryRun {
			p.Aside(h, result)
			p.Say("The break is recorded, and actions can run again.")
		} else if len(result.Revoked) > 0 && !request.KeepTokens {
			p.Say("If you had revoked none of those, --keep-tokens keeps them.")
		}
		return err
	})
}

func sayAccepted(p *page.Page, r evidence.Repair) {
	p.Say("The break: %s.", r.Problem)
	proof := ""
	if r.Kept > 0 && !r.Proved {
		proof = " They are consistent with each other, but no checkpoint proves them."
	}
	p.Say("Kept: the first %d of %s.%s", r.Kept, page.Count(r.Had, "record"), proof)
	var lost zeus.Set
	if lost.AddSpans(r.Removed); lost.Len() > 0 {
		p.Say("Kept without their content: %s.", page.Count(lost.Len(), "record"))
	}
	if r.NewKey {
		p.Say("The signing key was lost, so there is a new one. Earlier checkpoints and exports need the old evidence.pub.")
	}
	p.Repair(r)
}
