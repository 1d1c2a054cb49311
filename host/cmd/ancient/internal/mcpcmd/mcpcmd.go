// Package mcpcmd is `ancient mcp`: the gateway at /mcp, over standard input and output.
package mcpcmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/connect"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/ws/mcpserver"
)

// Commands returns the connect and mcp commands.
func Commands(find func() (home.Home, error)) []*cobra.Command {
	var options mcpserver.Options
	var address string
	var underscores bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve an agent over standard input and output, or add an MCP server",
		Long: "Serve the capabilities to an agent, as MCP over standard input and output.\n" +
			"$ANCIENT_TOKEN must hold an agent's token, from `ancient token new NAME --role agent`.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// Never the home's operator.token: whatever a model drives must not be able to approve.
			token := strings.TrimSpace(os.Getenv("ANCIENT_TOKEN"))
			if token == "" {
				return errors.New("set $ANCIENT_TOKEN to an agent's token; make one with `ancient token new NAME --role agent`")
			}
			if options.Wait < 0 || options.Wait > mcpserver.MaxWait {
				return fmt.Errorf("--wait must be from 0s to %s", mcpserver.MaxWait)
			}
			options.Dots = !underscores
			locate, err := locator(find, address, "/mcp?"+options.Query())
			if err != nil {
				return err
			}
			if err := mcpserver.Relay(command.Context(), command.InOrStdin(), command.OutOrStdout(), token, locate); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&address, "url", "", "the host's address, for an agent that cannot read the home")
	flags.StringVar(&options.Channel, "channel", "", "the conversation to join (default main)")
	flags.DurationVar(&options.Wait, "wait", mcpserver.MaxWait, `how long a call waits before it answers "pending"`)
	flags.BoolVar(&underscores, "underscores", true, "list files.read as files_read, since some clients refuse dots; =false keeps them")
	command.AddCommand(connect.ServerCommands(find)...)
	return []*cobra.Command{connect.Command(find), command}
}

func locator(find func() (home.Home, error), address, path string) (mcpserver.Locate, error) {
	if address != "" {
		if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, fmt.Errorf("--url must be an address such as https://ancient.home.example, not %q", address)
		}
		address = strings.TrimSuffix(strings.TrimRight(address, "/"), "/mcp") + path
		return func() (string, *http.Client, error) { return address, http.DefaultClient, nil }, nil
	}
	dir, err := find()
	// The home is read at each connection, since a restart may change the port.
	return func() (string, *http.Client, error) {
		contact, err := dir.Server()
		return contact.URL + path, contact.Client(), err
	}, err
}
