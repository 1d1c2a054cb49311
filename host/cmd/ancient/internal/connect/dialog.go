package connect

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/adapters/mcp"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

// dialog is one run of a command, with the operator at the other end.
type dialog struct {
	ctx  context.Context
	home home.Home
	out  io.Writer
	// lines are what the operator types. It is closed at the end of the input.
	lines func() <-chan string
	answers
}

// answers are those given as flags.
type answers struct{ yes, reads bool }

func (a *answers) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.yes, "yes", "y", false, "make the change without asking")
	cmd.Flags().BoolVar(&a.reads, "automatic-reads", false, "let the tools that claim to only read run without approval")
}

func newDialog(cmd *cobra.Command, find func() (home.Home, error), given answers) (*dialog, error) {
	h, err := find()
	return &dialog{ctx: cmd.Context(), home: h, out: cmd.OutOrStdout(), answers: given, lines: sync.OnceValue(func() <-chan string {
		lines := make(chan string)
		go func() {
			defer close(lines)
			for typed := bufio.NewScanner(cmd.InOrStdin()); typed.Scan(); {
				lines <- strings.TrimSpace(typed.Text())
			}
		}()
		return lines
	})}, err
}

// say prints a line. Settings and servers supply much of it, so it is made safe for a terminal.
func (d *dialog) say(format string, args ...any) {
	_, _ = fmt.Fprintln(d.out, card.Visible(fmt.Sprintf(format, args...))) // nobody is left to tell
}

func (d *dialog) ask(question string) bool {
	_, _ = fmt.Fprintf(d.out, "\n%s [y/N] ", question) // no answer is a no
	answer, typed := <-d.lines()
	if !typed {
		d.say("")
	}
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes")
}

func (d *dialog) confirm() error {
	if d.yes || d.ask("Make this change?") {
		return nil
	}
	return errors.New("nothing was changed; answer y, or add --yes")
}

// showServers prints the tables that will be added.
func (d *dialog) showServers(servers []*server) error {
	if len(servers) > 0 {
		d.say("\nAdd to %s:", d.home.Config())
	}
	for _, s := range servers {
		text, err := tomlTable([]string{"mcp", s.name}, s.table())
		if err != nil {
			return err
		}
		d.say("\n  %s", strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  "))
		for _, name := range slices.Sorted(maps.Keys(s.keys)) {
			d.say("  # {secret.%s} is kept in %s, and hidden wherever it turns up", name, secretFile(name))
		}
		if d.exposesHome(s) {
			d.say("  # Warning: this server can reach Ancient's home, %s. A call that reads operator.token there\n"+
				"  # lets an agent approve its own requests, so none of its tools is offered as automatic. Give it a narrower folder.", d.home.Dir)
		}
	}
	return nil
}

func (d *dialog) exposesHome(s *server) bool { return slices.ContainsFunc(s.Folders(), d.home.Exposes) }

// offerReads starts the servers, and asks once about all the tools that claim to only read.
func (d *dialog) offerReads(servers []*server) {
	if len(servers) == 0 {
		return
	}
	d.say("\nStarting the servers to list their tools.")
	offers, problems := make([][]mcp.Offer, len(servers)), make([]error, len(servers))
	var inspecting sync.WaitGroup
	for i, s := range servers {
		inspecting.Go(func() { offers[i], problems[i] = d.inspect(s) })
	}
	inspecting.Wait()
	reads, count := make([][]string, len(servers)), 0
	for i, s := range servers {
		if errors.Is(problems[i], mcp.ErrLoginNeeded) && !d.yes && d.ask(s.name+" needs a sign-in. Sign in now?") {
			if problems[i] = d.signIn(s.name, s.Settings, adapter.NewSecrets(s.keys, nil), signInOptions{}); problems[i] == nil {
				offers[i], problems[i] = d.inspect(s)
			}
		}
		if problems[i] != nil {
			d.say("\n%s is not ready, and Ancient will keep trying: %v", s.name, problems[i])
		} else if reads[i] = d.listReads(s, offers[i]); len(reads[i]) > 0 {
			count += len(reads[i])
		}
	}
	if count == 0 || !d.reads && (d.yes || !d.ask("That is the servers' own word. Let these tools run without approval, for as long as their definitions stay the same?")) {
		d.say("\nEvery call will ask for your approval. automatic_reads in ancient.toml changes that.")
		return
	}
	for i, s := range servers {
		s.AutomaticReads = reads[i]
	}
	d.say("\nThese will run without approval. Every other call will ask for it.")
}

func (d *dialog) inspect(s *server) ([]mcp.Offer, error) {
	settings := s.Settings
	settings.Vault = app.Vault(d.home, s.name)
	return mcp.Inspect(d.ctx, s.name, settings, adapter.NewSecrets(s.keys, nil))
}

// listReads prints the tools that claim to only read, and returns each with the hash of its definition.
func (d *dialog) listReads(s *server, offers []mcp.Offer) (reads []string) {
	total := len(offers)
	if offers = slices.DeleteFunc(offers, func(o mcp.Offer) bool { return !o.ClaimsReadOnly }); len(offers) == 0 || d.exposesHome(s) {
		d.say("\n%s: connected (tools: %d).", s.name, total)
		return nil
	}
	d.say("\n%s: connected (tools: %d). These claim to only read:", s.name, total)
	for _, o := range offers {
		sentence, _, _ := strings.Cut(strings.Join(strings.Fields(o.Description), " "), ". ")
		d.say("  %-28s %s", o.Name, card.Clip(sentence, 90))
		reads = append(reads, o.Name+"@"+o.Pin[:16])
	}
	return reads
}
