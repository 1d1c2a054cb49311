package talk

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

func approvalsCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "approvals",
		Short: "Show every review that waits for a decision",
		Args:  cobra.NoArgs,
	}, find)
	return c.prints(func(ctx context.Context, _ []string) error {
		if err := c.dial(ctx); err != nil {
			return err
		}
		all, err := allPages(func(cursor string) (*card.Reply, error) {
			return c.host.Ask(ctx, client.Question{Text: "What are my pending approvals?", Cursor: cursor})
		})
		if err != nil {
			return err
		}
		if !c.asJSON {
			all.Route = card.Route{} // nobody typed the question
		}
		return c.finish(all, answerStatus(all))
	})
}

// allPages joins the actions and reviews of a queue's pages under its first card.
func allPages(fetch func(cursor string) (*card.Reply, error)) (*card.Reply, error) {
	all, err := fetch("")
	if err != nil {
		return nil, err
	}
	for queue := card.Find[*card.Queue](all.Cards); queue != nil && queue.Cursor != ""; {
		page, err := fetch(queue.Cursor)
		if err != nil {
			return nil, err
		}
		next := card.Find[*card.Queue](page.Cards)
		if next == nil || !next.Available {
			return page, nil
		}
		queue.Cursor, queue.Text = next.Cursor, all.Narration // no more follow
		for _, c := range page.Cards {
			if kind := c.Head().Kind; kind == card.KindAction || kind == card.KindReview {
				all.Cards = append(all.Cards, c)
			}
		}
	}
	return all, nil
}

func capabilitiesCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "capabilities [NAME]",
		Short: "List what can be requested, or show one capability's parameters",
		Args:  cobra.MaximumNArgs(1),
	}, find)
	c.cmd.ValidArgsFunction = c.completeCapability(false)
	return c.prints(func(ctx context.Context, args []string) error {
		if err := c.dial(ctx); err != nil {
			return err
		}
		reply, err := c.host.Catalog(ctx)
		if err != nil {
			return err
		}
		if catalog := card.Find[*card.Catalog](reply.Cards); catalog != nil && len(args) == 1 {
			catalog.Capabilities = slices.DeleteFunc(catalog.Capabilities, func(c card.Capability) bool { return c.Name != args[0] })
			if len(catalog.Capabilities) == 0 {
				return &exit{statusUnavailable, fmt.Sprintf("no capability is called %q: `%s capabilities` lists them", args[0], c.program())}
			}
			if out := c.cmd.OutOrStdout(); !c.asJSON {
				return writeLines(out, c.style(out).Capability(&catalog.Capabilities[0]))
			}
		}
		return c.finish(reply, answerStatus(reply))
	})
}
