package talk

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/ws/client"
)

const waitHelp = `If the action needs approval, its review is printed and the command waits: decide from
another terminal, the console or a phone. It then runs the action and follows it to the end.
Ctrl+C stops the waiting, not the action.
` + statusHelp

func doCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "do CAPABILITY [key=value ...]",
		Short: "Request an action, wait for its decision, and run it",
		Long:  "Request an action by its capability's name. Values are taken exactly as typed.\n\n" + waitHelp,
		Example: `  ancient do files_list
  ancient do files_write path=todo.md content="buy milk"
  ancient do files_write path=todo.md --file content=./list.md`,
		Args: cobra.MinimumNArgs(1),
	}, find)
	c.cmd.ValidArgsFunction = c.completeCapability(true)
	files := c.cmd.Flags().StringArray("file", nil, "take a parameter from a text file, as `key=PATH`; the path - is standard input")
	return c.requests(func(args []string) (client.Invocation, error) {
		params, err := readParams(args[1:], *files, c.cmd.InOrStdin())
		return client.Invocation{Capability: args[0], Params: params}, err
	})
}

func planCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "plan FILE",
		Short: "Request several steps under one review, from JSON",
		Long: `Request a plan of several steps. FILE, or standard input if it is -, holds:

  {"objective": "Tidy up",
   "steps": [{"capability": "files_move", "params": {"from": "a.txt", "to": "b.txt"}},
             {"capability": "files_delete", "params": {"path": "old.txt"}}]}

` + waitHelp,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt),
	}, find)
	return c.requests(func(args []string) (client.Invocation, error) { return readPlan(args[0], c.cmd.InOrStdin()) })
}

// requests makes the command send the invocation that read builds, and follow its action.
func (c *call) requests(read func(args []string) (client.Invocation, error)) *cobra.Command {
	flags := c.cmd.Flags()
	noWait := flags.Bool("no-wait", false, "print the first reply and leave")
	objective := flags.String("objective", "", "why it is wanted, which the review shows")
	key := flags.String("key", "", "makes a retry safe: the same key returns the same action")
	return c.prints(func(ctx context.Context, args []string) error {
		invocation, err := read(args)
		if err != nil {
			return err
		}
		if invocation.Key = *key; *objective != "" {
			invocation.Objective = *objective
		}
		if !*noWait {
			c.changed = newWatch()
		}
		if err := c.dial(ctx); err != nil {
			return err
		}
		reply, err := c.host.Invoke(ctx, invocation)
		if isDisconnection(err) {
			return fmt.Errorf("%w, and the request may have been taken: check before repeating it, or use --key", err)
		} else if err != nil {
			return err
		}
		return c.printOrFollow(ctx, reply, true)
	})
}
