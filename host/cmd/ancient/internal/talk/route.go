package talk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
	"github.com/ancientos/ancient/ws/terminal"
)

func routeCommand(find finder, vocabulary func(home.Home) (card.Vocabulary, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "route [TEXT]",
		Short: "Show how a message would be read, with no server",
		Long: `Classify a message in the sandbox and print its route as JSON. Nothing is sent or run.

With no TEXT it reads one {"text": "..."} a line and prints one route a line, in order.
A bad line gets {"error": "...", "line": N} in its place, and the exit status is then 1.`,
		Example: `  ancient route --explain "why did you delete the file?"
  ancient route < messages.jsonl`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	explain := cmd.Flags().Bool("explain", false, "add the trace of how it was decided")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		h, err := find()
		if err != nil {
			return err
		}
		words, err := vocabulary(h)
		if err != nil {
			return err
		}
		core, err := openCore(cmd.Context(), h)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, core.Close()) }()
		core.SetVocabulary(words)
		r := router{classify: core.Route}
		if *explain {
			r.classify = func(text string) (card.Route, error) { return core.Explain(text, nil) }
		}
		if len(args) == 0 {
			return routeLines(r, cmd.InOrStdin(), cmd.OutOrStdout())
		}

		line, err := r.appendRoute(nil, strings.Join(args, " "))
		if err != nil {
			return err
		}
		if terminalWidth(cmd.OutOrStdout()) > 0 {
			var indented bytes.Buffer
			if err := json.Indent(&indented, line, "", "  "); err != nil {
				return err
			}
			line = indented.Bytes()
		}
		_, err = cmd.OutOrStdout().Write(line)
		return err
	}
	return cmd
}

// openCore keeps compiled code in the home, or without one in the user's cache
// folder. The cache only saves time, so routing goes on if neither can be used.
func openCore(ctx context.Context, h home.Home) (*sandbox.Core, error) {
	cache := h.Cache()
	if _, err := os.Stat(cache); err != nil {
		if cache, err = os.UserCacheDir(); err == nil {
			cache = filepath.Join(cache, "ancient")
		}
	}
	if core, err := sandbox.Open(ctx, cache); err == nil {
		return core, nil
	}
	return sandbox.Open(ctx, "")
}

// router writes routes as lines of JSON. Each goroutine needs its own copy.
type router struct {
	classify func(text string) (card.Route, error)
	scratch  []byte
}

func (r *router) appendRoute(out []byte, text string) ([]byte, error) {
	route, err := r.classify(text)
	if err != nil {
		return out, err
	}
	start := len(out)
	r.scratch = route.AppendWire(r.scratch[:0])
	out = wire.AppendJSON(out, string(r.scratch))
	return append(append(out[:start], terminal.JSON(out[start:])...), '\n'), nil
}
