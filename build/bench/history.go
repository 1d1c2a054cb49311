package main

import (
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// page is how many reviews fill a page of the queue.
const page = 50

// history compares a home with a long past to an empty one. A queue of one page
// costs more to send than none, so it also compares with a home of one page.
func (b *bench) history() error {
	large, err := b.openHost(filepath.Join(b.cache, fmt.Sprintf("home-%d", b.records)), "")
	if err != nil {
		return fmt.Errorf("%w\nIf an older build made that home, delete it", err)
	}
	if err := large.grow(b.records, b.reviews); err != nil {
		return err
	}
	empty, err := b.newHost("")
	if err != nil {
		return err
	}
	small, err := b.newHost("")
	if err != nil {
		return err
	}
	if err := small.grow(0, page); err != nil {
		return err
	}
	suffix := fmt.Sprintf("; %s records, %s open reviews", count(b.records), count(b.reviews))
	within := atMost(1.5)
	for _, base := range []struct {
		name string
		host *host
	}{{"an empty home", empty}, {"a home of 50 open reviews", small}} {
		var worst line
		for _, intent := range slices.Sorted(maps.Keys(reports)) {
			ours, theirs, err := b.compare(large, base.host, repeating(question(reports[intent])))
			if err != nil {
				return err
			}
			if ours.value*worst.theirs.value >= worst.ours.value*theirs.value {
				worst = line{"The report that slows most, " + string(intent) + suffix, ours, base.name, theirs, within}
			}
		}
		ours, theirs, err := b.compare(large, base.host, repeating(question(pending)))
		if err != nil {
			return err
		}
		b.add(worst, line{"The queue" + suffix, ours, base.name, theirs, within})
	}
	for _, job := range []struct {
		name    string
		measure func(*host) (figure, error)
	}{{"Start to first answer", (*host).startTime}, {"A cycle", (*host).cycleTime}} {
		ours, theirs, err := b.compare(large, empty, job.measure)
		if err != nil {
			return err
		}
		b.add(line{job.name + suffix, ours, "an empty home", theirs, within})
	}
	ours, theirs, err := b.compare(large, small, repeating(protocol.Request{Type: protocol.TypeInbox}))
	if err != nil {
		return err
	}
	b.add(line{job: "The inbox's first page" + suffix, ours: ours, peer: "a home of 50 open reviews", theirs: theirs})
	if err := b.addMedian("Every page of the inbox"+suffix, large.walkInbox); err != nil {
		return err
	}
	return b.addMedian("`ancient evidence verify`"+suffix, func() error {
		_, err := large.command("evidence", "verify")
		return err
	})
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

func (h *host) cycleTime() (figure, error) {
	c, err := h.connect()
	if err != nil {
		return figure{}, err
	}
	defer c.close()
	return median(h.bench.period/10, func() error { return c.cycle(nextLamp()) })
}

func (h *host) walkInbox() error {
	c, err := h.connect()
	if err != nil {
		return err
	}
	defer c.close()
	for cursor := ""; ; {
		reply, err := c.request(protocol.Request{Type: protocol.TypeInbox, Cursor: cursor})
		if err != nil {
			return err
		}
		if cursor = card.Find[*card.Queue](reply.Cards).Cursor; cursor == "" {
			return nil
		}
	}
}

// grow brings a home up to a size, through the running host.
func (h *host) grow(records, reviews int) error {
	defer h.bench.cleanUpTo(len(h.bench.cleanUps))
	clients, err := several(crowd, h.connect)
	if err != nil {
		return err
	}
	for {
		have, err := h.metric("evidence_records")
		if err != nil {
			return err
		}
		if int(have) >= records {
			break
		}
		log.Printf("making the large home, once: %s of %s records", count(int(have)), count(records))
		if err := share(clients, max(crowd, records/40), func(c *client) error { return c.cycle(nextLamp()) }); err != nil {
			return err
		}
	}
	open, err := h.metric("actions_awaiting")
	if err != nil {
		return err
	}
	return share(clients, reviews-int(open), func(c *client) error {
		_, err := c.open(nextLamp())
		return err
	})
}

// share does a job n times among the clients.
func share(clients []*client, n int, job func(*client) error) error {
	var begun atomic.Int64
	var group errgroup.Group
	for _, c := range clients {
		group.Go(func() (err error) {
			for err == nil && begun.Add(1) <= int64(n) {
				err = job(c)
			}
			return err
		})
	}
	return group.Wait()
}
