// Ancient is the runtime between a personal AI and its owner's machines.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	_ "time/tzdata" // clients name their zones, and a container or Windows may have no database

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/admin"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/evidencecmd"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/mcpcmd"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/plugincmd"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/talk"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/trashcmd"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/upkeep"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/wasm/card"
)

// exitError is an error that chooses the exit status.
type exitError interface {
	error
	ExitCode() int
}

func main() {
	plugin.RunWorkerIfAsked()
	control.Offline = app.Offline
	err := rootCommand().Execute()
	if err == nil {
		return
	}
	if err.Error() != "" {
		fmt.Fprintln(os.Stderr, "ancient:", card.Visible(err.Error()))
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	os.Exit(1)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "ancient",
		Short:   "The runtime between a personal AI and its owner's machines",
		Version: app.Version(), SilenceErrors: true, SilenceUsage: true,
	}
	dir := root.PersistentFlags().String("home", "", "the home (default $ANCIENT_HOME, or ancient in the user's configuration folder)")
	find := func() (home.Home, error) { return home.Find(*dir) }
	group := func(title string, commands ...[]*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range slices.Concat(commands...) {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Ask and act:", talk.Commands(find, app.Vocabulary))
	group("Run the host:",
		admin.Commands(find),
		evidencecmd.Commands(find),
		upkeep.Commands(find),
		trashcmd.Commands(find),
		plugincmd.Commands(find),
		mcpcmd.Commands(find),
	)
	return root
}
