package plugincmd

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/trial"
	"github.com/ancientos/ancient/plugins"
	"github.com/ancientos/ancient/ws/terminal"
)

//go:embed scaffold/*
var scaffold embed.FS

var word = regexp.MustCompile(`[a-z0-9]+`)

// nameOf returns the name that a plugin takes from its folder.
func nameOf(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	const longest = 48 // leaves room for what a capability's name adds
	name := strings.Join(word.FindAllString(strings.ToLower(filepath.Base(absolute)), -1), "_")
	if name == "" || len(name) > longest {
		return "", fmt.Errorf("a plugin takes its folder's name, which needs 1 to %d Latin letters and digits", longest)
	}
	if name[0] <= '9' {
		name = "plugin_" + name
	}
	return name, nil
}

func folderArgument(args []string) (dir, name string, err error) {
	dir = cmp.Or(append(args, ".")...)
	name, err = nameOf(dir)
	return dir, name, err
}

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use: "new DIR", Short: "Write a working Go plugin into a new folder", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, name, err := folderArgument(args)
			if err != nil {
				return err
			}
			if err := writeScaffold(dir, name); err != nil {
				return err
			}
			say(cmd, "Wrote the plugin %s, with the capability %[1]s_hello. Next:\n", name)
			say(cmd, "  ancient plugin test %s\n  ancient plugin build %[1]s --install\n  ancient do %s_hello name=you", terminal.ShellWord(filepath.ToSlash(dir)), name)
			return nil
		},
	}
}

func writeScaffold(dir, name string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 { // any other trouble shows in writing
		return fmt.Errorf("%s is not empty: name a new folder", dir)
	}
	if err := os.CopyFS(dir, plugins.Guest); err != nil {
		return err
	}
	templates, err := fs.Glob(scaffold, "scaffold/*")
	for _, template := range templates {
		text, readErr := scaffold.ReadFile(template)
		target := filepath.Join(dir, strings.TrimSuffix(filepath.Base(template), ".tmpl"))
		err = errors.Join(err, readErr, os.WriteFile(target, bytes.ReplaceAll(text, []byte("NAME"), []byte(name)), 0o644))
	}
	return err
}

func buildCommand(find finder) *cobra.Command {
	var output string
	var install bool
	cmd := &cobra.Command{Use: "build [DIR]", Short: "Compile a Go plugin to one .wasm file", Args: cobra.MaximumNArgs(1)}
	cmd.Flags().StringVarP(&output, "output", "o", "", "the file to write (default DIR/NAME.wasm)")
	cmd.Flags().BoolVar(&install, "install", false, "write it into the home's plugins folder, and say how it loaded")
	cmd.MarkFlagsMutuallyExclusive("output", "install")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, name, err := folderArgument(args)
		if err != nil {
			return err
		}
		if install {
			return buildAndInstall(cmd, find, dir, name)
		}
		output = cmp.Or(output, filepath.Join(dir, name+".wasm"))
		if info, err := os.Stat(output); err == nil && info.IsDir() {
			output = filepath.Join(output, name+".wasm")
		}
		if err := plugin.Build(cmd.Context(), dir, output); err != nil {
			return err
		}
		say(cmd, "%s", output)
		return nil
	}
	return cmd
}

func buildAndInstall(cmd *cobra.Command, find finder, dir, name string) error {
	h, err := find()
	if err != nil {
		return err
	}
	if err := h.Prepare(); err != nil {
		return err
	}
	// go build would neither replace a damaged file nor be sure to write this one whole.
	module, err := plugin.BuildModule(cmd.Context(), dir)
	if err != nil {
		return err
	}
	if err := home.WriteFile(filepath.Join(h.Plugins(), name+".wasm"), module); err != nil {
		return err
	}
	info, err := installed(cmd.Context(), h, name)
	if err != nil {
		return err
	}
	if info.Problem != "" {
		return fmt.Errorf("%s was built, and does not load: %s", name, info.Problem)
	}
	printState(cmd, info)
	printUnaccepted(cmd, h, info)
	return nil
}

func testCommand() *cobra.Command {
	var built string
	var verbose bool
	cmd := &cobra.Command{
		Use: "test [DIR]", Short: "Run a plugin's " + trial.File + " in the sandbox, with no server", Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&built, "module", "", "a .wasm file to test, in place of building DIR with Go")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print the transcript of each case")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, name, err := folderArgument(args)
		if err != nil {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, trial.File))
		if err != nil {
			return err
		}
		cases, err := trial.Parse(text)
		if err != nil {
			return fmt.Errorf("%s:\n%w", trial.File, err)
		}
		var module []byte
		if built != "" {
			module, err = os.ReadFile(built)
		} else {
			module, err = plugin.BuildModule(cmd.Context(), dir)
		}
		if err != nil {
			return err
		}
		bench, err := trial.Open(cmd.Context(), name, module)
		if err != nil {
			return err
		}
		return errors.Join(runCases(cmd, bench, cases, verbose), bench.Close())
	}
	return cmd
}

func runCases(cmd *cobra.Command, bench *trial.Bench, cases []trial.Case, verbose bool) error {
	failed := 0
	for _, c := range cases {
		outcome := bench.Run(cmd.Context(), c)
		verdict, details := "ok  ", ""
		if outcome.Failure != nil {
			failed++
			verdict, details = "FAIL", outcome.Transcript+"\nfailed: "+outcome.Failure.Error()
		} else if verbose {
			details = outcome.Transcript
		}
		say(cmd, "%s %s", verdict, cmp.Or(c.Name, c.Capability, c.Read))
		for line := range strings.Lines(strings.TrimSpace(details)) {
			say(cmd, "       %s", strings.TrimSuffix(line, "\n"))
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d cases failed", failed, len(cases))
	}
	return nil
}
