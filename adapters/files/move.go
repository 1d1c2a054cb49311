package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type mover struct{ changer }

func (m mover) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	given, err := decode(request)
	if err != nil {
		return nil, err
	}
	from, state, err := m.existing(ctx, given.From, request.Expected)
	if err != nil {
		return nil, err
	}
	to, err := m.destination(ctx, from, given.To, request.Expected)
	if err != nil {
		return nil, err
	}
	return []adapter.Step{{
		Summary:  fmt.Sprintf("Move %s to %s", from, to),
		Facts:    append([]adapter.Fact{from.fact(state), to.fact(absent)}, rootFacts(from, to)...),
		Effects:  []adapter.Fact{from.fact(absent), to.fact(state)},
		Targets:  []string{from.subject(), to.subject()},
		Undo:     fmt.Sprintf("Move %s back to %s.", to, from),
		Deadline: changeDeadline,
	}}, nil
}

// destination is the free place that path names, or the one inside it if it is a folder.
func (m mover) destination(ctx context.Context, from place, path string, expected adapter.Expected) (place, error) {
	to, err := m.roots.locate(path)
	if err != nil {
		return to, err
	}
	if to.path == "." || strings.HasSuffix(path, "/") || to.willBeFolder(expected) {
		to = to.child(from.name())
	}
	if strings.HasPrefix(to.subject(), from.subject()+"/") {
		return to, adapter.Lacks(card.NeedsTarget, "%s cannot be moved into itself", from).Remedy("Choose a place outside it.")
	}
	state, err := to.foresee(ctx, expected)
	if err == nil && state != absent {
		err = adapter.Lacks(card.NeedsTarget, "%s already exists, and a move never overwrites", to).
			Remedy("Choose another name, or delete that one first.")
	}
	return to, err
}

func (p place) willBeFolder(expected adapter.Expected) bool {
	if state, ok := expected[p.subject()]; ok {
		return isFolder(state)
	}
	info, err := p.stat()
	return err == nil && info.IsDir() || len(p.foreseeNames(nil, expected)) > 0
}

func (m mover) Run(ctx context.Context, call adapter.Call) (result adapter.Result, err error) {
	err = m.change(ctx, call.Step, 2, func(places []place) error {
		err := move(ctx, places[0], places[1], call.Step.Facts[0].Value)
		if err == nil {
			result.Text = fmt.Sprintf("Moved %s to %s", places[0], places[1])
		}
		return err
	})
	return result, err
}

func move(ctx context.Context, from, to place, state string) error {
	source, err := from.openParent(false)
	if err != nil {
		return from.refused(err)
	}
	defer closeQuietly(source)
	target, err := to.openParent(true)
	if err != nil {
		return to.refused(err)
	}
	defer closeQuietly(target)

	renamed := keepDigest(source, from.name())
	switch err := renameNew(source, from.name(), target, to.name()); {
	case err == nil:
		renamed(target, to.name())
		return errors.Join(settle(target), settle(source))
	case !errors.Is(err, errOtherDisk):
		return from.refused(err)
	case isFolder(state) || isLink(state):
		return adapter.Lacks(card.NeedsTarget, "%s is on another disk, and only files are moved between disks", to).
			Remedy("Move the files one by one.")
	}
	return moveByCopy(ctx, source, target, from, to, state)
}

// moveByCopy removes the original only once a checked copy is durable under its final name.
func moveByCopy(ctx context.Context, source, target *os.Root, from, to place, state string) error {
	info, err := source.Lstat(from.name())
	if err != nil {
		return from.refused(err)
	}
	original, err := openSame(source, from.name(), info)
	if err != nil {
		return from.refused(err)
	}
	staged, err := stage(target, info, func(file *os.File) error {
		copied, err := copyHashed(ctx, file, original, info.Size())
		if err == nil && copied != state {
			err = errChanging
		}
		return err
	})
	closeQuietly(original)
	if err != nil {
		return to.refused(err)
	}
	_ = target.Chtimes(staged, time.Time{}, info.ModTime()) // some shares refuse; the content is what was approved
	if err = unchanged(source, from.name(), info); err == nil {
		err = renameNew(target, staged, target, to.name())
	}
	if err != nil {
		return to.refused(errors.Join(err, target.Remove(staged)))
	}
	if err := settle(target); err != nil {
		return err
	}
	if err = unchanged(source, from.name(), info); err == nil {
		err = source.Remove(from.name())
	}
	if err != nil {
		return fmt.Errorf("%s was copied to %s, but the original is still there: %w", from, to, err)
	}
	return settle(source)
}
