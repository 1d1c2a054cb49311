package app_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/app"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/route"
)

// The built-in capabilities share words with any talk, which must not change its class.
func TestClassesHoldWithTheDefaultRegistry(t *testing.T) {
	vocabulary, err := app.Vocabulary(home.Home{Dir: t.TempDir()})
	if err != nil || len(vocabulary.Capabilities) == 0 {
		t.Fatalf("the default vocabulary has %d capabilities: %v", len(vocabulary.Capabilities), err)
	}
	router := route.New(vocabulary)
	for set, floor := range map[string]int{"in_domain": 94, "mutations": 98, "out_of_scope": 95, "readonly": 98, "assent": 98} {
		sentences, err := corpus.Evaluation(filepath.Join(apptest.Checkout(), corpus.Dir, "test", set+".tsv"))
		if err != nil {
			t.Fatal(err)
		}
		right := 0
		for _, s := range sentences {
			if slices.Contains(s.Want, router.Route(s.Text).Intent) {
				right++
			}
		}
		if t.Logf("%s: %d of %d", set, right, len(sentences)); right*100 < floor*len(sentences) {
			t.Errorf("%s: %d of %d are right, under %d%%", set, right, len(sentences), floor)
		}
	}
}
