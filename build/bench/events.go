package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"

	"github.com/ancientos/ancient/wasm/wire"
	"github.com/ancientos/ancient/ws/protocol"
)

// fanOut is a server, and how to listen to it and to make it publish one event.
type fanOut struct {
	server  *server
	listen  func() (*client, error)
	publish func() error
}

// delivery is what sending events to many listeners costs a server.
type delivery struct{ rate, cpuEach, memoryEach figure }

func (b *bench) events() error {
	kept := len(b.cleanUps)
	ancient, sample, err := b.ancientFanOut()
	if err != nil {
		return err
	}
	ours, err := b.deliver(ancient)
	if err != nil {
		return err
	}
	b.cleanUpTo(kept)

	plain, err := b.launchBare()
	if err != nil {
		return err
	}
	limit, err := b.deliver(b.postedFanOut(plain, sample))
	if err != nil {
		return err
	}
	b.cleanUpTo(kept)

	const peer = "centrifuge"
	theirs := fromPeer(b, peer, func() (delivery, error) {
		argv, err := b.goPeer(peer)
		if err != nil {
			return delivery{}, err
		}
		centrifuge, err := b.launchPeer(argv[0])
		if err != nil {
			return delivery{}, err
		}
		return b.deliver(b.postedFanOut(centrifuge, sample))
	})
	job := fmt.Sprintf("One event at a time to %s clients", count(b.listeners))
	b.add(
		line{job + "; deliveries", ours.rate, peer, theirs.rate, atLeast(2)},
		line{job + "; deliveries", ours.rate, "a bare loop of writes", limit.rate, target{}},
		line{job + "; the server's CPU for a delivery", ours.cpuEach, peer, theirs.cpuEach, target{}},
		line{job + "; memory of a connection", ours.memoryEach, peer, theirs.memoryEach, atMost(1)},
	)
	return nil
}

// ancientFanOut publishes by requesting an action, of which an observer gets
// one event once it is on disk. The sample is such an event, in JSON.
func (b *bench) ancientFanOut() (f fanOut, sample []byte, err error) {
	h, err := b.newHost("")
	if err != nil {
		return f, nil, err
	}
	token, err := h.command("token", "new", "display", "--role", "observer")
	if err != nil {
		return f, nil, err
	}
	operator, err := h.connect()
	if err != nil {
		return f, nil, err
	}
	f = fanOut{
		server: h.server,
		listen: func() (*client, error) { return h.signIn(protocol.Request{Token: token}, protocol.MessagePack) },
		publish: func() error {
			_, err := operator.open(nextLamp())
			return err
		},
	}
	probe, err := f.listen()
	if err != nil {
		return f, nil, err
	}
	defer probe.close()
	if err := f.publish(); err != nil {
		return f, nil, err
	}
	event, err := probe.receive()
	if err != nil {
		return f, nil, err
	}
	sample = wire.AppendJSON(nil, string(event))
	// A second event would be counted as another listener's first.
	if err := probe.conn.SetReadDeadline(time.Now().Add(200 * time.Millisecond)); err != nil {
		return f, nil, err
	}
	if _, err := probe.receive(); err == nil {
		return f, nil, errors.New("one request gave an observer more than one event")
	}
	return f, sample, nil
}

// postedFanOut suits centrifuge, and the bare server, which echoes the greeting.
func (b *bench) postedFanOut(peer *server, event []byte) fanOut {
	listen := func() (*client, error) {
		c, err := b.dial(peer.url, websocket.TextMessage)
		if err != nil {
			return nil, err
		}
		return c, c.expect([]byte(`{"id":1,"connect":{}}`), "connect")
	}
	publish := func() error {
		response, err := http.Post(peer.url+"/publish", "application/json", bytes.NewReader(event))
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
	return fanOut{peer, listen, publish}
}

// deliver publishes each event only when every listener has the one before.
func (b *bench) deliver(f fanOut) (delivery, error) {
	// What publishing itself takes, such as the collector's headroom, is not the connections'.
	for range b.listeners {
		if err := f.publish(); err != nil {
			return delivery{}, err
		}
	}
	before, err := f.server.usage()
	if err != nil {
		return delivery{}, err
	}
	listeners, err := several(b.listeners, f.listen)
	if err != nil {
		return delivery{}, err
	}
	connected, err := f.server.usage()
	if err != nil {
		return delivery{}, err
	}
	var received atomic.Int64
	rounds := make(chan error, len(listeners)+1)
	for _, c := range listeners {
		go func() {
			for {
				message, err := c.receive()
				if err != nil {
					rounds <- err
					return
				}
				if string(message) == "{}" { // centrifuge's ping, which is its own answer
					_ = c.conn.WriteMessage(c.kind, message)
				} else if received.Add(1)%int64(len(listeners)) == 0 {
					rounds <- nil
				}
			}
		}()
	}
	speed, err := rate(1, b.period, func(int) error {
		if err := f.publish(); err != nil {
			return err
		}
		select {
		case err := <-rounds:
			return err
		case <-time.After(time.Minute):
			return errors.New("an event did not reach every listener")
		}
	})
	if err != nil {
		return delivery{}, err
	}
	after, err := f.server.usage()
	n := float64(len(listeners))
	return delivery{
		rate:       perSecond(speed * n),
		cpuEach:    figure{(after.cpuSeconds - connected.cpuSeconds) * 1e6 / float64(received.Load()), " µs"},
		memoryEach: figure{(after.residentBytes - before.residentBytes) / 1000 / n, " KB"},
	}, err
}
