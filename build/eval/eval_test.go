package main

import (
	"testing"

	"github.com/ancientos/ancient/build/train/corpus"
)

// TestAccuracyHolds fails when a change costs more than retraining alone can.
func TestAccuracyHolds(t *testing.T) {
	const slack = 2 // per cent below the target
	t.Chdir("../..")
	training, err := corpus.Training(corpus.Dir)
	if err != nil {
		t.Fatal(err)
	}
	suites, err := load("", training)
	if err != nil {
		t.Fatal(err)
	}
	own := suites[0]
	for _, set := range sets {
		all := filter(own.results, func(r result) bool { return r.set == set.name })
		if right := len(filter(all, result.right)); len(all) == 0 || 100*right < (set.target-slack)*len(all) {
			t.Errorf("%s: %d of %d are right, and the target is %d%%", set.name, right, len(all), set.target)
		}
	}
	if n := own.wrongDecisions(); n > 0 {
		t.Errorf("%d texts were wrongly taken for a Lich decision", n)
	}
	for _, r := range filter(own.results, func(r result) bool { return r.trained }) {
		t.Errorf("%s:%d is also in the training data", r.set, r.Line)
	}
}
