package call

import (
	"context"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
)

// Keeper pins the files that a call may change, and keeps them for an undo.
type Keeper interface {
	// Pin adds the state of the files at the absolute paths to step.
	Pin(ctx context.Context, call adapter.Call, step *adapter.Step, paths []string) error
	// Keep checks the pins of call.Step again, keeps the files, and calls run.
	Keep(ctx context.Context, call adapter.Call, run func() (adapter.Result, error)) (adapter.Result, error)
}

// Touches are the files that a call may change.
type Touches struct {
	Keeper Keeper
	// Settings are the paths as they are configured, and Paths fills them.
	Settings []string
	Paths    func(template.Values) ([]string, error)
}

func (t *Touches) identity() (facts []adapter.Fact) {
	if t != nil {
		facts = append(facts, adapter.Fact{Subject: "touches", Value: strings.Join(t.Settings, ", ")})
	}
	return facts
}

func (t *Touches) pin(ctx context.Context, call adapter.Call, step *adapter.Step, values template.Values) error {
	paths, err := t.Paths(values)
	if err != nil {
		return err
	}
	step.Unpinned = false
	err = t.Keeper.Pin(ctx, call, step, paths)
	step.Unpinned = step.Unpinned && step.Preview == ""
	return err
}
