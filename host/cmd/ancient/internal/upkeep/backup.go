// Package upkeep holds the commands that keep a home going: backup, restore and doctor.
package upkeep

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
)

// Commands returns the commands.
func Commands(find page.Finder) []*cobra.Command {
	return []*cobra.Command{doctorCommand(find), backupCommand(find), restoreCommand(find)}
}

func backupCommand(find page.Finder) *cobra.Command {
	cmd := &cobra.Command{Use: "backup FILE", Short: "Copy the home to a new file, also while it is served", Args: cobra.ExactArgs(1)}
	skipWorkspace := cmd.Flags().Bool("skip-workspace", false, "leave out workspace/ and trash/")
	skipTrash := cmd.Flags().Bool("skip-trash", false, "leave out trash/, which holds what undo would bring back")
	return page.On(find, cmd, func(h home.Home, args []string, p *page.Page) error {
		if err := checkDestination(h, args[0]); err != nil {
			return err
		}
		var leaveOut []string
		if *skipWorkspace {
			leaveOut = []string{h.Workspace(), h.Trash()}
		} else if *skipTrash {
			leaveOut = []string{h.Trash()}
		}
		report, err := evidence.Backup(p.Context(), h, args[0], leaveOut...)
		p.Value = report
		p.Say("Wrote %s: %s and %s, found intact.", args[0], page.Count(report.Records, "record"), page.Count(report.Actions, "action"))
		p.List("Left out, since pipes, sockets and devices hold no data", report.Skipped)
		p.Say("It holds the signing key and the operator's token: keep it as you would a password.")
		return err
	})
}

// checkDestination keeps a backup, which makes its reader the operator, from where actions read.
func checkDestination(h home.Home, file string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	folders := []string{h.Dir, h.Workspace()}
	if setup, err := app.ReadSetup(h); err == nil { // a broken configuration must not prevent a backup
		folders = slices.AppendSeq(folders, maps.Values(setup.Files.Roots))
	}
	for _, folder := range folders {
		if home.Within(file, folder) {
			return fmt.Errorf("a backup holds the home's keys, so it cannot go in the home or where actions can read it (%s): name another folder", folder)
		}
	}
	return nil
}

func restoreCommand(find page.Finder) *cobra.Command {
	var request app.RestoreRequest
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Go back to a backup; no approval in it can be used", Args: cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "take the place of a different home that has actions of its own")
	return page.On(find, cmd, func(h home.Home, args []string, p *page.Page) (err error) {
		if request.File, err = filepath.Abs(args[0]); err != nil {
			return err
		}
		restored, err := app.RestoreBackup.Call(p.Context(), h, request)
		p.Value = restored
		p.Say("Restored %s into %s.", page.Count(restored.Kept, "record"), h.Dir)
		p.Repair(restored.Repair)
		if restored.Blind {
			p.Say("This home cannot tell all that was revoked after the backup: revoke again what should not be in force.")
		}
		p.List("Left as they are now (the backup is a ZIP file, with its own)", restored.Left)
		p.Aside(h, restored.Repair)
		return err
	})
}
