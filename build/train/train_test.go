package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/ancientos/ancient/build/train/corpus"
)

func TestTheCommittedWeightsAreReproduced(t *testing.T) {
	sentences, err := corpus.Training("data")
	if err != nil {
		t.Fatal(err)
	}
	got, err := train(sentences)
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("../../wasm/route/model/weights.bin")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		t.Error("the weights are stale: run `make model core`")
	}
}
