// Package trashcmd is `ancient trash`, which lists and empties what is kept for undo.
package trashcmd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/card"
)

// Commands returns `ancient trash`. It works with or without a server.
func Commands(find func() (home.Home, error)) []*cobra.Command {
	open := func() (*trash.Trash, []trash.Entry, error) {
		h, err := find()
		if err != nil {
			return nil, nil, err
		}
		if _, err := os.Stat(h.Dir); err != nil {
			return nil, nil, fmt.Errorf("there is no home at %s", h.Dir)
		}
		t := trash.Open(h.Trash(), trash.Settings{})
		items, err := t.Items()
		return t, items, err
	}
	list := func(cmd *cobra.Command, _ []string) error {
		_, items, err := open()
		if err != nil {
			return err
		}
		return printItems(cmd.OutOrStdout(), items)
	}
	empty := &cobra.Command{Use: "empty [ACTION...]", Short: "Delete for good what is kept, of every action or of these"}
	yes := empty.Flags().BoolP("yes", "y", false, "do not ask first")
	empty.RunE = func(cmd *cobra.Command, actions []string) error {
		t, items, err := open()
		if err == nil {
			items, err = keptBy(items, actions)
		}
		if err != nil {
			return err
		}
		if len(items) == 0 {
			return printItems(cmd.OutOrStdout(), nil)
		}
		if !*yes && term.IsTerminal(int(os.Stdin.Fd())) && !confirmed(cmd, items) {
			return errors.New("nothing was deleted")
		}
		if err := t.Empty(items); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s for good.\n", total(items))
		return err
	}
	root := &cobra.Command{Use: "trash", Short: "List or empty the files that are kept for undo", Args: cobra.NoArgs, RunE: list}
	root.AddCommand(&cobra.Command{Use: "list", Short: "List what is kept, oldest first", Args: cobra.NoArgs, RunE: list}, empty)
	return []*cobra.Command{root}
}

// keptBy returns the items of these actions, or all items if none is named.
func keptBy(items []trash.Entry, actions []string) ([]trash.Entry, error) {
	for _, action := range actions {
		if !slices.ContainsFunc(items, func(e trash.Entry) bool { return e.Action == action }) {
			return nil, fmt.Errorf("nothing is kept for %q; `ancient trash` lists the actions", action)
		}
	}
	return slices.DeleteFunc(items, func(e trash.Entry) bool { return len(actions) > 0 && !slices.Contains(actions, e.Action) }), nil
}

func confirmed(cmd *cobra.Command, items []trash.Entry) bool {
	cmd.PrintErrf("Delete %s for good? This cannot be undone. [y/N] ", total(items))
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func total(items []trash.Entry) string {
	var bytes int64
	for _, e := range items {
		bytes += e.Size
	}
	return fmt.Sprintf("%s (%s)", english.Plural(len(items), "item", ""), humanize.IBytes(uint64(bytes)))
}

func printItems(out io.Writer, items []trash.Entry) error {
	if len(items) == 0 {
		_, err := fmt.Fprintln(out, "The trash is empty.")
		return err
	}
	const minute = "2006-01-02 15:04"
	var text strings.Builder
	text.WriteString("ACTION\tKEPT SINCE\tUNTIL\tSIZE\tPATH\n")
	for _, e := range items {
		fmt.Fprintf(&text, "%s\t%s\t%s\t%s\t%s\n", e.Action, e.Time.Local().Format(minute), e.Until().Local().Format(minute),
			humanize.IBytes(uint64(e.Size)), card.VisibleLine(e.Path))
	}
	fmt.Fprintf(&text, "\n%s. `ancient undo ACTION` brings an action's files back; `ancient trash empty` frees the space.\n", total(items))
	buffered := bufio.NewWriter(out)
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String())
	return errors.Join(err, table.Flush(), buffered.Flush())
}
