// Codec writes codec_gen.go in each package folder that it is given: an
// AppendWire and a ReadWire method for every exported struct with json tags.
// It reads source rather than types, so it runs while the old output is stale.
package main

import (
	"log"
	"os"
	"path/filepath"
)

const output = "codec_gen.go"

func main() {
	log.SetFlags(0)
	defs := definitions{}
	for _, dir := range os.Args[1:] {
		pkg, err := defs.read(dir)
		if err != nil {
			log.Fatal(err)
		}
		source, err := generate(defs, pkg)
		if err != nil {
			log.Fatalf("%s: %v", dir, err)
		}
		if err := os.WriteFile(filepath.Join(dir, output), source, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
