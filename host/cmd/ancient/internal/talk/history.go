package talk

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/wasm/card"
)

// historyPage is the most that the host sends at once.
const historyPage = 200

func historyCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "history [WORDS]",
		Short: "List what was requested and what came of it, the latest first",
		Long:  "List actions, the latest first. WORDS are searched for in titles, names, objectives, errors\nand reasons. The filters combine.",
		Example: `  ancient history --outcome failed --since yesterday
  ancient history --target notes/todo.md
  ancient history --requester claude-code --since 3h --json`,
	}, find)
	var filter card.HistoryFilter
	flags := c.cmd.Flags()
	flags.StringVar(&filter.Target, "target", "", "a file, or a parameter's value")
	flags.StringVar(&filter.Capability, "capability", "", "a capability's name")
	flags.StringVar(&filter.Requester, "requester", "", "who asked")
	flags.StringVar(&filter.Decider, "decider", "", "who approved or declined")
	flags.StringVar(&filter.Outcome, "outcome", "", "succeeded, failed, declined, approved, expired, waiting, running, cancelled, automatic or undone")
	flags.StringVar(&filter.Since, "since", "", "a time such as yesterday, monday, 3h, 14:30 or 2027-03-14")
	flags.StringVar(&filter.Until, "until", "", "a time; the whole of a day that it names is included")
	flags.BoolVar(&filter.Changes, "changes", false, "leave out the actions that only read")
	limit := flags.UintP("limit", "n", 20, "how many to list; 0 lists all")
	return c.prints(func(ctx context.Context, args []string) error {
		if err := c.dial(ctx); err != nil {
			return err
		}
		filter.Text = strings.Join(args, " ")
		reply, err := c.fetchHistory(ctx, filter, cmp.Or(int(min(*limit, math.MaxInt32)), math.MaxInt32))
		if err != nil {
			return err
		}
		return c.finish(reply, answerStatus(reply))
	})
}

// fetchHistory joins pages under the first one's card, up to limit rows.
func (c *call) fetchHistory(ctx context.Context, filter card.HistoryFilter, limit int) (*card.Reply, error) {
	filter.Limit = min(limit, historyPage)
	reply, err := c.host.History(ctx, filter, "")
	if err != nil {
		return nil, err
	}
	for all := card.Find[*card.HistoryPage](reply.Cards); all != nil && all.Cursor != "" && len(all.Rows) < limit; {
		filter.Limit = min(limit-len(all.Rows), historyPage)
		next, err := c.host.History(ctx, filter, all.Cursor)
		if err != nil {
			return nil, err
		}
		page := card.Find[*card.HistoryPage](next.Cards)
		if page == nil {
			return next, nil
		}
		all.Rows, all.Cursor, all.Text = append(all.Rows, page.Rows...), page.Cursor, all.Text+"\n"+page.Text
	}
	return reply, nil
}
