package sandbox_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/sandbox"
	"github.com/ancientos/ancient/wasm/card"
)

// tools returns n capabilities, which share their words as real tools do.
func tools(n int) (signatures []card.Signature) {
	verbs := strings.Fields("get list create delete update restart search start stop export")
	nouns := strings.Fields("service issue branch page album invoice playlist sensor volume contact")
	for i := range n {
		verb, noun, server := verbs[i%10], nouns[i/10%10], "vendor"+strconv.Itoa(i/100)
		signatures = append(signatures, card.Signature{
			Name:        server + "." + verb + "_" + noun,
			Description: strings.ToUpper(verb[:1]) + verb[1:] + " a " + noun + " of the account. Returns its details, or an error if access is denied.",
			Parameters: []card.Parameter{
				{Name: "name", Type: card.TextValue, Required: true, Values: []string{"alpha" + strconv.Itoa(i/10), "beta", "gamma"}},
				{Name: "limit", Type: card.IntegerValue, Description: "The most results to return"},
			},
		})
	}
	return signatures
}

// BenchmarkRequest times a whole route in wazero: the first with a new registry, which indexes it, and those after.
func BenchmarkRequest(b *testing.B) {
	core, err := sandbox.Open(b.Context(), "")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = core.Close() })
	for _, n := range []int{100, 1000, 10000} {
		vocabulary := card.Vocabulary{Capabilities: tools(n)}
		ask := func(b *testing.B) {
			route, err := core.Route("could you bounce the alpha0 service for me please")
			if calls := route.Request.Calls; err != nil || len(calls) != 1 || calls[0].Capability != "vendor0.restart_service" {
				b.Fatalf("%+v, %v", route.Request, err)
			}
		}
		b.Run("first/"+strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				core.SetVocabulary(vocabulary)
				ask(b)
			}
		})
		b.Run("later/"+strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				ask(b)
			}
		})
	}
}
