package sandbox_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// build/compact rewrites the compiler's output, which must still do what the source says.
func TestTheCoreRoutesAsItsSourceDoes(t *testing.T) {
	core, err := sandbox.Open(t.Context(), apptest.Cache(t))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = core.Close() }()
	vocabulary := card.Vocabulary{Capabilities: []card.Signature{
		{Name: "job_retry", Description: "Retry a failed job", Parameters: []card.Parameter{{Name: "job", Type: card.TextValue, Required: true}}},
		{Name: "log_read", Description: "Read a log file", ReadOnly: true, Parameters: []card.Parameter{{Name: "path", Type: card.PathValue, Required: true}}},
	}}
	core.SetVocabulary(vocabulary)
	native := route.New(vocabulary)
	paths, err := filepath.Glob(filepath.Join(apptest.Checkout(), corpus.Dir, "test", "*.tsv"))
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no sentences:", err)
	}
	for _, path := range paths {
		sentences, err := corpus.Evaluation(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range sentences {
			got, err := core.Route(s.Text)
			if want := native.Route(s.Text); err != nil || !bytes.Equal(got.AppendWire(nil), want.AppendWire(nil)) {
				t.Fatalf("%q is %+v in the sandbox (%v), and %+v natively", s.Text, got, err, want)
			}
		}
	}
}
