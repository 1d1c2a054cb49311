package plugincmd

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/wasm/card"
)

func grantCommand(find finder) *cobra.Command {
	var request plugin.GrantRequest
	var yes bool
	cmd := &cobra.Command{
		Use:   "grant NAME [SERVICE=URL | FOLDER=PATH ...]",
		Short: "Show the access that a plugin asks for, and grant it",
		Long: "Show the access that a plugin asks for, and grant it to exactly this version.\n" +
			"A service or folder that you leave out stays as in the last grant, or as the plugin suggests.",
		Example: "  ancient plugin grant notes notes=~/Notes\n  ancient plugin grant homeassistant home=http://192.168.1.5:8123",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "grant without asking")
	cmd.Flags().BoolVar(&request.Dev, "dev", false, "keep the grant for any later build that asks for the same access")
	cmd.Flags().StringSliceVar(&request.NoRead, "no-read", nil, "a `SERVICE` that may be reached only in an authorized action")
	cmd.Flags().StringSliceVar(&request.Read, "read", nil, "lift an earlier --no-read from a `SERVICE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		h, err := find()
		if err != nil {
			return err
		}
		request.Plugin = strings.TrimSuffix(args[0], ".wasm")
		info, err := installed(cmd.Context(), h, request.Plugin)
		if err != nil {
			return err
		}
		if info.Problem != "" && info.Hash == "" {
			return fmt.Errorf("the plugin %s is not loaded: %s", info.Name, info.Problem)
		}
		m, err := manifest.Parse(info.Manifest)
		if err != nil {
			return err
		}
		if m.None() {
			say(cmd, "%s asks for no access, so there is nothing to grant.", info.Name)
			return nil
		}
		if request.Places, err = places(args[1:], m.Access); err != nil {
			return err
		}
		printReasons(cmd, info, m.Access)
		offer, err := app.GrantPlugin.Call(cmd.Context(), h, request)
		if err != nil {
			return err
		}
		printOffer(cmd, request, offer, m.Access)
		if !yes {
			if err := confirm(cmd); err != nil {
				return err
			}
		}
		request.Confirmed = &offer
		if _, err := app.GrantPlugin.Call(cmd.Context(), h, request); err != nil {
			return err
		}
		say(cmd, "Granted.")
		if info, err = installed(cmd.Context(), h, request.Plugin); err == nil && info.Missing != "" {
			printState(cmd, info)
		}
		return nil
	}
	return cmd
}

// places reads NAME=PLACE arguments, making folders absolute for the server.
func places(args []string, asked manifest.Access) (map[string]string, error) {
	places := map[string]string{}
	for _, argument := range args {
		name, place, _ := strings.Cut(argument, "=")
		if place == "" {
			return nil, fmt.Errorf("%q is not SERVICE=URL or FOLDER=PATH", argument)
		}
		if slices.ContainsFunc(asked.Folders, func(f manifest.Folder) bool { return f.Name == name }) {
			var err error
			if place, err = absolute(place); err != nil {
				return nil, err
			}
		}
		places[name] = place
	}
	return places, nil
}

// absolute expands a leading ~, which most shells leave alone after an equals sign.
func absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		dir, err := os.UserHomeDir()
		return filepath.Join(dir, path[1:]), err
	}
	return filepath.Abs(path)
}

func printReasons(cmd *cobra.Command, info plugin.Info, asked manifest.Access) {
	if info.Problem != "" {
		say(cmd, "The newest file is not serving (%s), so this is about the version before it.", info.Problem)
	}
	say(cmd, "%s asks for:", info.Name)
	for _, s := range asked.Services {
		say(cmd, "  - the service %s, saying %q", s.Name, card.VisibleLine(s.Why))
	}
	for _, f := range asked.Folders {
		say(cmd, "  - the folder %s, saying %q", f.Name, card.VisibleLine(f.Why))
	}
	if asked.Store {
		say(cmd, "  - a store of its own")
	}
}

var multicastName = regexp.MustCompile(`https?://[^/:]+\.local[:/]`)

func printOffer(cmd *cobra.Command, request plugin.GrantRequest, offer plugin.Offer, asked manifest.Access) {
	say(cmd, "\nThis grant lets version %.12s:\n  - %s\n", offer.Hash, strings.Join(offer.Access, "\n  - "))
	for _, s := range asked.Services {
		if len(s.Read) > 0 && !slices.Contains(offer.NoRead, s.Name) {
			say(cmd, "Some services change things even on GET. If %s does, add --no-read %[1]s.", s.Name)
		}
	}
	if slices.ContainsFunc(offer.Access, multicastName.MatchString) {
		say(cmd, "Ancient does not use mDNS, so it finds a .local name only if your DNS or hosts file has it. An IP address always works.")
	}
	if request.Dev {
		say(cmd, "With --dev, any later %s.wasm that asks for the same gets it without asking you.", request.Plugin)
	}
}

func confirm(cmd *cobra.Command) error {
	if in, ok := cmd.InOrStdin().(*os.File); !ok || !term.IsTerminal(int(in.Fd())) {
		return errors.New("nothing was granted: run this on a terminal, or add --yes")
	}
	_, _ = fmt.Fprint(cmd.ErrOrStderr(), "Grant this? [y/N] ")
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was granted")
	}
	return nil
}

func revokeCommand(find finder) *cobra.Command {
	return &cobra.Command{
		Use: "revoke NAME", Short: "Withdraw all of a plugin's access, at once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			h, err := find()
			if err != nil {
				return err
			}
			name := strings.TrimSuffix(args[0], ".wasm")
			if _, err := app.RevokePlugin.Call(cmd.Context(), h, name); err != nil {
				return err
			}
			say(cmd, "%s has no access now.", name)
			return nil
		},
	}
}
