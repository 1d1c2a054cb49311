package kernel_test

import (
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAnActionIsTitledByWhatItDoes(t *testing.T) {
	r := gated(t, `[capability.copy]`, `description = "Copy a disk."`, `adapter = "http"`, `url = "http://127.0.0.1:1/{source}/{destination}"`,
		`authority_mode = "require_lich"`, `params.source = { type = "string" }`, `params.destination = { type = "integer" }`)
	r.write("a.txt", "a")
	r.write("b.txt", "b")
	for title, request := range map[string]kernel.Invocation{
		"Switch a lamp: hall":                    calls("lamp_set", `{"name":"hall"}`),
		"Copy a disk: sda, 2":                    calls("copy", `{"destination":2,"source":"sda"}`),
		"Switch a lamp: hall (first of 2 steps)": calls("lamp_set", `{"name":"hall"}`, "lamp_set", `{"name":"attic"}`),
		"Delete a.txt":                           calls("files_delete", `{"path":"a.txt"}`),
		"Move 2 files into old/":                 calls("files_move", `{"from":".","to":"old/","matching":"*.txt"}`),
	} {
		if got := r.Submit(request); got.Action == nil || got.Action.Title != title {
			t.Errorf("want the title %q, got:\n%s", title, got.Text())
		}
	}
}

func TestADeclineKeepsItsReason(t *testing.T) {
	r := gated(t)
	pressed, typed := r.request("hall"), r.request("attic")
	reply, err := r.Session.Decide(t.Context(), kernel.Decision{Binding: pressed.DeclineBinding, Run: true, Reason: "the baby is asleep"})
	must(t, err)
	wantState(t, apptest.Pick(reply), card.Declined)
	r.Ask(typed.DeclineCommand + " because nobody is up there")
	r.restart()
	wantText(t, r.Status(pressed.Action), "the baby is asleep")
	wantText(t, r.Status(typed.Action), "nobody is up there")
	r.wantEffects()
}

func TestOneFileOfAnActionCanBeBroughtBack(t *testing.T) {
	r := gated(t)
	r.write("tax.txt", "owed")
	r.write("junk.txt", "junk")
	r.complete(r.Invoke("files_delete", `{"path":".","matching":"*.txt"}`))
	r.complete(r.Ask("bring tax.txt back"))
	r.wantFile("tax.txt", "owed")
	r.wantFile("junk.txt", "absent")
}
