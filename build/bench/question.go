package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

const (
	posture = "What is the current operational posture?"
	pending = "What are my pending approvals?"
	// changeEvery paces the cycles that change the state while questions are asked.
	changeEvery = 10 * time.Millisecond
)

// reports holds a question for each of the Oracle's reports.
var reports = map[card.Intent]string{
	card.OperationalAwareness:       posture,
	card.CoordinationAwareness:      "Who is connected and what are they doing?",
	card.TopologyInspection:         "Show operational topology",
	card.ReplayInspection:           "Show replay continuity",
	card.CapabilityInspection:       "What capabilities are available?",
	card.GovernanceInspection:       "What governance boundaries exist?",
	card.WorkflowStateAnalysis:      "What workflows are blocked?",
	card.CoordinationProposalReview: "What coordination risks exist?",
	card.ConstitutionalInspection:   "What constitutional risks exist?",
	card.AdvisorySynthesis:          "Reality-check this project.",
}

func isReport(intent card.Intent) bool { return reports[intent] != "" }

// questions returns the unseen sentences that ask for a report and get one.
func (h *host) questions() (texts []string, err error) {
	sentences, err := unseen()
	if err != nil {
		return nil, err
	}
	c, err := h.connect()
	if err != nil {
		return nil, err
	}
	defer c.close()
	for _, s := range sentences {
		if !isReport(s.Want[0]) {
			continue
		}
		// Some get an unavailable card, rightly. A lost connection shows below.
		reply, err := c.ask(s.Text)
		if err == nil && slices.Contains(s.Want, reply.Route.Intent) && len(reply.Cards) > 0 {
			texts = append(texts, s.Text)
		}
	}
	if len(texts) == 0 {
		return nil, errors.New("no question was answered with cards")
	}
	return texts, nil
}

// askers connects workers, and returns a job that has one ask the next question.
func (h *host) askers(workers int, subprotocol string, texts []string) (func(worker int) error, error) {
	clients, err := several(workers, func() (*client, error) { return h.connectWith(subprotocol) })
	if err != nil {
		return nil, err
	}
	frames := make([][]byte, len(texts))
	for i, text := range texts {
		if frames[i], err = clients[0].encode(question(text)); err != nil {
			return nil, err
		}
	}
	var turn atomic.Int64
	return func(worker int) error {
		return clients[worker].expect(frames[int(turn.Add(1))%len(frames)], protocol.TypeReply)
	}, nil
}

func (b *bench) question() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	texts, err := h.questions()
	if err != nil {
		return err
	}
	echo, err := b.echoes()
	if err != nil {
		return err
	}
	for _, variant := range []struct {
		name, subprotocol string
		changing          bool
		share, p99        target
	}{
		{"msgpack, steady state", protocol.MessagePack, false, atLeast(0.25), atMost(1)},
		{"JSON, steady state", protocol.JSON, false, target{}, target{}},
		{"msgpack, amid %.0f cycles/s", protocol.MessagePack, true, atLeast(0.25), atMost(1)},
	} {
		kept := len(b.cleanUps)
		ask, err := h.askers(crowd, variant.subprotocol, texts)
		if err != nil {
			return err
		}
		var speed float64
		name, err := h.amid(variant.name, variant.changing, func() (err error) {
			speed, err = rate(crowd, b.period, ask)
			return err
		})
		if err != nil {
			return err
		}
		b.add(line{"A question answered with cards; 64 clients, " + name, perSecond(speed), "a bare 2 KB echo", echo, variant.share})
		b.cleanUpTo(kept)
		if ask, err = h.askers(1, variant.subprotocol, texts); err != nil {
			return err
		}
		var times timings
		name, err = h.amid(variant.name, variant.changing, func() (err error) {
			times, err = timeEach(b.period, func() error { return ask(0) })
			return err
		})
		if err != nil {
			return err
		}
		b.add(line{job: "A question's p99; one client, " + name, ours: times.p99(), target: variant.p99})
		b.cleanUpTo(kept)
	}
	return nil
}

// amid runs measure, while cycles change the state if they should, and puts
// the rate that they reached into name.
func (h *host) amid(name string, changing bool, measure func() error) (string, error) {
	if !changing {
		return name, measure()
	}
	c, err := h.connect()
	if err != nil {
		return "", err
	}
	ctx, stop := context.WithCancel(h.bench.ctx)
	var changer errgroup.Group
	cycles, start := 0, time.Now()
	changer.Go(func() error {
		for tick := time.Tick(changeEvery); ctx.Err() == nil; <-tick {
			if err := c.cycle(nextLamp()); err != nil {
				return err
			}
			cycles++
		}
		return nil
	})
	err = measure()
	stop()
	err = errors.Join(err, changer.Wait())
	return fmt.Sprintf(name, float64(cycles)/time.Since(start).Seconds()), err
}
