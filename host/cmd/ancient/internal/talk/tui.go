package talk

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/ws/tui"
)

func tuiCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "tui",
		Short: "Open the conversation and the live inbox, full screen",
		Args:  cobra.NoArgs,
	}, find)
	return c.runs(func(ctx context.Context, _ []string) error {
		if terminalWidth(c.cmd.OutOrStdout()) == 0 {
			return errors.New("tui needs a terminal; in a script, use ask or do")
		}
		options, err := c.options("tui")
		if err != nil {
			return err
		}
		return tui.Run(ctx, options, wantsColor())
	})
}
