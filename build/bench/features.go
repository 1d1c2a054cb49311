package main

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/route"
	"github.com/ancientos/ancient/ws/protocol"
)

func (b *bench) startUp() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	start, err := b.inTurn((*host).startTime, h)
	if err != nil {
		return err
	}
	if _, err := h.connectWith(protocol.JSON); err != nil {
		return err
	}
	time.Sleep(b.period / 2)
	before, err := h.usage()
	if err != nil {
		return err
	}
	idle := 2 * b.period
	time.Sleep(idle)
	after, err := h.usage()
	b.add(
		line{job: "Start to first answer, cache warm", ours: start[0], target: atMost(150)},
		line{job: "Idle memory", ours: megabytes(after.residentBytes), target: atMost(80)},
		line{job: "Idle CPU, one client connected", ours: figure{100 * (after.cpuSeconds - before.cpuSeconds) / idle.Seconds(), "%"}, target: atMost(0.5)},
	)
	return err
}

func (b *bench) oneShot() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	return b.addMedian("A one-shot `ancient ask`", func() error {
		_, err := h.command("ask", posture)
		return err
	})
}

// timeRequest adds the median time of a request that changes nothing.
func (h *host) timeRequest(name string, request protocol.Request) error {
	ours, err := h.bench.inTurn(repeating(request), h)
	if err == nil {
		h.bench.add(line{job: name, ours: ours[0]})
	}
	return err
}

func (b *bench) composed() error {
	const text = "How much disk space and memory are free?"
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	c, err := h.connect()
	if err != nil {
		return err
	}
	reply, err := c.ask(text)
	if err != nil {
		return err
	}
	if len(reply.Route.Observations) < 2 {
		return fmt.Errorf("%q selected the observations %v", text, reply.Route.Observations)
	}
	return h.timeRequest("A question composed of two observations", question(text))
}

func (b *bench) largeMessage() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	const sentence = "what is blocked and who is connected and "
	if err := h.timeRequest("A question of 64 KiB, the limit", question(strings.Repeat(sentence, route.MaxText/len(sentence)))); err != nil {
		return err
	}
	c, err := h.connect()
	if err != nil {
		return err
	}
	var content strings.Builder
	for content.Len() < kernel.MaxParams-1000 {
		content.WriteString(rand.Text() + " " + rand.Text() + `\n`)
	}
	return b.addMedian("Request, approve and write 4 MiB of text, the limit", func() error {
		return c.cycle(invoke("files_write", `{"path":"%s.txt","content":"%s"}`, rand.Text(), content.String()))
	})
}
