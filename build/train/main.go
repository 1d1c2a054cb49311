// Command train fits the router's models to the sentences and templates under
// build/train/data and writes their weights. The result is the same on every run and platform.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/ancientos/ancient/build/train/corpus"
)

func main() {
	log.SetFlags(0)
	only := flag.String("only", "", "train just the `models` of intent or of reading")
	flag.Parse()

	files, err := train(corpus.Dir, *only)
	if err != nil {
		log.Fatal(err)
	}
	for path, weights := range files {
		if err := os.WriteFile(path, weights, 0o644); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("wrote %d tables; run `make core` to use them\n", len(files))
}

// train returns the files of weights, by their paths in the repository.
func train(data, only string) (map[string][]byte, error) {
	sentences, err := corpus.Training(data)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	if only != "reading" {
		if files["wasm/route/model/weights.bin"], err = trainIntents(sentences); err != nil {
			return nil, err
		}
	}
	if only == "intent" {
		return files, nil
	}
	g, err := readGrammar(filepath.Join(data, "reading"))
	if err != nil {
		return nil, err
	}
	tables, err := trainReading(g, sentences)
	for name, table := range tables {
		files["wasm/route/query/weights/"+name+".bin"] = table
	}
	return files, err
}
