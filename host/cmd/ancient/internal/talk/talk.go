// Package talk holds the commands with which a person talks to Ancient from a
// shell. All but route are clients of the running server, like any other.
package talk

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// Commands returns the commands. vocabulary reads a home's phrases and terms
// for route, and must create nothing.
func Commands(find func() (home.Home, error), vocabulary func(home.Home) (card.Vocabulary, error)) []*cobra.Command {
	return []*cobra.Command{
		askCommand(find), historyCommand(find), approvalsCommand(find), capabilitiesCommand(find),
		doCommand(find), planCommand(find), runCommand(find), statusCommand(find), cancelCommand(find), undoCommand(find),
		tuiCommand(find), routeCommand(find, vocabulary),
	}
}

type finder = func() (home.Home, error)

// call is one use of a command that talks to the server.
type call struct {
	find    finder
	channel string
	asJSON  bool
	full    bool

	cmd  *cobra.Command
	host *client.Client
	// changed is set by the commands that follow an action.
	changed *watch
}

func newCall(cmd *cobra.Command, find finder) *call {
	c := &call{find: find, cmd: cmd}
	cmd.Flags().StringVar(&c.channel, "channel", "main", "the conversation to join")
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	return c
}

// runs makes body the command's work, and gives its errors their exit status.
func (c *call) runs(body func(ctx context.Context, args []string) error) *cobra.Command {
	c.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer c.hangUp()
		return withStatus(body(cmd.Context(), args))
	}
	return c.cmd
}

// prints is runs for a command that prints replies.
func (c *call) prints(body func(ctx context.Context, args []string) error) *cobra.Command {
	c.cmd.Flags().BoolVar(&c.asJSON, "json", false, "print the reply frame as one line of JSON")
	return c.runs(body)
}
