// Schema writes docs/cards.schema.json from the Go types of the cards and
// frames. Run it from the root of the repository.
package main

import (
	"log"
	"os"
)

const output = "docs/cards.schema.json"

func main() {
	log.SetFlags(0)
	text, err := generate(".")
	if err == nil {
		err = os.WriteFile(output, text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
