package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

const (
	epochs  = 40
	rate    = 1.1
	damping = 0.01 // keeps a feature's first steps small
	// The chance that a step leaves out a whole word, or one feature.
	wordDropout, dropout = 0.1, 0.35
)

// Every product below is wrapped in float64(), which forbids the fused
// multiply-add that would round differently on some processors.

type vector = [model.Classes]float64

// row is the state of one feature.
type row struct {
	key      uint32
	weights  vector
	mean     vector  // of the weights over the later epochs, which is steadier than the last
	gradient float64 // the sum of its squared gradients, which slows its learning
	uses     int
}

// trainer fits a softmax classifier by AdaGrad, with dropout.
type trainer struct {
	random    *rand.Rand
	reader    *english.Reader
	rows      map[uint32]*row
	closed    bool // no new rows
	augmenter *augmenter
	features  []model.Feature
	active    []*row
}

// train fits the model twice: once to find the features worth keeping, and
// once with only those.
func train(sentences []corpus.Sentence) ([]byte, error) {
	labelled, err := label(sentences)
	if err != nil {
		return nil, err
	}
	t := &trainer{random: rand.New(rand.NewPCG(1, 2)), reader: english.NewReader(), rows: map[uint32]*row{}}
	t.augmenter = newAugmenter(labelled, t.random)
	t.fit(labelled, epochs/4)
	kept := t.prune()
	t.fit(labelled, epochs/2)
	for range epochs / 2 {
		t.fit(labelled, 1)
		for _, r := range kept {
			for class, weight := range r.weights {
				r.mean[class] += float64(weight / (epochs / 2))
			}
		}
	}

	keys, rows := make([]uint32, len(kept)), make([][model.Classes]int8, len(kept))
	for i, r := range kept {
		keys[i] = r.key
		for class, weight := range r.mean {
			rows[i][class] = int8(max(-127, min(127, math.Round(weight*model.Unit))))
		}
	}
	return model.Encode(keys, rows), nil
}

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

func (t *trainer) fit(samples []sample, epochs int) {
	for range epochs {
		t.random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
		for _, s := range samples {
			for _, variant := range t.augmenter.variants(s) {
				t.step(variant.text, variant.class)
			}
		}
	}
}

// step learns from one sentence.
func (t *trainer) step(text string, class int) {
	scale := t.activate(t.reader.Read(text))
	var logits vector
	for _, r := range t.active {
		for c := range logits {
			logits[c] += r.weights[c]
		}
	}
	gradient := softmax(&logits, scale)
	gradient[class]--
	var size float64
	for c := range gradient {
		gradient[c] = float64(gradient[c] * scale)
		size += float64(gradient[c] * gradient[c])
	}
	for _, r := range t.active {
		r.uses++
		r.gradient += size
		pace := rate / math.Sqrt(r.gradient+damping)
		for c := range gradient {
			r.weights[c] -= float64(pace * gradient[c])
		}
	}
}

// activate finds the rows of a message's features, less the dropped ones, and
// returns the factor that turns their sum into log-odds.
func (t *trainer) activate(m *english.Message) float64 {
	t.features, t.active = model.MessageFeatures(t.features[:0], m), t.active[:0]
	for i := range m.Clauses {
		if c := &m.Clauses[i]; !c.SetAside() {
			t.features = model.ClauseFeatures(t.features, m, c)
		}
	}
	word, dropped := int32(-1), false
	for _, f := range t.features {
		if f.Word != word {
			word, dropped = f.Word, f.Word >= 0 && len(m.Words) > 3 && t.random.Float64() < wordDropout
		}
		if dropped || t.random.Float64() < dropout {
			continue
		}
		r := t.rows[f.Key]
		if r == nil && !t.closed {
			r = &row{key: f.Key}
			t.rows[f.Key] = r
		}
		if r != nil {
			t.active = append(t.active, r)
		}
	}
	return 1 / float64(math.Sqrt(float64(len(t.features)))*(1-dropout))
}

func softmax(logits *vector, scale float64) (odds vector) {
	best, total := slices.Max(logits[:]), 0.0
	for c, logit := range logits {
		odds[c] = exp(float64((logit - best) * scale))
		total += odds[c]
	}
	for c := range odds {
		odds[c] /= total
	}
	return odds
}

// exp is (1 + x/1024)^1024 for x <= 0. Unlike math.Exp it is the same on every platform.
func exp(x float64) float64 {
	if x < -30 {
		return 0
	}
	y := 1 + float64(x/1024)
	for range 10 {
		y = float64(y * y)
	}
	return y
}

// prune keeps the most useful rows that fit in the weights file, and resets them.
func (t *trainer) prune() []*row {
	type ranked struct {
		*row
		worth float64
	}
	all := make([]ranked, 0, len(t.rows))
	for _, r := range t.rows {
		spread := slices.Max(r.weights[:]) - slices.Min(r.weights[:])
		all = append(all, ranked{r, spread * math.Sqrt(float64(r.uses))})
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(a.key, b.key)) })

	var kept []*row
	var filled [model.Buckets]int
	t.rows, t.closed = map[uint32]*row{}, true
	for _, r := range all {
		if bucket, _ := model.Place(r.key); filled[bucket] < model.Ways {
			filled[bucket]++
			t.rows[r.key] = &row{key: r.key}
			kept = append(kept, t.rows[r.key])
		}
	}
	return kept
}
