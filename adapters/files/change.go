package files

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/adapter"
)

// changeDeadline leaves time to hash a disk image, or to copy it to another disk.
const changeDeadline = 6 * time.Hour

// changer is what writing, moving and deleting share. Each step has one fact
// and one effect for every place that it changes, in the same order; the
// facts about their roots come last.
type changer struct{ roots roots }

// change calls apply if the step's facts hold, while no other step can change its places.
func (c changer) change(ctx context.Context, step adapter.Step, count int, apply func([]place) error) error {
	if len(step.Facts) < count || len(step.Effects) != count {
		return errors.New("the step was not planned by this capability")
	}
	places := make([]place, count)
	for i, fact := range step.Facts[:count] {
		var err error
		if places[i], err = c.roots.about(fact); err != nil {
			return err
		}
	}
	release, err := hold(ctx, step.Targets)
	if err != nil {
		return err
	}
	defer release()
	for i, p := range places {
		state, err := p.current(ctx)
		if err != nil {
			return err
		}
		if state != step.Facts[i].Value {
			return adapter.ErrDrift
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return apply(places)
}

// Observe finds a step done, not begun, or overtaken by something else.
func (c changer) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	var found []adapter.Fact
	var details []string
	for _, effect := range call.Step.Effects {
		p, err := c.roots.about(effect)
		if err != nil {
			return adapter.Finding{}, err
		}
		if !slices.Contains(call.Step.Facts, rootFacts(p)[0]) {
			return adapter.Finding{Detail: p.root.title() + " is no longer the folder that was approved"}, nil
		}
		state, err := p.current(ctx)
		if err != nil {
			return adapter.Finding{Status: adapter.Unobservable, Detail: err.Error()}, ctx.Err()
		}
		found, details = append(found, p.fact(state)), append(details, p.String()+": "+state)
	}
	finding := adapter.Finding{Status: adapter.Unobservable, Detail: strings.Join(details, "; ")}
	switch {
	case slices.Equal(found, call.Step.Effects):
		finding.Status = adapter.Done
	case slices.Equal(found, call.Step.Facts[:len(found)]):
		finding.Status = adapter.Absent
	}
	return finding, nil
}

// held maps each target that is being changed to a channel that closes
// afterwards. It outlives a reload of the configuration, as running steps do.
var held sync.Map

func hold(ctx context.Context, targets []string) (release func(), err error) {
	done := make(chan struct{})
	release = func() {
		for _, target := range targets {
			held.CompareAndDelete(target, done)
		}
		close(done)
	}
	for _, target := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		for {
			other, busy := held.LoadOrStore(target, done)
			if !busy {
				break
			}
			select {
			case <-other.(chan struct{}):
			case <-ctx.Done():
				release()
				return nil, ctx.Err()
			}
		}
	}
	return release, nil
}

// stage writes a synced file beside the final one and returns its name. It
// takes its mode and owner from like, or is an ordinary new file if that is nil.
func stage(dir *os.Root, like fs.FileInfo, fill func(*os.File) error) (string, error) {
	name, mode := ".ancient-"+rand.Text()+".tmp", fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	err = fill(file)
	if err == nil && like != nil {
		err = inherit(file, like)
	}
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, dir.Remove(name))
	}
	return name, nil
}

// settle makes a change to a folder's names durable.
func settle(dir *os.Root) error {
	if err := syncFolder(dir); err != nil {
		return fmt.Errorf("the change was made, but the disk did not confirm it (%w), so %w", err, adapter.ErrUnknown)
	}
	return nil
}

// refused explains an error after which p is as it was.
func (p place) refused(err error) error {
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, errChanging) {
		return adapter.ErrDrift
	}
	return p.unusable(err)
}
