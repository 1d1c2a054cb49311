package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/ws/protocol"
)

const (
	// An action of the past is named for its number, after one of these. A call for a broken lamp fails.
	workingLamp = "desk"
	brokenLamp  = "broken"
	// recordsEach is what a gated action adds to the log.
	recordsEach = 4
)

// agents request the actions of the past.
var agents = []string{"wren", "otto", "juno"}

// largeHost serves the large home, which is made once and kept in the cache.
func (b *bench) largeHost() (*host, error) {
	dir := filepath.Join(b.cache, fmt.Sprintf("home-%d", b.records))
	if _, missing := os.Stat(dir); missing != nil {
		log.Printf("making a home of %s records, once", count(b.records))
		unfinished := dir + ".unfinished"
		if err := os.RemoveAll(unfinished); err != nil {
			return nil, err
		}
		h, err := b.openHost(unfinished, "")
		if err == nil {
			err = h.grow(b.records, b.reviews)
		}
		if err != nil {
			return nil, err
		}
		h.stop()
		if err := os.Rename(unfinished, dir); err != nil {
			return nil, err
		}
	}
	h, err := b.openHost(dir, "")
	if err != nil {
		return nil, fmt.Errorf("%w\nIf an older build made that home, delete it", err)
	}
	return h, nil
}

// grow gives a new home a past, through the running host. Agents request the
// actions, and the operator approves them. Every twentieth fails, and the last stay open.
func (h *host) grow(records, reviews int) error {
	defer h.bench.cleanUpTo(len(h.bench.cleanUps))
	tokens := make([]string, len(agents))
	for i, name := range agents {
		var err error
		if tokens[i], err = h.newAgent(name); err != nil {
			return err
		}
	}
	ended := int64(records-reviews) / recordsEach
	var begun atomic.Int64
	var group errgroup.Group
	for i := range crowd {
		agent, err := h.signIn(protocol.Request{Token: tokens[i%len(tokens)], NoEvents: true}, protocol.MessagePack)
		if err != nil {
			return err
		}
		operator, err := h.signIn(protocol.Request{Token: h.token, NoEvents: true}, protocol.MessagePack)
		if err != nil {
			return err
		}
		group.Go(func() error {
			for n := begun.Add(1); n <= ended+int64(reviews); n = begun.Add(1) {
				if err := pastAction(agent, operator, n, n <= ended); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func pastAction(agent, operator *client, n int64, run bool) error {
	name := workingLamp
	if n%20 == 0 {
		name = brokenLamp
	}
	review, err := agent.open(invoke("lamp_set", `{"name":"%s%d"}`, name, n))
	if err != nil || !run {
		return err
	}
	// Only the operator's copy of a review has its binding.
	if review, err = operator.open(protocol.Request{Type: protocol.TypeStatus, Action: review.Action}); err != nil {
		return err
	}
	_, err = operator.request(approveAndRun(review))
	return err
}
