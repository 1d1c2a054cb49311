package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ancientos/ancient/wasm/route/model"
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

// settings say how one table is trained.
type settings struct {
	buckets int
	// Damping keeps a feature's first steps small, so that common features outweigh rare ones.
	rate, damping float64
	// The chance that a step leaves out one feature, or a whole word.
	dropout, wordDropout float64
	// Weights are multiples of grain. A coarser one compresses better.
	grain float64
}

// trainer fits the softmax classifiers of one table by AdaGrad, with dropout.
type trainer struct {
	settings
	random *rand.Rand
	rows   map[uint32]*row
	kept   []*row // once it is set, there are no new rows
	active []*row
}

func newTrainer(random *rand.Rand, s settings) *trainer {
	return &trainer{settings: s, random: random, rows: map[uint32]*row{}}
}

// fit trains tables twice, once to find the features worth keeping and once
// with only those, and returns them encoded. epoch takes one pass of steps.
func fit(epochs int, epoch func(), trainers ...*trainer) (tables [][]byte) {
	for range epochs / 4 {
		epoch()
	}
	for _, t := range trainers {
		t.prune()
	}
	for i := range epochs {
		if epoch(); i < epochs/2 {
			continue
		}
		for _, t := range trainers {
			for _, r := range t.kept {
				for class, weight := range r.weights {
					r.mean[class] += float64(weight / float64(epochs/2))
				}
			}
		}
	}
	for _, t := range trainers {
		tables = append(tables, t.encode())
	}
	return tables
}

func (t *trainer) encode() []byte {
	const leastStep = 0.7 // a smaller weight is left out
	keys, rows := make([]uint32, len(t.kept)), make([][model.Classes]int8, len(t.kept))
	for i, r := range t.kept {
		keys[i] = r.key
		// Only the differences within a row matter, so its median is made zero.
		median := slices.Sorted(slices.Values(r.mean[:]))[model.Classes/2]
		for class, weight := range r.mean {
			if steps := (weight - median) * model.Unit / t.grain; math.Abs(steps) >= leastStep {
				rows[i][class] = int8(max(-127, min(127, math.Round(steps)*t.grain)))
			}
		}
	}
	return model.Encode(t.buckets, keys, rows)
}

// answer labels one choice among count classes from first on. right has a bit
// for each class that would do, and none if the answer is not known.
type answer struct {
	first, count int
	right        uint
}

// step learns from one example. Only a long one loses whole words.
// It reports whether the example was got wrong.
func (t *trainer) step(features []model.Feature, long bool, answers ...answer) (missed bool) {
	scale := t.activate(features, long)
	var logits, gradient vector
	for _, r := range t.active {
		for c := range logits {
			logits[c] += r.weights[c]
		}
	}
	for _, a := range answers {
		if a.right != 0 {
			a.slope(gradient[a.first:a.first+a.count], logits[a.first:a.first+a.count], scale)
		}
	}
	var size float64
	for c := range gradient {
		missed = missed || gradient[c] < -0.5
		gradient[c] = float64(gradient[c] * scale)
		size += float64(gradient[c] * gradient[c])
	}
	for _, r := range t.active {
		r.uses++
		r.gradient += size
		pace := t.rate / math.Sqrt(r.gradient+t.damping)
		for c := range gradient {
			r.weights[c] -= float64(pace * gradient[c])
		}
	}
	return missed
}

// slope sets the gradient of the loss: each class's odds, less its share of the odds of the right classes.
func (a answer) slope(gradient, logits []float64, scale float64) {
	const floor = 1e-12 // so that the right classes have some odds to share
	best, total, right := slices.Max(logits), 0.0, 0.0
	for c, logit := range logits {
		gradient[c] = max(exp(float64((logit-best)*scale)), floor)
		if total += gradient[c]; a.right&(1<<c) != 0 {
			right += gradient[c]
		}
	}
	for c, odds := range gradient {
		if gradient[c] = odds / total; a.right&(1<<c) != 0 {
			gradient[c] -= odds / right
		}
	}
}

// activate finds the rows of the features, less the dropped ones, and returns
// the factor that turns their sum into log-odds.
func (t *trainer) activate(features []model.Feature, long bool) float64 {
	t.active = t.active[:0]
	word, dropped := int32(-1), false
	for _, f := range features {
		if f.Word != word {
			word, dropped = f.Word, f.Word >= 0 && long && t.random.Float64() < t.wordDropout
		}
		if dropped || t.random.Float64() < t.dropout {
			continue
		}
		r := t.rows[f.Key]
		if r == nil && t.kept == nil {
			r = &row{key: f.Key}
			t.rows[f.Key] = r
		}
		if r != nil {
			t.active = append(t.active, r)
		}
	}
	return 1 / float64(math.Sqrt(float64(len(features)))*(1-t.dropout))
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
func (t *trainer) prune() {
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

	filled := make([]int, t.buckets)
	t.rows = map[uint32]*row{}
	for _, r := range all {
		if bucket, _ := model.Place(r.key, t.buckets); filled[bucket] < model.Ways {
			filled[bucket]++
			t.rows[r.key] = &row{key: r.key}
			t.kept = append(t.kept, t.rows[r.key])
		}
	}
}
