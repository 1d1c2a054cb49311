// Package corpus reads the router's labelled sentences.
package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/model"
)

// Dir is where the sentences are, from the root of the repository.
const Dir = "build/train/data"

// Sentence is one labelled message.
type Sentence struct {
	Text string `json:"text"`
	// Want lists every acceptable intent. A training sentence has one.
	Want []card.Intent `json:"want"`
	// Reading holds the labels of package query that follow a training sentence after a tab.
	Reading string `json:"-"`
	// Line is its number in its file, from 1.
	Line int `json:"-"`
}

// Training reads dir/train/<intent>/*.txt, in the order of the paths.
func Training(dir string) ([]Sentence, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "train", "*", "*.txt"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("no training sentences under %s: run this from the root of the repository", dir)
	}
	var all []Sentence
	for _, path := range paths {
		want := []card.Intent{card.Intent(filepath.Base(filepath.Dir(path)))}
		sentences, err := read(path, func(line string) (Sentence, error) {
			text, reading, _ := strings.Cut(line, "\t")
			return Sentence{Text: text, Want: want, Reading: reading}, nil
		})
		if err != nil {
			return nil, err
		}
		all = append(all, sentences...)
	}
	return all, nil
}

// Evaluation reads a .jsonl file of sentences, or a .tsv file of lines of the
// form "intent[,intent]<TAB>text", where \n stands for a line break.
func Evaluation(path string) ([]Sentence, error) {
	return read(path, func(line string) (s Sentence, err error) {
		if filepath.Ext(path) == ".jsonl" {
			err = json.Unmarshal([]byte(line), &s)
			return s, err
		}
		intents, text, ok := strings.Cut(line, "\t")
		if !ok {
			return s, fmt.Errorf("no tab in %q", line)
		}
		s.Text = strings.ReplaceAll(text, `\n`, "\n")
		for intent := range strings.SplitSeq(intents, ",") {
			s.Want = append(s.Want, expand(intent)...)
		}
		return s, nil
	})
}

// expand reads an intent, or the name of a group of them.
func expand(name string) []card.Intent {
	switch name {
	case "action":
		return []card.Intent{card.MutationRequest, card.ExecutionRequest, card.DangerousMutationRequest}
	case "not_change":
		return append([]card.Intent{card.Unknown, card.ExecutionRequest, card.LichSyntaxHelp}, model.Intents[:model.Execution]...)
	}
	return []card.Intent{card.Intent(name)}
}

func read(path string, parse func(line string) (Sentence, error)) ([]Sentence, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var sentences []Sentence
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		s, err := parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		s.Line = i + 1
		sentences = append(sentences, s)
	}
	return sentences, nil
}

// Key is equal for sentences that differ only in case, spacing and punctuation.
func Key(text string) string {
	words := strings.FieldsFunc(strings.ToLower(strings.NewReplacer("'", "", "’", "").Replace(text)), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsPunct(r)
	})
	return strings.Join(words, " ")
}
