// Schema writes docs/cards.schema.json and ws/js/cards.d.ts from the Go types
// of the cards and frames. Run it from the root of the repository.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

const (
	schemaFile       = "docs/cards.schema.json"
	declarationsFile = "ws/js/cards.d.ts"
)

func main() {
	log.SetFlags(0)
	files, err := generate(".")
	for path, text := range files {
		err = errors.Join(err, os.WriteFile(path, text, 0o644))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// generate returns the content of each file, by its path from root.
func generate(root string) (map[string][]byte, error) {
	s, err := readSource(filepath.Join(root, "wasm", "card"))
	if err != nil {
		return nil, err
	}
	text, err := jsonSchema(s.constants)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{schemaFile: text, declarationsFile: declarations(s)}, nil
}
