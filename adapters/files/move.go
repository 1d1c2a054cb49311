package files

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func (v *view) planMove(ctx context.Context, given params) ([]adapter.Step, error) {
	return v.planTransfers(ctx, opMove, given)
}

func (v *view) planCopy(ctx context.Context, given params) ([]adapter.Step, error) {
	return v.planTransfers(ctx, opCopy, given)
}

func (v *view) planTransfers(ctx context.Context, op op, given params) (steps []adapter.Step, err error) {
	named, err := v.roots.locate(given.To)
	if err != nil {
		return nil, err
	}
	target, err := v.find(named)
	if err != nil {
		return nil, err
	}
	// A pattern leaves out the folder that its matches go into.
	sources, matched, err := v.selected(given.From, given.Matching, func(e entry) bool { return !e.contains(target.place) })
	if err != nil {
		return nil, err
	}
	for _, from := range sources {
		to := target
		if !matched && target.place == from.place && named.name() != from.name() {
			to, err = v.look(from.parent().child(named.name())) // only the spelling of its name changes
		} else if matched || target.kind == kindFolder || strings.HasSuffix(given.To, "/") {
			to, err = v.find(target.child(from.name()))
		}
		if err != nil {
			return nil, err
		}
		step, err := v.transferStep(ctx, change{Op: op}, from, to)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// transferStep completes c, which is a move or a copy.
func (v *view) transferStep(ctx context.Context, c change, from, to entry) (adapter.Step, error) {
	switch {
	case from.kind == kindAbsent:
		return adapter.Step{}, from.missing()
	case to.kind != kindAbsent:
		return adapter.Step{}, adapter.Lacks(card.NeedsTarget, "%s already exists, and a %s never overwrites", to.place, c.Op).
			Remedy("Choose another name, or delete that one first.")
	case from.contains(to.place):
		return adapter.Step{}, adapter.Lacks(card.NeedsTarget, "%s cannot be put into itself", from.place).Remedy("Choose a place outside it.")
	}
	c.Path, c.To = from.place, to.place
	if c.Op == opCopy {
		state, err := from.wholeState(ctx, afresh)
		file := from.describe(ctx, adapter.FileCopy)
		file.To = to.String()
		step := c.step(fmt.Sprintf("Copy %s to %s", from.place, to.place), file, []string{state, absent}, []string{state})
		step.Undo = "Undoing it deletes the copy."
		return step, err
	}
	if err := v.holdsNoRoot(from); err != nil {
		return adapter.Step{}, err
	}
	state, err := from.state(ctx)
	file := from.describe(ctx, adapter.FileMove)
	file.To = to.String()
	step := c.step(fmt.Sprintf("Move %s to %s", from.place, to.place), file, []string{state, absent}, []string{absent, state})
	step.Undo = "Undoing it moves it back."
	return step, err
}

func (v *view) holdsNoRoot(e entry) error {
	for _, root := range v.roots {
		if e.kind == kindFolder && e.contains(place{root, "."}) {
			return adapter.Lacks(card.NeedsTarget, "%s is or holds %s", e.place, root.title()).
				Remedy("Name what is in it, or first take that root out of ancient.toml.")
		}
	}
	return nil
}

// move renames where it can. Between disks, it removes the original only once
// a copy is durable under its final name.
func (r *run) move(from, to entry) error {
	// Replacing is not tried across disks, as it would fail only after keeping what is there.
	if to.kind == kindAbsent || sameDisk(from.place, to.place) {
		if err := r.install(from, to); !errors.Is(err, errOtherDisk) {
			return err
		}
	}
	unchanged, err := from.watch(r.ctx)
	if err != nil {
		return err
	}
	if err := r.copy(from, to); err != nil {
		return err
	}
	if err = errors.Join(r.sync(), unchanged()); err == nil {
		err = r.destroy(from)
	}
	if err != nil {
		return fmt.Errorf("%s was copied, but the original is still there: %w", r.entry.Path, err)
	}
	return nil
}

func sameDisk(a, b place) bool {
	_, one := nearestDisk(a.parent().onDisk())
	_, other := nearestDisk(b.parent().onDisk())
	return one == other
}
