// Package evidencecmd holds `ancient evidence`.
package evidencecmd

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

type finder = func() (home.Home, error)

// errSaid fails a command whose output has said why.
var errSaid = errors.New("")

// Commands returns the commands.
func Commands(find finder) []*cobra.Command {
	cmd := &cobra.Command{
		Use: "evidence", Short: "Check, read, export and look after the evidence log",
		// Without these a misspelt command would print the help and exit 0, as if intact.
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(verifyCommand(find))
	return []*cobra.Command{cmd}
}

// page is a command's output. What it holds comes from records, so it stays text.
type page struct{ text action.Text }

func (p *page) say(format string, args ...any) {
	p.text.Line(card.VisibleLine(fmt.Sprintf(format, args...)))
}

// finish prints the page, or value if --json was given, and fails unless ok.
func (p *page) finish(cmd *cobra.Command, value any, ok bool) (err error) {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON { // false for a command without the flag
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(value)
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), p.text.String())
	}
	if err == nil && !ok {
		return errSaid
	}
	return err
}

func count[N int | int64](n N, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}
