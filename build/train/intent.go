package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

const intentEpochs = 40

type sample struct {
	text  string
	class int
}

func label(sentences []corpus.Sentence) ([]sample, error) {
	samples := make([]sample, len(sentences))
	for i, s := range sentences {
		samples[i] = sample{s.Text, slices.Index(model.Intents[:], s.Want[0])}
		if samples[i].class < 0 {
			return nil, fmt.Errorf("the model has no class %q", s.Want[0])
		}
	}
	return samples, nil
}

// trainIntents returns the table that picks a message's intent.
func trainIntents(sentences []corpus.Sentence) ([]byte, error) {
	samples, err := label(sentences)
	if err != nil {
		return nil, err
	}
	random, reader := rand.New(rand.NewPCG(1, 2)), english.NewReader()
	t, augmenter := newTrainer(random, settings{buckets: 1 << 12, rate: 1.1, damping: 0.01, dropout: 0.35, wordDropout: 0.1, grain: 3}), newAugmenter(samples, random)
	var features []model.Feature
	learn := func(s sample) {
		m := reader.Read(s.text)
		features = model.MessageFeatures(features[:0], m)
		for i := range m.Clauses {
			if c := &m.Clauses[i]; !c.SetAside() {
				features = model.ClauseFeatures(features, m, c)
			}
		}
		t.step(features, len(m.Words) > 3, answer{count: model.Classes, right: 1 << s.class})
	}
	return fit(intentEpochs, func() {
		random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			for _, variant := range augmenter.variants(s) {
				learn(variant)
			}
		}
	}, t)[0], nil
}
