package main

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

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
	if _, err := h.signIn(protocol.Request{Token: h.token}, protocol.JSON); err != nil {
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
		line{job: "Idle memory", ours: figure{after.residentBytes / 1e6, " MB"}, target: atMost(80)},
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

// largeFile compares with one pass of SHA-256. The review needs one, and the recheck another.
func (b *bench) largeFile() error {
	h, err := b.newHost("")
	if err != nil {
		return err
	}
	c, err := h.connect()
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(h.home.Workspace(), "film.mkv"))
	if err != nil {
		return err
	}
	_, written := io.CopyN(file, mathrand.NewChaCha8([32]byte{}), b.fileBytes)
	synced := file.Sync()
	limit, hashed := median(0, func() error {
		_, err := io.Copy(sha256.New(), io.NewSectionReader(file, 0, b.fileBytes))
		return err
	})
	if err := errors.Join(written, synced, hashed, file.Close()); err != nil {
		return err
	}
	ours, err := median(0, func() error {
		return c.cycle(invoke("files_move", []byte(`{"from":"film.mkv","to":"moved.mkv"}`)))
	})
	if err == nil {
		job := "Request, approve and move a file of " + humanize.IBytes(uint64(b.fileBytes))
		b.add(line{job: job, ours: ours, peer: "reading and hashing it once", theirs: limit})
	}
	return err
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
		return c.cycle(invoke("files_write", fmt.Appendf(nil, `{"path":"%s.txt","content":"%s"}`, rand.Text(), content.String())))
	})
}

const oneOfMany = `
[capability.device_%[1]d]
description = "Switch device %[1]d"
adapter = "http"
method = "POST"
url = "%[2]s/%[1]d/{state}"
authority_mode = "require_lich"
phrases = ["switch device %[1]d {state}"]
params.state = { type = "string", enum = ["on", "off"] }
`

func (b *bench) manyCapabilities() error {
	var more strings.Builder
	for i := range b.capabilities {
		fmt.Fprintf(&more, oneOfMany, i, b.lamp.URL)
	}
	many, err := b.newHost(more.String())
	if err != nil {
		return err
	}
	few, err := b.newHost("")
	if err != nil {
		return err
	}
	for _, job := range []struct {
		name    string
		measure func(*host) (figure, error)
	}{
		{"Start to first answer", (*host).startTime},
		{"The posture report", repeating(question(posture))},
		{"The capability report", repeating(question("What capabilities are available?"))},
		{"The catalog", repeating(protocol.Request{Type: protocol.TypeCatalog})},
		{"A cycle", (*host).cycleTime},
	} {
		ours, theirs, err := b.compare(many, few, job.measure)
		if err != nil {
			return err
		}
		b.add(line{job: job.name + "; " + count(b.capabilities) + " capabilities", ours: ours, peer: "with one", theirs: theirs})
	}
	return nil
}
