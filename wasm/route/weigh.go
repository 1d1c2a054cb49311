package route

import (
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/model"
)

const maxTerms = model.MaxTerms

// weighing is the model's evidence about one message, kept clause by clause so
// that each part of a question can be classified at no further cost.
type weighing struct {
	features []model.Feature
	clauses  []model.Scores
	whole    model.Scores // from the message's length, and the classes' bias
	sum      model.Scores
}

func (w *weighing) weigh(m *english.Message) {
	w.features, w.clauses, w.whole = model.MessageFeatures(w.features[:0], m), w.clauses[:0], model.Scores{}
	model.Intent.Weigh(&w.whole, w.features)
	for i := range m.Clauses {
		w.clauses = append(w.clauses, model.Scores{})
		if c, from := &m.Clauses[i], len(w.features); !c.SetAside() {
			w.features = model.ClauseFeatures(w.features, m, c)
			model.Intent.Weigh(&w.clauses[i], w.features[from:])
		}
	}
}

// isEmpty reports whether the message has nothing but pleasantries.
func (w *weighing) isEmpty() bool { return len(w.features) == int(w.whole.Features) }

// total sums the clauses, except any that are marked.
func (w *weighing) total(except []bool) *model.Scores {
	w.sum = w.whole
	for i := range w.clauses {
		if except == nil || !except[i] {
			w.sum.Add(&w.clauses[i])
		}
	}
	return &w.sum
}

// clause scores clause i as if it stood alone.
func (w *weighing) clause(i int) *model.Scores {
	w.sum = w.whole
	w.sum.Add(&w.clauses[i])
	return &w.sum
}

// topTwo returns the likeliest two classes.
func topTwo(odds []int32) (first, second int) {
	first, second = 0, 1
	for class := 1; class < len(odds); class++ {
		if odds[class] > odds[first] {
			first, second = class, first
		} else if odds[class] > odds[second] {
			second = class
		}
	}
	return first, second
}
