package sandbox_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"testing"

	"github.com/ancientos/ancient/host/sandbox"
)

// Every browser downloads the core.
func TestTheCoreIsSmall(t *testing.T) {
	const limit = 1_500_000
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(sandbox.Module)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	if packed.Len() > limit {
		t.Errorf("the core is %d bytes gzipped, and the limit is %d", packed.Len(), limit)
	}
}
