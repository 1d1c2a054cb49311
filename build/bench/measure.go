package main

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/ws/protocol"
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

// medians takes several figures in each of some rounds, so that a busy moment of
// the machine falls on all alike, and returns the median of each.
func medians(rounds int, measures ...func() (figure, error)) ([]figure, error) {
	all := make([][]figure, len(measures))
	for range rounds {
		for i, measure := range measures {
			f, err := measure()
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], f)
		}
	}
	middle := make([]figure, len(measures))
	for i, figures := range all {
		slices.SortFunc(figures, func(a, b figure) int { return cmp.Compare(a.value, b.value) })
		middle[i] = figures[len(figures)/2]
	}
	return middle, nil
}

// once makes a measure of one run of a job.
func once(job func() error) func() (figure, error) {
	return func() (figure, error) { return median(0, job) }
}

// inTurn returns the median of a measure for each host.
func (b *bench) inTurn(measure func(*host) (figure, error), hosts ...*host) ([]figure, error) {
	var measures []func() (figure, error)
	for _, h := range hosts {
		measures = append(measures, func() (figure, error) { return measure(h) })
	}
	return medians(b.rounds, measures...)
}

// comparison is a job that is measured on a large host and on a small one.
type comparison struct {
	job     string
	measure func(*host) (figure, error)
	target  target
}

// addCompared adds a line for each job. The names say what the two hosts hold.
func (b *bench) addCompared(large, small *host, largeName, smallName string, jobs ...comparison) error {
	for _, c := range jobs {
		figures, err := b.inTurn(c.measure, large, small)
		if err != nil {
			return fmt.Errorf("%s: %w", c.job, err)
		}
		b.add(line{c.job + "; " + largeName, figures[0], smallName, figures[1], c.target})
	}
	return nil
}

// timing measures the median time of a job on a connection of its own.
func timing(job func(*host, *client) error) func(*host) (figure, error) {
	return func(h *host) (figure, error) {
		c, err := h.connect()
		if err != nil {
			return figure{}, err
		}
		defer c.close()
		return median(h.bench.period/20, func() error { return job(h, c) })
	}
}

// repeating measures the median time of a request that changes nothing.
func repeating(request protocol.Request) func(*host) (figure, error) {
	return func(h *host) (figure, error) {
		c, err := h.connect()
		if err != nil {
			return figure{}, err
		}
		defer c.close()
		job, err := c.repeater(request)
		if err != nil {
			return figure{}, err
		}
		return median(h.bench.period/50, job)
	}
}
