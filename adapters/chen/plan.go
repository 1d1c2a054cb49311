package chen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// maxFetches bounds the .torrent files that one request costs a tracker's quota.
	maxFetches = 5
	// maxAlternatives is how many other candidates a review names.
	maxAlternatives = 4
)

// plan chooses a candidate and returns its four steps.
func (j job) plan(ctx context.Context) ([]adapter.Step, error) {
	place, err := j.library.Place(j.episode)
	if err != nil {
		return nil, err
	}
	if len(place.Copies) > 0 {
		return nil, adapter.Lacks(card.NeedsTarget, "the library already has %s: %s", j.episode, j.paths(place.Copies)).
			Remedy("Nothing needs doing. To get another copy, first move that one out of the library.")
	}
	if _, err := os.Stat(j.settings.Downloads); err != nil {
		return nil, adapter.Lacks(card.NeedsTarget, "the downloads folder cannot be read: %v", err).
			Remedy("Create or mount it, or check downloads under [chen] in ancient.toml.")
	}
	// A job that could not finish is better refused before it begins.
	if err := cmp.Or(j.downloader.Probe(ctx), j.server.Probe(ctx)); err != nil {
		return nil, err
	}
	wanted := j.episode
	wanted.Show.Year = cmp.Or(wanted.Show.Year, place.Show.Year)
	ranked, remarks, err := j.search(ctx, wanted)
	if err != nil {
		return nil, err
	}
	chosen, err := j.choose(ctx, ranked, remarks)
	if err != nil {
		return nil, err
	}
	if chosen.earlier, err = j.earlierDownload(ctx, chosen.hash); err != nil {
		return nil, err
	}

	// The later steps follow from the first exactly as they do after drift.
	steps := []adapter.Step{download{j}.step(chosen, nil)}
	ahead := adapter.Call{Request: adapter.Request{Params: j.Params, Expected: adapter.Expected{}}, Ahead: true}
	for i, op := range []string{opPromote, opScan, opStop} {
		for _, effect := range steps[i].Effects {
			ahead.Expected[effect.Subject] = effect.Value
		}
		ahead.Step.Op = op
		step, err := j.Recheck(ctx, ahead)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// choose takes the candidate that was asked for, or the best whose torrent is sound.
func (j job) choose(ctx context.Context, ranked []candidate, remarks []string) (offer, error) {
	first, end := 0, min(len(ranked), maxFetches)
	if j.candidate > len(ranked) {
		return offer{}, adapter.Lacks(card.NeedsParameter, "%s has no candidate %d", j.episode, j.candidate).
			Remedy("Choose one from 1 to %d.", len(ranked))
	} else if j.candidate > 0 {
		first, end = j.candidate-1, j.candidate
	}
	for i := first; i < end; i++ {
		chosen, err := j.fetch(ctx, ranked[i])
		if err == nil && chosen.warning != "" {
			err = errors.New(chosen.warning)
		}
		if err != nil {
			remarks = append(remarks, fmt.Sprintf("candidate %d (%s) was passed over: %v", i+1, ranked[i].Title, err))
			continue
		}
		rank := fmt.Sprintf("candidate %d of %d (%s)", i+1, len(ranked), ranked[i].rankReasons())
		chosen.choice = facts(factRank, strings.Join(append([]string{rank}, remarks...), "; "))
		chosen.choice = append(chosen.choice, j.alternatives(ranked, i)...)
		return chosen, nil
	}
	remedy := "Try again later, or add an indexer."
	if end < len(ranked) {
		remedy = "Try the next: " + j.askFor(end+1)
	}
	return offer{}, adapter.Lacks(card.NeedsTarget, "no usable torrent of %s: %s", j.episode, strings.Join(remarks, "; ")).Remedy("%s", remedy)
}

func (j job) alternatives(ranked []candidate, chosen int) (others []adapter.Fact) {
	for i := chosen + 1; i < len(ranked) && len(others) < maxAlternatives; i++ {
		others = append(others, adapter.Fact{
			Subject: fmt.Sprint(factCandidate, " ", i+1),
			Value:   fmt.Sprintf("%s (%s, %s)", ranked[i].Title, listedSize(ranked[i].Size), ranked[i].rankReasons()),
		})
	}
	if len(others) > 0 {
		others = append(others, adapter.Fact{Subject: factCandidate + "s", Value: "for another, decline this and say: " + j.askFor(chosen+2)})
	}
	return others
}

func (j job) askFor(candidate int) string {
	return fmt.Sprintf("get %s candidate %d", j.episode, candidate)
}

// paths spells out names in the library.
func (j job) paths(names []string) string {
	local := make([]string, len(names))
	for i, name := range names {
		local[i] = j.library.Path(name)
	}
	return strings.Join(local, "; ")
}
