package kernel_test

import (
	"testing"

	"github.com/ancientos/ancient/wasm/card"
)

func TestAMessageThatAsksForNothingIsToldSo(t *testing.T) {
	r := gated(t, `[capability.blinds_move]
description = "Open or close the blinds"
adapter = "command"
argv = ["true", "{room}", "{position}"]
authority_mode = "require_lich"
params.room = { type = "string", enum = ["bedroom", "study"] }
params.position = { type = "string", enum = ["open", "closed"] }`)
	r.write("a.txt", "a")
	for text, want := range map[string]string{
		"don't delete a.txt":                "Understood. Nothing was staged",
		"I already closed the study blinds": "does not ask for one",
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
