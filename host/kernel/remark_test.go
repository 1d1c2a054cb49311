package kernel_test

import (
	"testing"

	"github.com/ancientos/ancient/wasm/card"
)

func TestAMessageThatAsksForNothingIsToldSo(t *testing.T) {
	r := gated(t)
	r.write("a.txt", "a")
	for text, want := range map[string]string{
		"don't delete a.txt":             "Understood. Nothing was staged",
		"I already deleted a.txt myself": "othing was staged",
	} {
		reply := r.Ask(text)
		if wantText(t, reply, want); reply.Review != nil {
			t.Errorf("%q opened a review", text)
		}
	}
}

func TestWhoIsConnectedGetsTheConnections(t *testing.T) {
	r := gated(t)
	for _, text := range []string{"Who is connected?", "who's online"} {
		if reply := r.Ask(text); !reply.Has(card.KindCoordination) {
			t.Errorf("%q got:\n%s", text, reply.Text())
		}
	}
}
