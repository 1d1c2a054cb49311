// Package plugincmd holds `ancient plugin` and its subcommands.
package plugincmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

type finder = func() (home.Home, error)

// Commands returns the plugin command.
func Commands(find func() (home.Home, error)) []*cobra.Command {
	root := &cobra.Command{
		Use: "plugin", Short: "Write, inspect and grant access to plugins", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.AddCommand(newCommand(), buildCommand(find), testCommand(),
		listCommand(find), inspectCommand(find), grantCommand(find), revokeCommand(find))
	return []*cobra.Command{root}
}

// say prints a line, in which a plugin's words cannot repaint the terminal.
func say(cmd *cobra.Command, format string, args ...any) {
	_, _ = fmt.Fprintln(cmd.OutOrStdout(), card.Visible(fmt.Sprintf(format, args...)))
}
