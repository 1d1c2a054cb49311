package kernel_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

const unphrased = `
[capability.container_restart]
description = "Restart a container"
adapter = "command"
argv = ["true", "{name}"]
authority_mode = "auto_execute"
phrases = ["cycle {name}"]
params.name = { type = "string", enum = ["gitea", "redis"] }

[capability.shopping_remove]
description = "Remove an item from the shopping list"
adapter = "command"
argv = ["true", "{item}"]
authority_mode = "require_lich"
params.item = { type = "string" }

[capability.mail_send]
description = "Send an email"
adapter = "command"
argv = ["true"]
authority_mode = "require_lich"
`

func inWords(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, Host: apptest.Start(t, unphrased)}
	r.User = r.Operator()
	return r
}

// wantStaged checks that a message opens a review of these steps, each "capability value ...".
func (r *rig) wantStaged(text string, want ...string) apptest.Reply {
	r.t.Helper()
	reply := r.Ask(text)
	var got []string
	if reply.Review != nil {
		for _, step := range reply.Review.Steps {
			words := []string{step.Capability}
			for _, param := range step.Params {
				words = append(words, param.Value)
			}
			got = append(got, strings.Join(words, " "))
		}
	}
	if !slices.Equal(got, want) || reply.Executed || reply.Mutated {
		r.t.Fatalf("%q staged %q, want %q:\n%s", text, got, want, reply.Text())
	}
	return reply
}

func TestAnInferredChangeIsReviewedAndAPhraseKeepsItsMode(t *testing.T) {
	r := inWords(t)
	wantText(t, r.wantStaged("could you bounce gitea", "container_restart gitea"), `"bounce" as container_restart`)
	r.wantStaged("restart gitea and redis", "container_restart gitea", "container_restart redis")
	wantState(t, r.Settled(r.Ask("cycle redis").Action.ID), card.Completed)
	r.wantStaged("cycle gitae", "container_restart gitea")
}

func TestCandidatesAreCompletedByATapOrTheNextMessage(t *testing.T) {
	r := inWords(t)
	offered := card.Find[*card.Report](r.wantStaged("restart a container").Cards).Candidates
	r.wantStaged("redis", "container_restart redis")
	r.wantStaged("same for gitea", "container_restart gitea")
	r.wantStaged("try that again", "container_restart gitea")
	r.wantStaged(offered[0].Missing[0].Choices[1].Message, "container_restart redis")
	for _, assent := range []string{"yes", "do it"} {
		r.wantStaged("restart a container")
		r.wantStaged(assent)
	}
}

func TestHeldRequestsSayWhatWouldDo(t *testing.T) {
	r := inWords(t)
	wantText(t, r.wantStaged("restart traefik"), "traefik", "gitea or redis")
	wantText(t, r.wantStaged("restart redis every day at 5am"), "0 5 * * * ancient do container_restart name=redis")
	wantUnavailable(t, r.wantStaged("install a piano"), card.NeedsCapability)
}

func TestAFilePhraseDoesNotTakeWordsThatNameNoFile(t *testing.T) {
	r := inWords(t)
	r.wantStaged("remove eggs from the shopping list", "shopping_remove eggs")
	if reply := r.wantStaged("write an email to Ann"); card.Find[*card.Report](reply.Cards).Candidates[0].Capability != "mail_send" {
		t.Errorf("got:\n%s", reply.Text())
	}
	if reply := r.wantStaged("remove tracking from the login page"); strings.Contains(reply.Text(), "nothing named") {
		t.Errorf("got:\n%s", reply.Text())
	}
	r.wantStaged("write hello to greeting", "files_write hello greeting")
	r.write("notes from the trip", "x")
	r.wantStaged("remove notes from the trip", "files_delete notes from the trip")
	wantUnavailable(t, r.Ask("remove absent.txt"), card.NeedsTarget)
}

func TestWordsReadAFileAndTakeAChangeBack(t *testing.T) {
	r := inWords(t)
	r.write("plan.md", "paint the fence")
	wantText(t, r.Ask("show me plan.md"), "paint the fence")
	for _, undo := range []string{"undo that", "bring plan.md back"} {
		r.Settled(r.ApproveAndRun(r.wantStaged("bin plan.md", "files_delete plan.md").Review).Action.ID)
		reply := r.Ask(undo)
		if wantState(t, reply, card.AwaitingLich); r.read("plan.md") != "absent" {
			t.Fatalf("%q ran without a review", undo)
		}
		if r.Settled(r.ApproveAndRun(reply.Review).Action.ID); r.read("plan.md") != "paint the fence" {
			t.Fatalf("after %q the file is %q", undo, r.read("plan.md"))
		}
	}
}
