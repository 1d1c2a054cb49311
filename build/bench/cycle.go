package main

import (
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

var lamps atomic.Int64

// nextLamp requests an action whose parameters no other has had in this run.
func nextLamp() protocol.Request {
	return invoke("lamp_set", fmt.Appendf(nil, `{"name":"desk%d"}`, lamps.Add(1)))
}

func invoke(capability string, params []byte) protocol.Request {
	return protocol.Request{Type: protocol.TypeInvoke, Step: protocol.Step{Capability: capability, Params: params}}
}

// open makes a gated request, and returns its review.
func (c *client) open(request protocol.Request) (*card.Review, error) {
	reply, err := c.request(request)
	if err != nil {
		return nil, err
	}
	review := card.Find[*card.Review](reply.Cards)
	if review == nil {
		return nil, fmt.Errorf("%s opened no review: %s", request.Capability, reply.Narration)
	}
	return review, nil
}

// cycle requests, approves and runs an action, to its end.
func (c *client) cycle(request protocol.Request) error {
	review, err := c.open(request)
	if err != nil {
		return err
	}
	if _, err := c.request(protocol.Request{Type: protocol.TypeDecide, Binding: review.ApproveBinding}); err != nil {
		return err
	}
	for next := protocol.TypeExecute; ; next = protocol.TypeStatus {
		reply, err := c.request(protocol.Request{Type: next, Action: review.Action})
		if err != nil {
			return err
		}
		switch action := card.Find[*card.Action](reply.Cards); {
		case action != nil && action.State == card.Completed:
			return nil
		case action == nil || action.State != card.Executing && action.State != card.Approved:
			return fmt.Errorf("%s did not complete: %s", request.Capability, reply.Narration)
		}
	}
}

// cycles measures whole cycles, and checks that each made exactly one POST.
func (h *host) cycles(workers int) (perSec, syncsEach figure, err error) {
	clients, err := several(workers, h.connect)
	if err != nil {
		return figure{}, figure{}, err
	}
	before, err := h.metric("syncs_total")
	if err != nil {
		return figure{}, figure{}, err
	}
	h.bench.posts.Store(0)
	var done atomic.Int64
	speed, err := rate(workers, h.bench.period, func(worker int) error {
		done.Add(1)
		return clients[worker].cycle(nextLamp())
	})
	if err != nil {
		return figure{}, figure{}, err
	}
	if posts := h.bench.posts.Load(); posts != done.Load() {
		return figure{}, figure{}, fmt.Errorf("%d cycles made %d posts", done.Load(), posts)
	}
	after, err := h.metric("syncs_total")
	return perSecond(speed), figure{(after - before) / float64(done.Load()), " syncs"}, err
}

func (b *bench) cycle() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	one, syncsOfOne, err := h.cycles(1)
	if err != nil {
		return err
	}
	many, syncsOfMany, err := h.cycles(crowd)
	if err != nil {
		return err
	}
	const alone, together = "Request, approve, run; one client", "Request, approve, run; 64 clients"
	b.add(
		line{alone, one, "LangGraph", b.peerCycles("langgraph", b.nodePeer, 1), atLeast(2)},
		line{job: alone + "; a cycle's syncs", ours: syncsOfOne, target: atMost(4)},
		line{together, many, "LangGraph", b.peerCycles("langgraph", b.nodePeer, crowd), atLeast(6)},
		line{together, many, "DBOS", b.peerCycles("dbos", b.goPeer, crowd), atLeast(5)},
		line{job: together + "; a cycle's syncs", ours: syncsOfMany, target: atMost(0.5)},
	)
	return nil
}

func (b *bench) peerCycles(name string, command func(string) ([]string, error), clients int) figure {
	return fromPeer(b, name, func() (figure, error) {
		argv, err := command(name)
		if err != nil {
			return figure{}, err
		}
		dir, err := b.folder()
		if err != nil {
			return figure{}, err
		}
		return b.timePeer(append(argv, dir, b.lamp.URL, strconv.Itoa(clients))...)
	})
}
