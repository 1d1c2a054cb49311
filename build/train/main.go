// Command train fits the router's model to the sentences under build/train/data
// and writes its weights. The result is the same on every run and platform.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/ancientos/ancient/build/train/corpus"
)

func main() {
	log.SetFlags(0)
	data := flag.String("data", corpus.Dir, "the folder of labelled sentences")
	out := flag.String("o", "wasm/route/model/weights.bin", "the file to write")
	flag.Parse()

	sentences, err := corpus.Training(*data)
	if err != nil {
		log.Fatal(err)
	}
	weights, err := train(sentences)
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*out, weights, 0o644); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: trained on %d sentences; run `make core` to use it\n", *out, len(sentences))
}
