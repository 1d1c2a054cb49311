package route_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

func BenchmarkRoute(b *testing.B) {
	sentences := testSentences(b, "in_domain")
	router := route.New(vocabulary)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		router.Route(sentences[i%len(sentences)])
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		route.New(vocabulary)
	}
}

// BenchmarkLong shows that time grows in line with the text, whatever it repeats.
func BenchmarkLong(b *testing.B) {
	v := vocabulary
	var everyLamp strings.Builder
	for i := range 1000 {
		v.Phrases = append(v.Phrases, card.Phrase{Capability: fmt.Sprint("lamp", i), Pattern: fmt.Sprintf("switch {name} lamp%d {state}", i)})
		fmt.Fprintf(&everyLamp, "lamp%d ", i)
	}
	router := route.New(v)
	texts := map[string][2]string{
		"prose":    {"", "how is the disk doing and what else is stuck? "},
		"word":     {"get ", "s1"},
		"clauses":  {"", "a,"},
		"orders":   {"", "delete it and "},
		"courtesy": {"", "please "},
		"quotes":   {`write "`, `' to " `},
		"spaces":   {"move a", " "},
		"lamps":    {"switch ", everyLamp.String()},
		"trailing": {"Approve Lich review lich_ab12cd ", "what else? "},
		"emoji":    {"delete a", "🙏"},
	}
	for name, parts := range texts {
		for _, size := range []int{route.MaxText / 8, route.MaxText} {
			text := parts[0] + strings.Repeat(parts[1], (size-len(parts[0])-1)/len(parts[1])) + "x"
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					router.Route(text)
				}
			})
		}
	}
}
