package main

import (
	"testing"

	"github.com/ancientos/ancient/build/train/corpus"
)

// TestAccuracyHolds fails when a change costs more than retraining alone can.
func TestAccuracyHolds(t *testing.T) {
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
		if right := len(filter(all, result.right)); len(all) == 0 || 100*right < set.floor*len(all) {
			t.Errorf("%s: %d of %d are right, and the floor is %d%%", set.name, right, len(all), set.floor)
		}
	}
	if n := own.wrongDecisions(); n > 0 {
		t.Errorf("%d texts were wrongly taken for a Lich decision", n)
	}
	for _, r := range filter(own.results, func(r result) bool { return r.trained }) {
		t.Errorf("%s:%d is also in the training data", r.set, r.Line)
	}
}

func TestQueriesAreRead(t *testing.T) {
	t.Chdir("../..")
	for set, floor := range map[string]int{"plain": 95, "loose": 84} {
		readings, err := readQueries(set)
		if err != nil {
			t.Fatal(err)
		}
		if right, all := tallyReadings(readings, ""); all == 0 || 100*right < floor*all {
			t.Errorf("%s: %d of %d are right, and the floor is %d%%", set, right, all, floor)
		}
	}
}
