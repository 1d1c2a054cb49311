// Command eval measures the router on sentences that it was not trained on,
// beside NLP.js trained on the same data if that peer is installed.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

// sets lists the evaluation files, with the per cent of each that should be
// right, and the floor that the repository's own copy is held to.
var sets = []struct {
	name          string
	target, floor int
}{
	{"in_domain", 90, 96}, {"hard", 90, 97}, {"mutations", 99, 99}, {"out_of_scope", 95, 96}, {"readonly", 97, 99}, {"assent", 99, 98},
	{"hard_tuned", 90, 94}, {"hard_fresh", 90, 92},
}

type options struct {
	outside string
	peer    bool
	errors  bool
}

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.outside, "sets", "../shared/routing", "a folder of further <set>.jsonl files, used if it exists")
	flag.BoolVar(&o.peer, "peer", true, "compare with NLP.js, if "+peerDir+" is installed")
	flag.BoolVar(&o.errors, "errors", false, "list the errors on even lines; odd lines are never shown")
	flag.Parse()
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	training, err := corpus.Training(corpus.Dir)
	if err != nil {
		return err
	}
	suites, err := load(o.outside, training)
	if err != nil {
		return err
	}
	if o.peer {
		if err := askPeer(suites); err != nil {
			fmt.Printf("NLP.js is left out: %v\n\n", err)
		}
	}
	wrongDecisions := 0
	for _, s := range suites {
		s.print(os.Stdout, o.errors)
		wrongDecisions += s.wrongDecisions()
	}
	for _, set := range querySets {
		readings, err := readQueries(set)
		if err != nil {
			return err
		}
		printQueries(set, readings, o.errors)
	}
	if wrongDecisions > 0 {
		return fmt.Errorf("%d texts were wrongly taken for a Lich decision", wrongDecisions)
	}
	return nil
}

// load reads and routes the repository's own sets, and the outside ones if they are there.
func load(outside string, training []corpus.Sentence) ([]*suite, error) {
	suites := []*suite{{dir: filepath.Join(corpus.Dir, "test"), extension: ".tsv"}}
	if _, err := os.Stat(outside); err == nil {
		suites = append(suites, &suite{dir: outside, extension: ".jsonl"})
	}
	trained := map[string]bool{}
	for _, s := range training {
		trained[corpus.Key(s.Text)] = true
	}
	router := route.New(card.Vocabulary{})
	for _, s := range suites {
		for _, set := range sets {
			sentences, err := corpus.Evaluation(filepath.Join(s.dir, set.name+s.extension))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			for _, sentence := range sentences {
				s.results = append(s.results, result{
					Sentence: sentence, set: set.name, route: router.Route(sentence.Text), trained: trained[corpus.Key(sentence.Text)],
				})
			}
		}
	}
	return suites, nil
}
