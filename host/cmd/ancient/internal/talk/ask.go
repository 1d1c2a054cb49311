package talk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
	"github.com/ancientos/ancient/ws/terminal"
)

func askCommand(find finder) *cobra.Command {
	c := newCall(&cobra.Command{
		Use:   "ask TEXT",
		Short: "Send one message: a question, a request or an exact decision",
		Long:  "Send one message and print the reply. A question never acts, and \"yes\" approves nothing.\n" + statusHelp,
		Example: `  ancient ask "What is the current operational posture?"
  ancient ask "Delete the file notes.txt"
  ancient ask "Approve Lich review lich_0123456789ab"`,
	}, find)
	return c.prints(func(ctx context.Context, args []string) error {
		question := client.Question{Text: strings.Join(args, " ")}
		if strings.TrimSpace(question.Text) == "" {
			return errors.New("there is no message: try " + c.program() + ` ask "What is the current operational posture?"`)
		}
		if err := c.dial(ctx); err != nil {
			return err
		}
		out := c.cmd.OutOrStdout()
		stream := terminal.Stream{Style: c.style(out), Out: out}
		if !c.asJSON && stream.Style.Width > 0 {
			question.OnDelta = stream.Add
		}
		reply, err := c.host.Ask(ctx, question)
		streamed := stream.End()
		if err != nil {
			return err
		}
		return c.finish(withoutStreamed(reply, streamed), messageStatus(reply))
	})
}

// withoutStreamed leaves out the model's words, which are on the screen already.
func withoutStreamed(reply *card.Reply, streamed string) *card.Reply {
	if streamed = strings.TrimSpace(card.Visible(streamed)); streamed == "" {
		return reply
	}
	rest := *reply
	rest.Cards = slices.Clone(reply.Cards)
	for i, c := range rest.Cards {
		if model, ok := c.(*card.Report); ok && model.Kind == card.KindModel && strings.TrimSpace(model.Summary) == streamed {
			rest.Cards[i] = card.NewReport(model.Kind, model.Title, "", model.Sections...)
		}
	}
	return &rest
}
