package evidencecmd

import (
	"archive/zip"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/mod/sumdb/note"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
)

const keyUsage = "the public `KEY` of the home that made the export, or a file with it, such as its evidence.pub"

func verifyCommand(find page.Finder) *cobra.Command {
	var checkpoint, key string
	cmd := &cobra.Command{
		Use: "verify [EXPORT --key KEY]", Short: "Check the home's log, or an export; exit 0 only if it is intact",
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "a `FILE` with a checkpoint kept elsewhere, which the home's log must extend")
	cmd.Flags().StringVar(&key, "key", "", keyUsage)
	cmd.MarkFlagsMutuallyExclusive("checkpoint", "key")
	return page.On(unlessKey(find, &key), cmd, func(h home.Home, args []string, p *page.Page) error {
		if len(args) == 1 {
			return verifyExport(p, args[0], key)
		}
		if key != "" {
			return errors.New("--key is for an export: name one")
		}
		if cmd.Flags().Changed("checkpoint") && checkpoint == "" {
			return errors.New("--checkpoint needs a file")
		}
		kept, err := readText(checkpoint)
		if err != nil {
			return err
		}
		return verifyHome(p, h, kept)
	})
}

// unlessKey looks for no home when an export is being checked, which may be where there can be none.
func unlessKey(find page.Finder, key *string) page.Finder {
	return func() (home.Home, error) {
		if *key != "" {
			return home.Home{}, nil
		}
		return find()
	}
}

func verifyHome(p *page.Page, h home.Home, kept string) error {
	report, err := evidence.Verify(p.Context(), h, kept)
	if err != nil {
		return err
	}
	if _, absent := h.Server(); absent == nil && report.Intact {
		// Only the server can tell a record that it did not write from one that it has yet to sign.
		if server, err := app.Inspect.Call(p.Context(), h, false); err == nil && server.Break != "" {
			report.Intact, report.Problem = false, server.Break
		}
	}
	if p.Value, p.Failed = report, !report.Intact; !evidence.Exists(h) {
		p.Say("%s.", report.Problem)
		return nil
	}
	if report.Intact {
		sayIntact(p, report, kept != "")
	} else {
		p.Say("The evidence log is broken: %s.", report.Problem)
	}
	for _, repair := range report.Repairs {
		p.Say("Record %d, %s: %s.", repair.Index, repair.At, repair.Summary)
	}
	if !report.Intact {
		p.Say("Restore a backup with `ancient restore FILE`, or see what `ancient evidence accept --dry-run` would keep.")
	}
	return nil
}

func sayIntact(p *page.Page, report evidence.Report, kept bool) {
	p.Say("The evidence log is intact: %s, %s.", page.Count(report.Records, "record"), page.Count(report.Actions, "action"))
	if unsigned := report.Records - report.Signed; unsigned > 0 {
		p.Say("Not signed yet: the last %s, written just now or just before a crash.", page.Count(unsigned, "record"))
	}
	if report.Pruned > 0 {
		p.Say("Without content, as the log accounts for: %s.", page.Count(report.Pruned, "record"))
	}
	if kept {
		p.Say("It extends the checkpoint that you gave, which covers %s.", page.Count(report.Kept, "record"))
	}
}

// errNotIntact wraps what is wrong with an export, as against the command.
var errNotIntact = errors.New("the export is not intact")

// withBundle runs use on an export that has been verified.
func withBundle(path, key string, use func(*evidence.Bundle) error) error {
	verifier, err := readKey(key)
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) {
		return fmt.Errorf("%w: %s is not an export, or is cut short", errNotIntact, path)
	} else if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }() // it wrote nothing
	bundle, err := evidence.OpenBundle(&archive.Reader, verifier)
	if err != nil {
		return fmt.Errorf("%w: %w", errNotIntact, err)
	}
	return use(bundle)
}

func readKey(key string) (note.Verifier, error) {
	if key == "" {
		return nil, errors.New("an export is checked against a key that you trust: add --key with the evidence.pub of the home that made it")
	}
	if verifier, err := note.NewVerifier(strings.TrimSpace(key)); err == nil {
		return verifier, nil
	}
	text, err := readText(key)
	if err == nil {
		if verifier, err := note.NewVerifier(text); err == nil {
			return verifier, nil
		}
	}
	// What was given is not repeated: it may be the secret key.
	return nil, errors.New("--key is neither a public key nor a file that holds one, such as evidence.pub")
}

func verifyExport(p *page.Page, path, key string) error {
	type verdict struct {
		Intact  bool   `json:"intact"`
		Problem string `json:"problem,omitempty"`
		*evidence.Bundle
	}
	err := withBundle(path, key, func(b *evidence.Bundle) error {
		p.Value = verdict{Intact: true, Bundle: b}
		p.Say("The export is intact: %s and %s, from a log of %s on %s.", page.Count(b.Records, "record"),
			page.Count(len(b.Modules), "module"), page.Count(b.Size, "record"), b.At.Format(time.RFC3339))
		for _, a := range b.Actions {
			extent := "complete"
			if !a.Ended {
				extent = "complete as of the export"
			}
			p.Say("%s  %s, %s: %s", a.ID, page.Count(a.Records, "record"), extent, a.Summary)
		}
		if b.Pruned > 0 {
			p.Say("Pruned before the export: %s.", page.Count(b.Pruned, "record"))
		}
		p.List("Modules that the home no longer had", b.Lacking)
		return nil
	})
	if errors.Is(err, errNotIntact) {
		problem := strings.TrimPrefix(err.Error(), errNotIntact.Error()+": ")
		p.Value, p.Failed = verdict{Problem: problem}, true
		p.Say("The export is not intact: %s.", problem)
		return nil
	}
	return err
}
