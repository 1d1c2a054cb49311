package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/host/sandbox"
)

// unseen returns the sentences that no model was trained on.
func unseen() (all []corpus.Sentence, err error) {
	paths, err := filepath.Glob(filepath.Join(corpus.Dir, "test", "*.tsv"))
	for _, path := range paths {
		sentences, err := corpus.Evaluation(path)
		if err != nil {
			return nil, err
		}
		all = append(all, sentences...)
	}
	return all, err
}

func (b *bench) route() error {
	sentences, err := unseen()
	if err != nil {
		return err
	}
	var lines bytes.Buffer
	for _, s := range sentences {
		if err := json.NewEncoder(&lines).Encode(struct {
			Text string `json:"text"`
		}{s.Text}); err != nil {
			return err
		}
	}
	dir, err := b.folder()
	if err != nil {
		return err
	}
	inside, err := b.routeInside(sentences)
	if err != nil {
		return err
	}
	piped, err := b.routePiped(lines.Bytes(), max(1, int(inside*b.period.Seconds())/len(sentences)))
	if err != nil {
		return err
	}
	const peer = "NLP.js"
	theirs := fromPeer(b, peer, func() (figure, error) {
		argv, err := b.nodePeer("nlpjs")
		if err != nil {
			return figure{}, err
		}
		file := filepath.Join(dir, "sentences.jsonl")
		if err := os.WriteFile(file, lines.Bytes(), 0o600); err != nil {
			return figure{}, err
		}
		return b.timePeer(append(argv, "time", file)...)
	})
	b.add(
		line{"Route an unseen sentence inside wazero", perSecond(inside), peer, theirs, atLeast(4)},
		line{"Route a stream of lines with `ancient route`, start-up included", perSecond(piped), peer, theirs, atLeast(3)},
	)
	return nil
}

func (b *bench) routeInside(sentences []corpus.Sentence) (float64, error) {
	core, err := sandbox.Open(b.ctx, "")
	if err != nil {
		return 0, err
	}
	b.later(func() { _ = core.Close() })
	passes, err := rate(1, b.period, func(int) error {
		for _, s := range sentences {
			if _, err := core.Route(s.Text); err != nil {
				return err
			}
		}
		return nil
	})
	return passes * float64(len(sentences)), err
}

func (b *bench) routePiped(lines []byte, passes int) (float64, error) {
	h, err := b.newHost("") // only for its home, with the core compiled
	if err != nil {
		return 0, err
	}
	h.stop()
	input := bytes.Repeat(lines, passes)
	start := time.Now()
	output, err := b.output(input, b.binary, "--home", h.home.Dir, "route")
	took := time.Since(start)
	sent, routed := bytes.Count(input, []byte("\n")), bytes.Count(output, []byte(`"intent"`))
	if err == nil && routed != sent {
		err = fmt.Errorf("`ancient route` gave %d routes for %d lines", routed, sent)
	}
	return float64(routed) / took.Seconds(), err
}
