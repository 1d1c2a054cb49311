package main

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// crowd is the number of clients of the rows that have many.
const crowd = 64

// rate has each worker repeat job, with one in flight, first to warm up and
// then for the period. It returns the jobs a second.
func rate(workers int, period time.Duration, job func(worker int) error) (float64, error) {
	var done atomic.Int64
	var start time.Time
	for _, length := range []time.Duration{period / 4, period} {
		done.Store(0)
		start = time.Now()
		var group errgroup.Group
		for worker := range workers {
			group.Go(func() error {
				for {
					if err := job(worker); err != nil {
						return err
					}
					if done.Add(1); time.Since(start) >= length {
						return nil
					}
				}
			})
		}
		if err := group.Wait(); err != nil {
			return 0, err
		}
	}
	return float64(done.Load()) / time.Since(start).Seconds(), nil
}

// timings are sorted.
type timings []time.Duration

func (t timings) median() figure { return milliseconds(t[len(t)/2]) }
func (t timings) p99() figure    { return milliseconds(t[len(t)*99/100]) }

// timeEach times job again and again for the period, and at least once.
func timeEach(period time.Duration, job func() error) (timings, error) {
	var all timings
	for begun := time.Now(); len(all) == 0 || time.Since(begun) < period; {
		start := time.Now()
		if err := job(); err != nil {
			return nil, err
		}
		all = append(all, time.Since(start))
	}
	slices.Sort(all)
	return all, nil
}

func median(period time.Duration, job func() error) (figure, error) {
	times, err := timeEach(period, job)
	if err != nil {
		return figure{}, err
	}
	return times.median(), nil
}

// addMedian adds the median time of a job that has no peer.
func (b *bench) addMedian(name string, job func() error) error {
	ours, err := median(b.period/2, job)
	if err == nil {
		b.add(line{job: name, ours: ours})
	}
	return err
}

// inTurn measures the hosts by turns, so that a busy moment of the machine falls
// on all alike, and returns the median figure of each.
func (b *bench) inTurn(measure func(*host) (figure, error), hosts ...*host) ([]figure, error) {
	all := make([][]figure, len(hosts))
	for range b.rounds {
		for i, h := range hosts {
			f, err := measure(h)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], f)
		}
	}
	medians := make([]figure, len(hosts))
	for i, figures := range all {
		slices.SortFunc(figures, func(a, b figure) int { return cmp.Compare(a.value, b.value) })
		medians[i] = figures[len(figures)/2]
	}
	return medians, nil
}

func (b *bench) compare(large, base *host, measure func(*host) (figure, error)) (ours, theirs figure, err error) {
	figures, err := b.inTurn(measure, large, base)
	if err != nil {
		return figure{}, figure{}, err
	}
	return figures[0], figures[1], nil
}
