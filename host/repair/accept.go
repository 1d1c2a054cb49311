package repair

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// ErrIntact means that there is no break to accept.
var ErrIntact = errors.New("the evidence log is intact, so there is nothing to accept")

// Acceptance says how to accept a break.
type Acceptance struct {
	// Checkpoint is one that was kept elsewhere, and shows the break.
	Checkpoint string `json:"checkpoint,omitempty"`
	// KeepTokens keeps tokens and grants even though their revocation may have been lost.
	KeepTokens bool `json:"keep_tokens,omitempty"`
	DryRun     bool `json:"dry_run,omitempty"`
	// Witness is set when a server has the home.
	Witness *Witness `json:"-"`
}

// Witness is what a running host knows and the files may not show.
type Witness struct {
	// Tree is the log as the host wrote it; Problem, the break that it found, if any.
	Tree    tlog.Tree
	Problem string
}

// Problem returns the break that Accept would record, or ErrIntact.
func (a Acceptance) Problem(ctx context.Context, h home.Home) (string, error) {
	if err := evidence.Require(h); err != nil {
		return "", err
	}
	report, err := evidence.Verify(ctx, h, a.Checkpoint)
	if err != nil {
		return "", err
	}
	problem := report.Problem
	if a.Witness != nil {
		problem = cmp.Or(problem, a.Witness.Problem)
	}
	if _, err := zeus.SoundKeys(h); err != nil && problem == "" {
		problem = "its key cannot be used (" + err.Error() + ")"
	}
	if problem == "" {
		return "", ErrIntact
	}
	return problem, nil
}

// Accept replaces a broken store by one that holds what can be kept of it, with
// no action open, and a record of the break. The broken store stays in a folder
// of the home. Unless this is a dry run, the caller has the home to itself.
func (a Acceptance) Accept(ctx context.Context, h home.Home, problem string, now time.Time) (evidence.Repair, error) {
	keys, renewed, err := zeus.RecoverKeys(h)
	if err != nil {
		return evidence.Repair{}, err
	}
	signed, err := zeus.ReadCheckpoint(h, keys)
	if err != nil {
		signed, _ = evidence.ReadCheckpoint(h) // the public key may outlive the secret; else nothing is proved
	}
	r := &rebuild{
		Repair: evidence.Repair{Problem: problem, Had: signed.N, Checkpoint: signed.Note, Folder: asideName(now), NewKey: renewed},
		home:   h, kind: zeus.KindBreak, now: now, operator: operatorSecret(h),
		summary: "A break was accepted: " + problem, cause: "a break in the evidence was accepted",
	}
	if signed.N == 0 {
		r.Checkpoint = ""
	}
	dir, remove, err := h.Scratch()
	if err != nil {
		return evidence.Repair{}, err
	}
	defer remove()
	path := filepath.Join(dir, "new.db")
	var tree tlog.Tree
	err = readCurrent(h, func(from store.Reader) (err error) {
		r.base, r.later = from, from
		if err := a.survey(ctx, r, signed.Tree); err != nil {
			return err
		}
		surveyed := r.Repair
		tree, err = r.write(ctx, path)
		if _, invalid := errors.AsType[*zeus.Break](err); invalid { // forged records can have consistent hashes
			r.Repair, r.revokeAll, path = surveyed, !a.KeepTokens, filepath.Join(dir, "bare.db")
			r.Kept, r.Proved = 0, false
			tree, err = r.write(ctx, path)
		}
		return err
	})
	if err == nil && !a.DryRun {
		err = r.install(path, tree, keys)
	}
	return r.Repair, err
}

// survey decides how many records stay, and whether any that were lost could have been a revocation.
func (a Acceptance) survey(ctx context.Context, r *rebuild, signed tlog.Tree) error {
	if r.base != nil {
		found, err := takeSurvey(ctx, r.base, signed)
		if err != nil {
			return err
		}
		r.Kept, r.Had, r.Proved = found.Sound, max(r.Had, found.Stored), found.Proved
	}
	whole := r.Proved
	extends := func(tree tlog.Tree) bool {
		r.Had = max(r.Had, tree.N)
		return r.base != nil && zeus.Extends(r.base, r.Kept, tree) == nil
	}
	if a.Witness != nil {
		r.Kept = min(r.Kept, a.Witness.Tree.N) // the host wrote none after these
		whole = extends(a.Witness.Tree) && whole
	}
	if a.Checkpoint != "" {
		kept, err := evidence.OpenKept(r.home, a.Checkpoint)
		if err != nil {
			return err
		}
		if !extends(kept) {
			whole, r.operator = false, "" // operator.token may have been rolled back too
		}
	}
	r.revokeAll = !a.KeepTokens && (!whole || r.Kept < r.Had)
	return nil
}
