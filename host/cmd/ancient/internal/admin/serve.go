// Package admin holds the commands of whoever has the home: serving it, and
// giving out and taking back access.
package admin

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/ws/terminal"
)

type finder = func() (home.Home, error)

// Commands returns the commands.
func Commands(find finder) []*cobra.Command {
	return []*cobra.Command{serveCommand(find), tokenCommand(find), pairCommand(find), reloadCommand(find), acceptCommand(find)}
}

func serveCommand(find finder) *cobra.Command {
	var options app.Options
	var jsonLogs bool
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the host", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if options.Home, err = find(); err != nil {
				return err
			}
			slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
			if jsonLogs {
				slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			server, err := app.Serve(options)
			if err != nil {
				return err
			}
			welcome(cmd, server, options.Home)
			select {
			case <-ctx.Done():
			case err = <-server.Failed():
			}
			stop() // a second signal ends the process at once
			slog.Info("shutting down")
			return errors.Join(err, server.Close())
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", "", "address to listen on (default "+app.DefaultListen+", or [server] listen)")
	cmd.Flags().BoolVar(&jsonLogs, "log-json", false, "write the log as JSON lines")
	return cmd
}

func welcome(cmd *cobra.Command, server *app.Server, h home.Home) {
	console := server.URL + "  (`ancient pair` signs a browser in)"
	// The link is a credential: it goes to a person's terminal and never into a log.
	if running := server.App(); running != nil && term.IsTerminal(int(os.Stdout.Fd())) {
		if pairing, err := running.Pair(""); err == nil {
			pairing.URL = server.URL
			console = pairing.Link() + "  (signs in once)"
		}
	}
	program := os.Args[0]
	if cmd.Flags().Changed("home") {
		program += " --home " + terminal.ShellWord(h.Dir)
	}
	_, _ = fmt.Fprintf(cmd.OutOrStdout(), `Ancient is ready.
  Home     %s
  Console  %s

In a second terminal, try:
  %[3]s ask "What is going on?"
  echo hello > %[4]s
  %[3]s ask "Delete hello.txt"

`, h.Dir, console, program, terminal.ShellWord(filepath.Join(h.Workspace(), "hello.txt")))
}
