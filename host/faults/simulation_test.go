package faults_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/host/faults/stage"
)

const (
	sequencesInAWorld = 200
	rounds            = 14
)

// Each world is one host, on which its sequences move side by side in rounds.
// The host must accept, refuse, end and act exactly as the model does.
func TestTheHostFollowsTheModel(t *testing.T) {
	t.Parallel()
	tally := map[string]int{}
	for i := range size(2, 100_000/sequencesInAWorld) {
		seed := firstSeed(t) + uint64(i)
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, seed, sequencesInAWorld)
			w.play()
			for _, s := range w.sequences {
				if s.id != "" {
					tally["actions"]++
					tally[strings.TrimSpace(fmt.Sprintf("%s %s", s.state, s.outcome))]++
				}
				tally["effects"] += len(s.effects)
				tally["reviews"] += s.reviews
				tally["reviews after drift"] += s.drifts
			}
		})
		if !passed {
			t.Fatalf("to repeat it: ANCIENT_SEED=%d go test ./host/faults -run %s", seed, t.Name())
		}
	}
	for _, what := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%7d %s", tally[what], what)
	}
}

func (w *world) play() {
	for range rounds {
		w.each(func(ctx context.Context, s *sequence) error {
			if s.spare == 0 {
				return nil
			}
			if err := s.move(); err != nil {
				return err
			}
			return s.compare(ctx)
		})
		// After a move of the clock nothing is looked at, so that the next request is the first to meet it.
		if w.happen() {
			w.each(func(ctx context.Context, s *sequence) error {
				if s.spare == 0 {
					return nil
				}
				return s.compare(ctx)
			})
		}
	}
	w.each(func(ctx context.Context, s *sequence) error { return s.compare(ctx) })
	stage.WantIntact(w.t, w.Home)
}

func (w *world) each(do func(context.Context, *sequence) error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range w.sequences {
		group.Go(func() error {
			if err := do(ctx, s); err != nil {
				return fmt.Errorf("sequence %d: %w, after:\n%s", s.index, err, strings.Join(s.history, "\n"))
			}
			return nil
		})
	}
	stage.Must(w.t, group.Wait())
}
