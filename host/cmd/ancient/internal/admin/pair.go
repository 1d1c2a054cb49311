package admin

import (
	"fmt"

	"github.com/mdp/qrterminal/v3"
	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
)

func pairCommand(find finder) *cobra.Command {
	var request app.PairRequest
	cmd := &cobra.Command{
		Use: "pair", Short: "Give a phone or a browser its own token, by a single-use code", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			pairing, err := call(cmd, find, app.OfferPair, request)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			qrterminal.GenerateHalfBlock(pairing.Link(), qrterminal.L, out)
			note := ""
			if pairing.LocalOnly {
				note = "\nThis address works only on this machine. For a phone, serve with --listen 0.0.0.0:7427,\n" +
					"or set [server] public_url to your reverse proxy.\n"
			}
			_, err = fmt.Fprintf(out, "Scan it, or open %s\nThe code %s works once, for %.0f minutes.\n%s",
				pairing.Link(), pairing.Code, app.PairingLife.Minutes(), note)
			return err
		},
	}
	cmd.Flags().StringVar(&request.Name, "name", "", "what to call the device (default its kind and the time)")
	cmd.Flags().StringVar(&request.Principal, "for", "", "the principal whose device it is (default the first operator)")
	return cmd
}
