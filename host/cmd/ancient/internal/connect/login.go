package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
)

const signInTimeout = 10 * time.Minute

type signInOptions struct {
	clientID string
	port     int
}

func loginCommand(find func() (home.Home, error)) *cobra.Command {
	var options signInOptions
	cmd := &cobra.Command{
		Use: "login NAME", Short: "Sign in to an MCP server that uses OAuth", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := newDialog(cmd, find, answers{})
			if err != nil {
				return err
			}
			setup, err := d.setupWith(args[0])
			if err != nil {
				return err
			}
			return d.signIn(args[0], setup.MCP[args[0]], setup.Registry.Secrets, options)
		},
	}
	cmd.Flags().StringVar(&options.clientID, "client-id", "", "a client that you registered with the server; its secret goes in $ANCIENT_CLIENT_SECRET")
	cmd.Flags().IntVar(&options.port, "port", 0, "the port in that client's redirect address, http://127.0.0.1:PORT/callback")
	return cmd
}

func (d *dialog) signIn(name string, settings mcp.Settings, secrets *adapter.Secrets, options signInOptions) error {
	settings, err := settings.Expand(secrets)
	if err != nil {
		return err
	}
	if settings.URL == "" {
		return errors.New("only a server with a url has a sign-in")
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", options.port))
	if err != nil {
		return err
	}
	returned, mux := make(chan url.Values, 1), http.NewServeMux()
	mux.HandleFunc("GET /callback", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintln(w, "You can close this page and go back to the terminal.")
		select {
		case returned <- r.URL.Query():
		default:
		}
	})
	callback := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = callback.Serve(listener) }() // it ends when it is closed
	defer func() { _ = callback.Close() }()

	ctx, cancel := context.WithTimeout(d.ctx, signInTimeout)
	defer cancel()
	err = mcp.SignIn{
		RedirectURL: "http://" + listener.Addr().String() + "/callback",
		ClientID:    options.clientID, ClientSecret: os.Getenv("ANCIENT_CLIENT_SECRET"),
		Visit: func(ctx context.Context, address string) (url.Values, error) { return d.visit(ctx, address, returned) },
	}.Run(ctx, settings.URL, app.Vault(d.home, name))
	if err != nil {
		return fmt.Errorf("the sign-in to %s failed: %s", name, secrets.Redact(err.Error()))
	}
	d.say("Signed in to %s.", name)
	return nil
}

// visit waits for the browser to come back, or for its last address to be pasted from another machine.
func (d *dialog) visit(ctx context.Context, address string, returned <-chan url.Values) (url.Values, error) {
	d.say("Open this address, and sign in:\n\n  %s\n\nIn a browser on another machine the last page will not load: paste its address here.", address)
	for lines := d.lines(); ; {
		select {
		case query := <-returned:
			return query, nil
		case line, open := <-lines:
			if pasted, err := url.Parse(line); err == nil && pasted.Query().Has("state") {
				return pasted.Query(), nil
			} else if !open {
				lines = nil
			} else if line != "" {
				d.say("That is not the address of the last page, which begins http://127.0.0.1.")
			}
		case <-ctx.Done():
			return nil, fmt.Errorf("nobody signed in within %s", signInTimeout)
		}
	}
}
