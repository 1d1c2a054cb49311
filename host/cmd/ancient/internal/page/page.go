// Package page is what the commands that look after a home have in common: how
// they find it, and how they print what they found.
package page

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// Finder returns the home that the command line names.
type Finder = func() (home.Home, error)

// On completes a command that works on the home, and gives it --json.
func On(find Finder, cmd *cobra.Command, run func(h home.Home, args []string, p *Page) error) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p := &Page{Command: cmd}
		h, err := find()
		if err == nil {
			err = run(h, args, p)
		}
		if err != nil {
			return err
		}
		if *asJSON {
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(p.Value)
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), p.text.String())
		}
		if err == nil && p.Failed {
			return errors.New("") // the page has said why
		}
		return err
	}
	return cmd
}

// Page is a command's result: Value for programs, and lines for people.
type Page struct {
	*cobra.Command
	Value any
	// Failed makes the exit status 1.
	Failed bool

	text view.Text
}

// Say adds a line. Its words may come from records, so they stay text.
func (p *Page) Say(format string, args ...any) {
	p.text.Line(card.VisibleLine(fmt.Sprintf(format, args...)))
}

// List adds a line that names things, unless there are none.
func (p *Page) List(label string, things []string) {
	const most = 20
	if len(things) > most {
		p.Say("%s: %s and %d more", label, strings.Join(things[:most], ", "), len(things)-most)
	} else if len(things) > 0 {
		p.Say("%s: %s", label, strings.Join(things, ", "))
	}
}

// Repair adds what accepting a break, or a restore, does to actions and access.
func (p *Page) Repair(r evidence.Repair) {
	p.List("Voided, never to run", r.Voided)
	p.List("Halted, with an unknown outcome", r.Halted)
	if r.Carried > 0 {
		p.Say("Kept only in their last state: %s.", Count(r.Carried, "action"))
	}
	p.List("Revoked", r.Revoked)
	p.List("Still in force", r.Live)
}

// Aside says where a repair put what it replaced.
func (p *Page) Aside(h home.Home, r evidence.Repair) {
	p.Say("What was replaced is in %s.", filepath.Join(h.Dir, r.Folder))
}

// Count returns "1 thing" or "n things".
func Count[N int | int64](n N, thing string) string {
	return english.Plural(int(n), thing, "")
}
