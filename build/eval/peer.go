package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/ancientos/ancient/wasm/card"
)

const peerDir = "build/peers/nlpjs"

// askPeer has NLP.js classify every sentence. It cannot learn the Lich grammar
// from data that has none, so it is given the grammar's answers.
func askPeer(suites []*suite) error {
	if _, err := os.Stat(filepath.Join(peerDir, "node_modules")); err != nil {
		return errors.New("install it with `npm ci --prefix " + peerDir + "`")
	}
	var input bytes.Buffer
	for _, s := range suites {
		for _, r := range s.results {
			if err := json.NewEncoder(&input).Encode(r.Sentence); err != nil {
				return err
			}
		}
	}
	cmd := exec.Command("node", filepath.Join(peerDir, "peer.js"), "classify")
	cmd.Stdin = &input
	output, err := cmd.Output()
	if err != nil {
		return err
	}
	var intents []card.Intent
	if err := json.Unmarshal(output, &intents); err != nil {
		return err
	}
	for _, s := range suites {
		if len(intents) < len(s.results) {
			return fmt.Errorf("it gave too few answers for %s", s.dir)
		}
		for i := range s.results {
			r := &s.results[i]
			if r.peer = intents[i]; r.route.DecidedBy == "lich_grammar" {
				r.peer = r.route.Intent
			}
		}
		intents = intents[len(s.results):]
	}
	return nil
}
