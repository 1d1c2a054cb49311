package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestTheCommittedWeightsAreReproduced(t *testing.T) {
	files, err := train("data", "")
	if err != nil {
		t.Fatal(err)
	}
	for path, got := range files {
		want, err := os.ReadFile(filepath.Join("../..", path))
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run `make model`", path)
		}
	}
}
