package main

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

var numbers atomic.Int64

// nextNumber keeps any two requests of a run from being the same.
func nextNumber() int64 { return numbers.Add(1) }

func nextLamp() protocol.Request { return invoke("lamp_set", `{"name":"lamp%d"}`, nextNumber()) }

func invoke(capability, paramsFormat string, args ...any) protocol.Request {
	step := protocol.Step{Capability: capability, Params: fmt.Appendf(nil, paramsFormat, args...)}
	return protocol.Request{Type: protocol.TypeInvoke, Step: step}
}

func undo(action string) protocol.Request {
	return protocol.Request{Type: protocol.TypeUndo, Action: action}
}

func approveAndRun(review *card.Review) protocol.Request {
	return protocol.Request{Type: protocol.TypeDecide, Binding: review.ApproveBinding, Run: true}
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

// complete sends a request that runs an action, and waits for that to complete.
func (c *client) complete(request protocol.Request) (*card.Action, error) {
	reply, err := c.request(request)
	if err != nil {
		return nil, err
	}
	action := card.Find[*card.Action](reply.Cards)
	if action == nil {
		return nil, fmt.Errorf("%s ran nothing: %s", request.Type, reply.Narration)
	}
	if action.State == card.Approved || action.State == card.Executing {
		if action, err = c.awaitEnd(action.ID); err != nil {
			return nil, err
		}
	}
	if action.State != card.Completed {
		return nil, fmt.Errorf("%s did not complete: %.300s", action.Capability, action.Text)
	}
	return action, nil
}

// awaitEnd reads events until an action stops executing. That event may have come before the reply.
func (c *client) awaitEnd(id string) (*card.Action, error) {
	for {
		frame, _ := protocol.ReadFrame(string(c.lastEvent)) // there may be none yet
		if event, ok := frame.(*protocol.Event); ok {
			if a, ok := event.Card.(*card.Action); ok && a.ID == id && (!a.State.Open() || a.State == card.AwaitingLich && a.Revision > 1) {
				return a, nil
			}
		}
		if _, err := c.next(); err != nil {
			return nil, err
		}
	}
}

// perform requests, approves and runs an action, to its end.
func (c *client) perform(request protocol.Request) (*card.Action, error) {
	review, err := c.open(request)
	if err != nil {
		return nil, err
	}
	return c.complete(approveAndRun(review))
}

func (c *client) cycle(request protocol.Request) error {
	_, err := c.perform(request)
	return err
}

// cycles measures whole cycles, and checks that each made exactly one POST.
func (h *host) cycles(workers int) (perSec, syncsEach figure, err error) {
	clients, err := several(workers, h.connectApart)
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
	if clients[0].events == 0 {
		return figure{}, figure{}, errors.New("a client got no events")
	}
	after, err := h.metric("syncs_total")
	return perSecond(speed), figure{(after - before) / float64(done.Load()), " syncs"}, err
}

var cycleTime = timing(func(_ *host, c *client) error { return c.cycle(nextLamp()) })

func (b *bench) cycle() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	const alone, together = "Request, approve, run; one client", "Request, approve, run; 64 clients"
	one, syncs, err := h.cycles(1)
	if err != nil {
		return err
	}
	b.add(
		line{alone, one, "LangGraph", b.peerCycles("langgraph", b.nodePeer, 1), atLeast(2)},
		line{job: alone + "; a cycle's syncs", ours: syncs, target: atMost(3)},
	)
	many, syncs, err := h.cycles(crowd)
	if err != nil {
		return err
	}
	b.add(
		line{together, many, "LangGraph", b.peerCycles("langgraph", b.nodePeer, crowd), atLeast(8)},
		line{together, many, "DBOS", b.peerCycles("dbos", b.goPeer, crowd), atLeast(6)},
		line{job: together + "; a cycle's syncs", ours: syncs},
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
