package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
)

// fromPeer measures a peer. One that cannot be run fails the whole run, but
// leaves Ancient's own figures in the table.
func fromPeer[T any](b *bench, name string, measure func() (T, error)) (none T) {
	if !b.peers {
		return none
	}
	theirs, err := measure()
	if err != nil {
		b.faults = append(b.faults, fmt.Errorf("the peer %s: %w", name, err))
		return none
	}
	return theirs
}

func peerDir(name string) string { return filepath.Join("build", "peers", name) }

// nodePeer returns the command of a JavaScript peer, which it installs if need be.
func (b *bench) nodePeer(name string) (argv []string, err error) {
	if _, missing := os.Stat(filepath.Join(peerDir(name), "node_modules")); missing != nil {
		log.Printf("installing %s", name)
		_, err = b.output(nil, "npm", "ci", "--prefix", peerDir(name))
	}
	return []string{"node", filepath.Join(peerDir(name), "peer.js")}, err
}

func (b *bench) goPeer(name string) (argv []string, err error) {
	program, err := b.build(peerDir(name))
	return []string{program}, err
}

// peerReport is what a peer that times itself prints.
type peerReport struct {
	PerSecond    float64 `json:"per_second"`
	Microseconds float64 `json:"microseconds"`
}

// timePeer runs a peer whose last argument is the period, in seconds.
func (b *bench) timePeer(argv ...string) (figure, error) {
	output, err := b.output(nil, append(argv, strconv.FormatFloat(b.period.Seconds(), 'f', -1, 64))...)
	if err != nil {
		return figure{}, err
	}
	var report peerReport
	err = json.Unmarshal(output, &report)
	if report.Microseconds > 0 {
		report.PerSecond = 1e6 / report.Microseconds
	}
	return perSecond(report.PerSecond), err
}
