package files

import (
	"context"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type deleter struct{ changer }

func (d deleter) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	given, err := decode(request)
	if err != nil {
		return nil, err
	}
	p, state, err := d.existing(ctx, given.Path, request.Expected)
	if err != nil {
		return nil, err
	}
	step := adapter.Step{
		Summary:  "Delete " + p.String(),
		Facts:    append([]adapter.Fact{p.fact(state)}, rootFacts(p)...),
		Effects:  []adapter.Fact{p.fact(absent)},
		Targets:  []string{p.subject()},
		Undo:     "This cannot be undone: no copy is kept.",
		Deadline: changeDeadline,
	}
	switch {
	case state == emptyFolder:
		step.Summary, step.Undo = "Delete the empty folder "+p.String(), "Create the folder again."
	case isFolder(state):
		return nil, adapter.Lacks(card.NeedsTarget, "%s is a folder that is not empty", p).
			Remedy("Delete or move what is in it first, so that a review names each file.")
	case isLink(state):
		step.Summary, step.Undo = "Delete the link "+p.String(), "Create the link again; what it points to is untouched."
	}
	return []adapter.Step{step}, nil
}

// existing returns a place and its state, which is not absent.
func (c changer) existing(ctx context.Context, path string, expected adapter.Expected) (place, string, error) {
	p, err := c.roots.locateEntry(path)
	if err != nil {
		return p, "", err
	}
	state, err := p.foresee(ctx, expected)
	if state == absent {
		err = p.missing()
	}
	return p, state, err
}

func (d deleter) Run(ctx context.Context, call adapter.Call) (result adapter.Result, err error) {
	err = d.change(ctx, call.Step, 1, func(places []place) error {
		p := places[0]
		dir, err := p.openParent(false)
		if err != nil {
			return p.refused(err)
		}
		defer closeQuietly(dir)
		if err := dir.Remove(p.name()); err != nil {
			return p.refused(err)
		}
		result.Text = "Deleted " + p.String()
		return settle(dir)
	})
	return result, err
}
