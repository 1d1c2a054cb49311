package evidencecmd

import (
	"bytes"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ancientos/ancient/host/evidence"
)

func verifyCommand(find finder) *cobra.Command {
	var checkpoint string
	cmd := &cobra.Command{
		Use: "verify", Short: "Check the home's log; exit 0 only if it is intact", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kept, err := readKept(checkpoint)
			if err != nil {
				return err
			}
			return verifyHome(cmd, find, kept)
		},
	}
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "a `FILE` with a checkpoint kept elsewhere, which the log must extend")
	cmd.Flags().Bool("json", false, "print the report as JSON")
	return cmd
}

// readKept returns the checkpoint in a file, or nothing if no file is named.
func readKept(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := os.ReadFile(path)
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if err == nil && len(text) == 0 {
		err = fmt.Errorf("%s is empty, and should hold a checkpoint", path)
	}
	return string(text), err
}

func verifyHome(cmd *cobra.Command, find finder, kept string) error {
	h, err := find()
	if err != nil {
		return err
	}
	report, err := evidence.Verify(cmd.Context(), h, kept)
	if err != nil {
		return err
	}
	var p page
	if report.Intact {
		p.say("The evidence log is intact: %s, %s.", count(report.Records, "record"), count(report.Actions, "action"))
		if unsigned := report.Records - report.Signed; unsigned > 0 {
			p.say("Not signed yet: the last %s, written just now or just before a crash.", count(unsigned, "record"))
		}
		if report.Pruned > 0 {
			p.say("Without content, as the log accounts for: %s.", count(report.Pruned, "record"))
		}
		if kept != "" {
			p.say("It extends the checkpoint that you gave, which covers %s.", count(report.Kept, "record"))
		}
	} else {
		p.say("The evidence log is broken: %s.", report.Problem)
	}
	for _, repair := range report.Repairs {
		p.say("Record %d, %s: %s", repair.Index, repair.At, repair.Summary)
	}
	if !report.Intact && evidence.Exists(h) {
		p.say("Restore a backup with `ancient restore FILE`, or see what `ancient evidence accept --dry-run` would keep.")
	}
	return p.finish(cmd, report, report.Intact)
}
