package admin

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/wasm/card"
)

func tokenCommand(find finder) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "Issue, list and revoke tokens"}
	cmd.AddCommand(tokenNewCommand(find), tokenListCommand(find), tokenRevokeCommand(find))
	return cmd
}

// call performs an operation on the command's home.
func call[Request, Response any](cmd *cobra.Command, find finder, op control.Op[Request, Response], request Request) (response Response, err error) {
	h, err := find()
	if err != nil {
		return response, err
	}
	return op.Call(cmd.Context(), h, request)
}

func tokenNewCommand(find finder) *cobra.Command {
	var request access.Request
	cmd := &cobra.Command{
		Use: "new NAME", Short: "Print a new token, which is shown only once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			secret, err := call(cmd, find, app.IssueToken, request)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&request.Role), "role", "", "operator, agent or observer")
	flags.StringVar(&request.For, "for", "", "add a device to this principal, instead of making a new one")
	flags.StringVar(&request.Owner, "owner", "", "the operator that an agent or observer belongs to (default the first)")
	flags.StringSliceVar(&request.Capabilities, "capability", nil, "limit the token to these capabilities; files_* covers a prefix")
	flags.StringSliceVar(&request.Channels, "channel", nil, "limit the token to these channels")
	roles := []string{string(card.Operator), string(card.Agent), string(card.Observer)}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(roles, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func tokenListCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the tokens, without their secrets", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tokens, err := call(cmd, find, app.ListTokens, struct{}{})
			if err != nil {
				return err
			}
			limit := func(names []string) string { return cmp.Or(card.VisibleLine(strings.Join(names, ",")), "all") }
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, _ = fmt.Fprintln(table, "NAME\tROLE\tPRINCIPAL\tOPERATOR\tCAPABILITIES\tCHANNELS\tCREATED\tLAST USED") // Flush reports a failure
			for _, t := range tokens {
				used := "-"
				if !t.LastUsed.IsZero() {
					used = t.LastUsed.Local().Format("2006-01-02 15:04")
				}
				_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n",
					t.Name, t.Role, t.Principal, t.Owner, limit(t.Capabilities), limit(t.Channels), t.Created.Format(time.DateOnly), used)
			}
			return table.Flush()
		},
	}
}

func tokenRevokeCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "Revoke a token, or all of a principal's, and void their open requests", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			revoked, err := call(cmd, find, app.RevokeToken, args[0])
			if err != nil {
				return err
			}
			message := "Revoked " + strings.Join(revoked, ", ") + "."
			if slices.Contains(revoked, access.FirstOperator) {
				message += " operator.token now holds a new token."
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), message)
			return err
		},
	}
}
