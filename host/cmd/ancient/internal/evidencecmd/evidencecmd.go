// Package evidencecmd holds `ancient evidence`.
package evidencecmd

import (
	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
)

// Commands returns the commands.
func Commands(find page.Finder) []*cobra.Command {
	cmd := &cobra.Command{
		Use: "evidence", Short: "Check, read, export and look after the evidence log",
		// Without these a misspelt command would print the help and exit 0, as if intact.
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		verifyCommand(find), showCommand(find), exportCommand(find), replayCommand(find), routerCommand(),
		pruneCommand(find), acceptCommand(find),
	)
	return []*cobra.Command{cmd}
}
