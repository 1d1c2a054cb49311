package connect

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
)

// ServerCommands returns the commands under `ancient mcp`.
func ServerCommands(find func() (home.Home, error)) []*cobra.Command {
	return []*cobra.Command{addCommand(find), removeCommand(find), loginCommand(find)}
}

func addCommand(find func() (home.Home, error)) *cobra.Command {
	var given answers
	var env, headers []string
	cmd := &cobra.Command{
		Use: "add NAME (URL | -- PROGRAM [ARGUMENT...])", Short: "Put one MCP server behind Ancient",
		Example: "  ancient mcp add share -- npx -y @modelcontextprotocol/server-filesystem /srv/share\n" +
			"  ancient mcp add tracker https://tracker.example/mcp --header \"Authorization: Bearer $KEY\"",
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := describe(args[0], args[1:], env, headers)
			if err != nil {
				return err
			}
			d, err := newDialog(cmd, find, given)
			if err != nil {
				return err
			}
			return d.add(s)
		},
	}
	given.addFlags(cmd)
	cmd.Flags().StringArrayVarP(&env, "env", "e", nil, "NAME=VALUE for the program, or NAME for its value in this shell")
	cmd.Flags().StringArrayVarP(&headers, "header", "H", nil, `"Name: value" to send to the URL`)
	return cmd
}

func describe(name string, words, env, headers []string) (*server, error) {
	s, v := &server{name: name}, &variables{}
	s.Env, s.Headers = map[string]string{}, map[string]string{}
	for _, setting := range env {
		name, value, given := strings.Cut(setting, "=")
		if !given {
			value = v.get(name)
		}
		s.Env[name] = value
	}
	for _, header := range headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return nil, errors.New(`--header takes "Name: value"`)
		}
		s.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	folder, err := os.Getwd()
	if len(words) == 1 && strings.Contains(words[0], "://") {
		s.URL = words[0]
	} else {
		s.Command = words
		s.startIn(folder, false)
	}
	return s, errors.Join(err, v.missing, s.Validate())
}

func (d *dialog) add(s *server) error {
	// This creates a home that is new, so that what can reach it is known.
	if _, err := app.ListTokens.Call(d.ctx, d.home, struct{}{}); err != nil {
		return err
	}
	setup, err := app.ReadSetup(d.home)
	if err != nil {
		return err
	}
	if _, taken := setup.MCP[s.name]; taken {
		return fmt.Errorf("there is already a server named %s: choose another name, or first run `ancient mcp remove %[1]s`", s.name)
	}
	servers := []*server{s}
	if prepare(setup, servers); s.known {
		return fmt.Errorf("that server is there already, as %s", s.name)
	}
	if err := d.showServers(servers); err != nil {
		return err
	}
	if err := d.confirm(); err != nil {
		return err
	}
	d.offerReads(servers)
	if err := addServers(d.ctx, d.home, servers); err != nil {
		return err
	}
	d.say("\nAdded %s. Connected agents have its tools. `ancient mcp remove %[1]s` reverses this.", s.name)
	return nil
}

func removeCommand(find func() (home.Home, error)) *cobra.Command {
	var given answers
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Remove an MCP server, with its keys", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := newDialog(cmd, find, given)
			if err == nil {
				_, err = d.setupWith(args[0])
			}
			if err != nil {
				return err
			}
			d.say("Remove [mcp.%s] from %s, and delete its sign-in and the keys that were stored for it.", args[0], d.home.Config())
			if err := d.confirm(); err != nil {
				return err
			}
			return removeServers(d.ctx, d.home, args)
		},
	}
	cmd.Flags().BoolVarP(&given.yes, "yes", "y", false, "make the change without asking")
	return cmd
}

// setupWith reads the configuration, which must have the server.
func (d *dialog) setupWith(server string) (*app.Setup, error) {
	setup, err := app.ReadSetup(d.home)
	if err != nil {
		return nil, err
	}
	if _, ok := setup.MCP[server]; !ok {
		return nil, fmt.Errorf("%s has no [mcp.%s]", d.home.Config(), server)
	}
	return setup, nil
}
