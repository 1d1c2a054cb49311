package js_test

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
)

func TestDeclarationsHaveTheFieldsOfTheGoTypes(t *testing.T) {
	declarations, err := os.ReadFile("cards.d.ts")
	if err != nil {
		t.Fatal(err)
	}
	types := map[string]any{
		"Action": card.Action{}, "Capability": card.Capability{}, "Catalog": card.Catalog{},
		"Change": card.Change{}, "EvidenceRecord": card.Record{}, "Header": card.Header{},
		"Param": card.Param{}, "Phrase": card.Phrase{}, "PlannedStep": card.PlannedStep{},
		"Plugin": card.Plugin{}, "Queue": card.Queue{}, "Refusal": card.Refusal{},
		"Reply": card.Reply{}, "Report": card.Report{}, "Review": card.Review{},
		"Route": card.Route{}, "Row": card.Row{}, "Section": card.Section{},
		"StepStatus": card.StepStatus{}, "Timeline": card.Timeline{}, "TopologyNode": card.Node{},
		"Unavailable": card.Unavailable{}, "Vocabulary": card.Vocabulary{},
	}
	member := regexp.MustCompile(`(?m)^  (\w+\??):`)
	for name, value := range types {
		body := regexp.MustCompile(`(?s)export interface ` + name + ` .*?\n}`).Find(declarations)
		var declared []string
		for _, match := range member.FindAllSubmatch(body, -1) {
			declared = append(declared, string(match[1]))
		}
		want := members(reflect.TypeOf(value))
		slices.Sort(declared)
		if !slices.Equal(declared, want) {
			t.Errorf("%s in cards.d.ts has\n%v, and in Go\n%v", name, declared, want)
		}
	}
}

// members spells a struct's fields as TypeScript does. A card narrows its header's kind.
func members(t reflect.Type) (names []string) {
	for field := range t.Fields() {
		if field.Anonymous {
			names = append(names, "kind")
		} else {
			names = append(names, strings.Replace(field.Tag.Get("json"), ",omitempty", "?", 1))
		}
	}
	slices.Sort(names)
	return names
}
