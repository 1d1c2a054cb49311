package talk

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

// completionTime bounds how long a Tab can hang the shell.
const completionTime = 3 * time.Second

// cardsFor fetches what a completion needs. Without a server there is nothing to offer.
func (c *call) cardsFor(fetch func(context.Context) (*card.Reply, error)) []card.Card {
	ctx, cancel := context.WithTimeout(context.Background(), completionTime)
	defer cancel()
	if c.dial(ctx) != nil {
		return nil
	}
	defer c.hangUp()
	reply, err := fetch(ctx)
	if err != nil {
		return nil
	}
	return reply.Cards
}

// offers collects the choices that begin with what is typed.
type offers struct {
	typed   string
	choices []cobra.Completion
}

func (o *offers) add(choice, description string) {
	if strings.HasPrefix(choice, o.typed) && card.VisibleLine(choice) == choice {
		o.choices = append(o.choices, cobra.CompletionWithDesc(choice, terminal.Fit(description, 60)))
	}
}

func (c *call) completeCapability(withParams bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		found, directive := offers{typed: typed}, cobra.ShellCompDirectiveNoFileComp
		catalog := card.Find[*card.Catalog](c.cardsFor(func(ctx context.Context) (*card.Reply, error) { return c.host.Catalog(ctx) }))
		if catalog == nil {
			return nil, directive
		}
		for _, capability := range catalog.Capabilities {
			if len(args) == 0 && (capability.Adapter != "" || !withParams) {
				found.add(capability.Name, capability.Description)
			} else if len(args) > 0 && withParams && capability.Name == args[0] {
				directive |= found.addParams(terminal.Parameters(&capability), args[1:])
			}
		}
		return found.choices, directive
	}
}

func (o *offers) addParams(params []terminal.Parameter, given []string) cobra.ShellCompDirective {
	wantsValue := strings.Contains(o.typed, "=")
	for _, param := range params {
		key := param.Name + "="
		if wantsValue {
			for _, choice := range param.Choices {
				o.add(key+choice, "")
			}
		} else if !slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, key) }) {
			o.add(key, param.Description)
		}
	}
	if wantsValue {
		return cobra.ShellCompDirectiveDefault
	}
	return cobra.ShellCompDirectiveNoSpace
}

// completeAction offers the open actions that suit, or all of them if that is nil.
func (c *call) completeAction(suits func(*card.Action) bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		found := offers{typed: typed}
		open := c.cardsFor(func(ctx context.Context) (*card.Reply, error) {
			return allPages(func(cursor string) (*card.Reply, error) { return c.host.Inbox(ctx, cursor) })
		})
		for _, entry := range open {
			if action, ok := entry.(*card.Action); ok && (suits == nil || suits(action)) {
				found.add(action.ID, terminal.Progress(action))
			}
		}
		return found.choices, cobra.ShellCompDirectiveNoFileComp
	}
}
