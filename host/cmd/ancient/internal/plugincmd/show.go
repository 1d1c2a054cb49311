package plugincmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/trial"
	"github.com/ancientos/ancient/wasm/card"
)

func listCommand(find finder) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{Use: "list", Short: "List the plugins, and what each lacks", Args: cobra.NoArgs}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		h, err := find()
		if err != nil {
			return err
		}
		infos, err := app.ListPlugins.Call(cmd.Context(), h, struct{}{})
		switch {
		case err != nil:
			return err
		case asJSON:
			return json.NewEncoder(cmd.OutOrStdout()).Encode(infos)
		case len(infos) == 0:
			say(cmd, "There are no plugins. Copy a .wasm file into %s, or start one with `ancient plugin new DIR`.", h.Plugins())
		}
		for _, info := range infos {
			printState(cmd, info)
			printUnaccepted(cmd, h, info)
		}
		return nil
	}
	return cmd
}

func printState(cmd *cobra.Command, info plugin.Info) {
	state := "ready"
	switch {
	case info.Hash == "":
		state = "not loaded"
	case info.Missing != "":
		state = "unavailable"
	case info.Dev:
		state = "ready, keeping its grant across builds"
	}
	say(cmd, "%s  %.12s  %s", info.Name, cmp.Or(info.Hash, "-"), state)
	if len(info.Capabilities) > 0 {
		say(cmd, "  Capabilities: %s", strings.Join(info.Capabilities, ", "))
	}
	if info.Problem != "" {
		say(cmd, "  The newest file is not serving: %s.", info.Problem)
	}
	for _, taken := range info.Taken {
		say(cmd, "  Not registered: %s.", taken)
	}
	if info.Missing != "" {
		say(cmd, "  Missing: %s.\n  Remedy: %s", info.Missing, info.Remediation)
	}
}

// printUnaccepted names the capabilities whose settings in ancient.toml cover another version.
func printUnaccepted(cmd *cobra.Command, h home.Home, info plugin.Info) {
	if _, err := h.Server(); err != nil {
		return // only a running server knows
	}
	changes, _ := app.AcceptChanges.Call(cmd.Context(), h, nil) // a request's review says the same
	var ids []string
	for _, change := range changes {
		if change.Digest == info.Hash {
			ids = append(ids, change.ID())
		}
	}
	if len(ids) > 0 {
		say(cmd, "  You eased the gate for another version, so this one is reviewed. To ease it for this one, run:\n    ancient accept %s", strings.Join(ids, " "))
	}
}

func installed(ctx context.Context, h home.Home, name string) (plugin.Info, error) {
	infos, err := app.ListPlugins.Call(ctx, h, struct{}{})
	if i := slices.IndexFunc(infos, func(info plugin.Info) bool { return info.Name == name }); i >= 0 {
		return infos[i], nil
	}
	return plugin.Info{}, cmp.Or(err, fmt.Errorf("there is no plugin %q in %s", name, h.Plugins()))
}

// uninstalled has a file describe itself in the sandbox, on a temporary home.
func uninstalled(ctx context.Context, path string) (plugin.Info, error) {
	module, err := os.ReadFile(path)
	if err != nil {
		return plugin.Info{}, err
	}
	bench, err := trial.Open(ctx, strings.TrimSuffix(filepath.Base(path), ".wasm"), module)
	if err != nil {
		return plugin.Info{}, err
	}
	return bench.Info, bench.Close()
}

func lookUp(ctx context.Context, find finder, argument string) (plugin.Info, error) {
	name, isFile := strings.CutSuffix(argument, ".wasm")
	if _, err := os.Stat(argument); isFile && (!errors.Is(err, os.ErrNotExist) || name != filepath.Base(name)) {
		return uninstalled(ctx, argument)
	}
	h, err := find()
	if err != nil {
		return plugin.Info{}, err
	}
	return installed(ctx, h, name)
}

func inspectCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "inspect NAME|FILE.wasm", Short: "Show what a plugin offers and asks for", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := lookUp(cmd.Context(), find, args[0])
			if err != nil {
				return err
			}
			printState(cmd, info)
			if info.Hash == "" {
				return nil
			}
			m, err := manifest.Parse(info.Manifest)
			if err != nil {
				return err
			}
			say(cmd, "  Description: %s\n  SHA-256: %s", info.Description, info.Hash)
			printAccess(cmd, info)
			for _, c := range m.Capabilities {
				printCapability(cmd, c)
			}
			if len(m.Reads) > 0 {
				say(cmd, "\n# To let questions use a read, paste its table into ancient.toml.")
			}
			for _, read := range m.Reads {
				say(cmd, "\n%s", observationTable(info, read))
			}
			return nil
		},
	}
}

func printAccess(cmd *cobra.Command, info plugin.Info) {
	switch {
	case len(info.Grants) == 0:
		say(cmd, "\nIt asks for no access.")
	case info.Grants[0].Granted:
		say(cmd, "\nIt may:")
	default:
		say(cmd, "\nIt asks, and has not been granted, to:")
	}
	for _, g := range info.Grants {
		say(cmd, "  - %s", g.Access)
	}
}

func printCapability(cmd *cobra.Command, c manifest.Capability) {
	say(cmd, "\n%s: %s", c.Name, card.VisibleLine(c.Description))
	schema := c.Params.Schema
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		kind := cmp.Or(property.Type, "any")
		if !slices.Contains(schema.Required, name) {
			kind += ", optional"
		}
		say(cmd, "  %s", card.VisibleLine(strings.TrimSuffix(fmt.Sprintf("%s (%s): %s", name, kind, property.Description), ": ")))
	}
	for _, phrase := range c.Phrases {
		say(cmd, "  say: %s", card.VisibleLine(phrase))
	}
}

// observationTable returns TOML in which the plugin's words stay inside strings.
func observationTable(info plugin.Info, read manifest.Read) string {
	quote := func(text string) string { return strconv.Quote(card.VisibleLine(text)) }
	var terms, arguments []string
	for _, term := range read.Terms {
		terms = append(terms, quote(term))
	}
	for _, name := range read.Params.Schema.Required {
		arguments = append(arguments, quote(name)+` = "FILL IN"`)
	}
	return fmt.Sprintf("[observation.%s_%s]\nplugin = %s\nread = %s\npin = %s\ndescription = %s\nterms = [%s]\narguments = {%s}\nagents = false",
		strings.Join(word.FindAllString(strings.ToLower(info.Name), -1), "_"), read.Name,
		quote(info.Name), quote(read.Name), quote(info.Hash), quote(cmp.Or(read.Description, read.Name)),
		strings.Join(terms, ", "), strings.Join(arguments, ", "))
}
