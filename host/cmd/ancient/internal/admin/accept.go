package admin

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/wasm/card"
)

func reloadCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "reload", Short: "Put ancient.toml in force as it is, even if it leaves out a gate or a limit", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dropped, err := call(cmd, find, app.ReloadConfig, struct{}{})
			if err != nil {
				return err
			}
			message := "ancient.toml is accepted."
			if len(dropped) > 0 {
				message = "ancient.toml is accepted without " + card.VisibleLine(strings.Join(dropped, ", ")) + "."
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), message)
			return err
		},
	}
}

func acceptCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "accept [CAPABILITY...]", Short: "List the changed plugins and MCP tools, or let your settings cover them again",
		RunE: func(cmd *cobra.Command, names []string) error {
			changes, err := call(cmd, find, app.AcceptChanges, names)
			if err != nil {
				return err
			}
			var out strings.Builder
			command := "ancient accept"
			for _, c := range changes {
				if len(names) > 0 {
					fmt.Fprintf(&out, "Accepted %s, from %s.\n", c.ID(), c.Origin)
					continue
				}
				fmt.Fprintf(&out, "%s, from %s\n  %s\n  Parameters: %s\n\n", c.Name, c.Origin, c.Description, c.Schema)
				command += " " + c.ID()
			}
			if len(changes) == 0 {
				out.WriteString("No plugin or tool has changed since you accepted it.\n")
			} else if len(names) == 0 {
				fmt.Fprintf(&out, "Calls to these are reviewed. To accept them as shown, run:\n  %s\n", command)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), card.Visible(out.String()))
			return err
		},
	}
}
