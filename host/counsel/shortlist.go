package counsel

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/ancientos/ancient/wasm/card"
)

// With the rules and the longest request, a menu comes to under 8 KB. That fits
// the 4,096 tokens that Ollama gives a model, even at two and a half bytes a token.
const (
	maxMenu  = 5000
	maxEntry = 800
	// stemLength makes "restarting" meet "restart" with no dictionary.
	stemLength = 5
)

// shortlist describes as many capabilities as fit, those nearest to the request first.
func shortlist(request string, capabilities []card.Capability) (menu string, names []string) {
	var text strings.Builder
	for _, c := range rank(request, capabilities) {
		line := entry(c)
		if text.Len()+len(line) > maxMenu {
			break
		}
		text.WriteString(line)
		names = append(names, c.Name)
	}
	return text.String(), names
}

// rank orders the implemented capabilities by the words that they share with
// the request; the fewer have a word, the more it counts.
func rank(request string, capabilities []card.Capability) []card.Capability {
	holders := map[string][]int{}
	for _, stem := range stems(request) {
		holders[stem] = nil
	}
	var order []int
	for i, c := range capabilities {
		if c.Adapter == "" {
			continue
		}
		order = append(order, i)
		for _, stem := range stems(strings.Join(append([]string{c.Name, c.Description, c.Schema}, c.Phrases...), " ")) {
			if list, asked := holders[stem]; asked && (len(list) == 0 || list[len(list)-1] != i) {
				holders[stem] = append(list, i)
			}
		}
	}
	scores := make([]float64, len(capabilities))
	for _, stem := range slices.Sorted(maps.Keys(holders)) {
		for _, i := range holders[stem] {
			scores[i] += math.Log(1 + float64(len(order))/float64(len(holders[stem])))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	ranked := make([]card.Capability, len(order))
	for place, i := range order {
		ranked[place] = capabilities[i]
	}
	return ranked
}

func stems(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		word = strings.TrimSuffix(word, "s")
		words[i] = word[:min(len(word), stemLength)]
	}
	return words
}

// parameters is the part of a capability's schema that names them.
type parameters struct {
	Properties map[string]json.RawMessage `json:"properties"`
	Required   []string                   `json:"required"`
}

func parametersOf(c card.Capability) (p parameters) {
	_ = json.Unmarshal([]byte(c.Schema), &p) // without a schema there are none
	return p
}

// entry is one line: "- name(a: string, b?: 1|2): description".
func entry(c card.Capability) string {
	p := parametersOf(c)
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(p.Properties)) {
		field := name
		if !slices.Contains(p.Required, name) {
			field += "?"
		}
		fields = append(fields, field+": "+typeOf(p.Properties[name]))
	}
	line := c.Name + "(" + strings.Join(fields, ", ") + "): " + card.Clip(c.Description, 200)
	return "- " + card.Clip(strings.Join(strings.Fields(line), " "), maxEntry) + "\n"
}

func typeOf(schema json.RawMessage) string {
	var property struct {
		Type json.RawMessage   `json:"type"`
		Enum []json.RawMessage `json:"enum"`
	}
	_ = json.Unmarshal(schema, &property) // the schema "true" allows anything
	var choices []string
	for _, choice := range property.Enum {
		choices = append(choices, string(choice))
	}
	return cmp.Or(card.Clip(strings.Join(choices, "|"), 300), strings.ReplaceAll(string(property.Type), `"`, ""), "any")
}
