package chen

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
)

// seedingDeadline is allowed beyond the minimum time, for a ratio that is slow
// to come. When it passes, the torrent is left seeding.
const seedingDeadline = 90 * day

// stopSeeding is the last step.
type stopSeeding struct{ job }

// minimums reads the two facts; "none" reads as zero.
func (s stopSeeding) minimums() (ratio float64, seedTime time.Duration) {
	ratio, _ = strconv.ParseFloat(s.inherited(factRatio), 64)
	seedTime, _ = time.ParseDuration(s.inherited(factSeedTime))
	return ratio, seedTime
}

func (s stopSeeding) recheck(ctx context.Context) (adapter.Step, error) {
	if !s.Ahead {
		if _, err := s.due(ctx); err != nil {
			return adapter.Step{}, err
		}
	}
	summary := "Stop seeding"
	ratio, seedTime := s.minimums()
	if ratio > 0 || seedTime > 0 {
		summary += " once the indexer's minimums are met"
	}
	hash := s.inherited(factHash)
	return adapter.Step{
		Op:         opStop,
		Summary:    summary,
		Facts:      facts(factRatio, s.inherited(factRatio), factSeedTime, s.inherited(factSeedTime), factHash, hash),
		Targets:    []string{"torrent " + hash},
		Undo:       "Start the torrent again in qBittorrent. It and its files are kept.",
		Deadline:   seedTime + seedingDeadline,
		Repeatable: true,
	}, nil
}

// due returns the torrent if it is time to stop it, and nil if it is stopped or gone.
func (s stopSeeding) due(ctx context.Context) (*transfer, error) {
	t, err := s.own(ctx)
	if t == nil || t.Stopped() {
		return nil, err
	}
	var owed []string
	ratio, seedTime := s.minimums()
	if !t.Reached(ratio) {
		owed = append(owed, fmt.Sprintf("ratio %.2f of %g", math.Floor(100*t.Ratio)/100, ratio))
	}
	if t.seeded() < seedTime {
		owed = append(owed, shortDuration(t.seeded())+" of "+shortDuration(seedTime))
	}
	if len(owed) > 0 {
		return nil, &adapter.Wait{Reason: "seeding: " + strings.Join(owed, ", "), After: pollInterval(t.SeedingTime, 10*time.Minute)}
	}
	return t, nil
}

func (t *transfer) seeded() time.Duration { return time.Duration(t.SeedingTime) * time.Second }

func (s stopSeeding) run(ctx context.Context) (string, error) {
	t, err := s.due(ctx)
	if err == nil && t != nil {
		err = s.downloader.Stop(ctx, t.Transfer)
	}
	switch {
	case err != nil:
		return "", err
	case t == nil:
		return s.episode.String() + " is in the library. The torrent had already stopped seeding.", nil
	}
	return s.episode.String() + " is in the library. qBittorrent was told to stop seeding.", nil
}

func (s stopSeeding) observe(ctx context.Context) (adapter.Finding, error) {
	t, err := s.own(ctx)
	switch {
	case err != nil:
		return adapter.Finding{}, err
	case t == nil:
		return adapter.Finding{Status: adapter.Done, Detail: "the torrent is no longer in qBittorrent"}, nil
	case t.Stopped() || t.Failed():
		detail := fmt.Sprintf("the torrent is %s after %s of seeding", t.State, shortDuration(t.seeded()))
		if t.Ratio >= 0 {
			detail += fmt.Sprintf(", at ratio %.2f", t.Ratio)
		}
		return adapter.Finding{Status: adapter.Done, Detail: detail}, nil
	case s.Recovering:
		return adapter.Finding{Status: adapter.Absent, Detail: "the torrent is still seeding"}, nil
	}
	return adapter.Finding{Status: adapter.Underway, Detail: "waiting for qBittorrent to stop the torrent", After: pollInterval(t.SeedingTime, 5*time.Second)}, nil
}
