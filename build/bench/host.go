package main

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/ancientos/ancient/host/home"
)

// config lifts only the limits on rate, on open reviews and on what an agent stores. Every check stays on.
const config = `
[limits]
requests_per_second = 0
open_actions = 0
agent_open_actions = 0
agent_mib_per_day = 0

[capability.lamp_set]
description = "Switch a lamp"
adapter = "http"
method = "POST"
url = "%s/{name}"
authority_mode = "require_lich"
expires_after = "720h"
params.name = { type = "string" }
`

// host is `ancient serve` on one home.
type host struct {
	*server
	bench *bench
	home  home.Home
	token string
}

// newHost serves a new home.
func (b *bench) newHost(moreConfig string) (*host, error) {
	dir, err := b.folder()
	if err != nil {
		return nil, err
	}
	return b.openHost(dir, moreConfig)
}

func (b *bench) openHost(dir, moreConfig string) (*host, error) {
	h := &host{bench: b, home: home.Home{Dir: dir}}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(h.home.Config(), []byte(fmt.Sprintf(config, b.lamp.URL)+moreConfig), 0o600); err != nil {
		return nil, err
	}
	// The homes share the compiled core. Without the link, as on Windows, each compiles its own.
	_ = os.Symlink(b.cache, h.home.Cache())
	// The first start makes the store, and may be left with the memory of compiling.
	if err := h.start(); err != nil {
		return nil, err
	}
	_, err := h.startTime()
	return h, err
}

// start returns once the host is ready.
func (h *host) start() error {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	address := probe.Addr().String()
	if err := probe.Close(); err != nil {
		return err
	}
	var said strings.Builder
	cmd := exec.CommandContext(h.bench.ctx, h.bench.binary, "serve", "--home", h.home.Dir, "--listen", address)
	cmd.Stderr = &said
	if h.server, err = h.bench.launch(cmd); err != nil {
		return err
	}
	h.url = "http://" + address
	for !h.ready() {
		select {
		case <-h.exited:
			return fmt.Errorf("the host of %s ended: %s", h.home.Dir, said.String())
		case <-time.After(time.Millisecond):
		}
	}
	token, err := os.ReadFile(h.home.OperatorToken())
	h.token = strings.TrimSpace(string(token))
	return err
}

func (h *host) ready() bool {
	response, err := http.Get(h.url + "/healthz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// startTime is the time from starting the program to its first answer.
func (h *host) startTime() (figure, error) {
	h.stop()
	return median(0, func() error {
		if err := h.start(); err != nil {
			return err
		}
		c, err := h.connect()
		if err != nil {
			return err
		}
		defer c.close()
		_, err = c.ask(posture)
		return err
	})
}

// command runs the program on this home.
func (h *host) command(args ...string) (string, error) {
	output, err := h.bench.output(nil, append([]string{h.bench.binary, "--home", h.home.Dir}, args...)...)
	return strings.TrimSpace(string(output)), err
}

func (h *host) newAgent(name string) (token string, err error) {
	return h.command("token", "new", name, "--role", "agent")
}

// metric reads one of Ancient's own figures from /metrics.
func (h *host) metric(name string) (value float64, err error) {
	request, err := http.NewRequestWithContext(h.bench.ctx, http.MethodGet, h.url+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(response.Body)
	samples := families["ancient_"+name].GetMetric()
	if len(samples) == 0 {
		return 0, errors.Join(fmt.Errorf("/metrics lacks ancient_%s", name), err)
	}
	return samples[0].GetCounter().GetValue() + samples[0].GetGauge().GetValue(), nil
}
