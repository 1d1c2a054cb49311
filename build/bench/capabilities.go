package main

import (
	"fmt"
	"strings"

	"github.com/ancientos/ancient/ws/protocol"
)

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

func (b *bench) hostOfDevices(devices int) (*host, error) {
	var more strings.Builder
	for i := range devices {
		fmt.Fprintf(&more, oneOfMany, i, b.lamp.URL)
	}
	return b.newHost(more.String())
}

func (b *bench) manyCapabilities() error {
	many, err := b.hostOfDevices(b.capabilities)
	if err != nil {
		return err
	}
	one, err := b.hostOfDevices(1)
	if err != nil {
		return err
	}
	name := count(b.capabilities) + " capabilities"
	err = b.addCompared(many, one, name, "with one",
		comparison{"Start to first answer", (*host).startTime, atMost(1.5)},
		comparison{job: "The catalog", measure: repeating(protocol.Request{Type: protocol.TypeCatalog})},
		comparison{job: "A cycle", measure: cycleTime},
	)
	if err != nil {
		return err
	}
	tenth, err := b.hostOfDevices(b.capabilities / 10)
	if err != nil {
		return err
	}
	inWords := timing(func(_ *host, c *client) error {
		device := nextNumber() % int64(b.capabilities/10)
		review, err := c.open(question(fmt.Sprintf("Could you switch device %d off, please?", device)))
		if err == nil && review.Capability != fmt.Sprint("device_", device) {
			return fmt.Errorf("a request for device %d opened a review of %s", device, review.Capability)
		}
		return err
	})
	return b.addCompared(many, tenth, name, "with "+count(b.capabilities/10), comparison{job: "A request in words, to its review", measure: inWords})
}
