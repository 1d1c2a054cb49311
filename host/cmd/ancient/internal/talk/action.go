package talk

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/wasm/card"
)

func runCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "run ACTION",
		Short: "Run an approved action and follow it to the end",
		Long: `Run an approved action and follow it to the end. If the facts have changed since the
approval, the new review is printed and the command waits for its decision.
` + statusHelp,
		Args: cobra.ExactArgs(1),
	}, find)
	c.cmd.ValidArgsFunction = c.completeAction(func(a *card.Action) bool { return a.State == card.Approved })
	noWait := c.cmd.Flags().Bool("no-wait", false, "print the first reply and leave")
	return c.prints(func(ctx context.Context, args []string) error {
		if !*noWait {
			c.changed = newWatch()
		}
		if err := c.dial(ctx); err != nil {
			return err
		}
		reply, err := c.host.Execute(ctx, args[0])
		if isDisconnection(err) && !*noWait {
			return c.follow(ctx, args[0], nil, true)
		} else if err != nil {
			return err
		}
		return c.printOrFollow(ctx, reply, true)
	})
}

func statusCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "status ACTION",
		Short: "Show where an action stands",
		Long:  "Show where an action stands. Only with --wait does the exit status say how it ended.\n" + statusHelp,
		Args:  cobra.ExactArgs(1),
	}, find)
	c.cmd.ValidArgsFunction = c.completeAction(nil)
	wait := c.cmd.Flags().Bool("wait", false, "follow the action to its end, without running it")
	c.cmd.Flags().BoolVar(&c.full, "full", false, "show the plan, also after the action has ended, with every step")
	return c.prints(func(ctx context.Context, args []string) error {
		if *wait {
			c.changed = newWatch()
		}
		if err := c.dial(ctx); err != nil {
			return err
		}
		fetch := c.host.Status
		if c.full {
			fetch = c.host.Record
		}
		reply, err := fetch(ctx, args[0])
		switch {
		case err != nil:
			return err
		case *wait:
			return c.printOrFollow(ctx, reply, false)
		case card.Find[*card.Action](reply.Cards) != nil:
			return c.finish(reply, statusOK)
		}
		return c.finish(reply, answerStatus(reply))
	})
}

func cancelCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "cancel ACTION",
		Short: "Withdraw an action, or stop it if it has begun",
		Args:  cobra.ExactArgs(1),
	}, find)
	c.cmd.ValidArgsFunction = c.completeAction(nil)
	return c.prints(func(ctx context.Context, args []string) error {
		if err := c.dial(ctx); err != nil {
			return err
		}
		reply, err := c.host.Cancel(ctx, args[0])
		if err != nil {
			return err
		}
		return c.finish(reply, answerStatus(reply))
	})
}

func undoCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "undo ACTION",
		Short: "Open a review that takes an action back",
		Long: `Open a review of the steps that take an action back. Nothing changes until it is approved
and run. With --wait the command waits for the decision, and runs it.
` + statusHelp,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one action, which "ancient history" lists, or say: ancient ask "undo that"`)
			}
			return nil
		},
	}, find)
	wait := c.cmd.Flags().Bool("wait", false, "wait for the decision, then run the undo and follow it to the end")
	return c.prints(func(ctx context.Context, args []string) error {
		if *wait {
			c.changed = newWatch()
		}
		if err := c.dial(ctx); err != nil {
			return err
		}
		reply, err := c.host.Undo(ctx, args[0])
		if err != nil {
			return err
		}
		return c.printOrFollow(ctx, reply, true)
	})
}
