package kernel_test

import (
	"slices"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestPollingHealthLeavesTheFocusAlone(t *testing.T) {
	r := gated(t)
	r.Ask("switch the hall lamp")
	health, err := r.Session.Health(t.Context())
	must(t, err)
	if !slices.ContainsFunc(health.Cards, func(c card.Card) bool { return c.Head().Kind == card.KindReadiness }) {
		t.Fatalf("no readiness among:\n%s", apptest.Pick(health).Text())
	}
	described, err := r.Session.Describe()
	must(t, err)
	if focus := card.Find[*card.Session](described.Cards).Context.Focus; !slices.Equal(focus.Capabilities, []string{"lamp_set"}) {
		t.Fatalf("the focus is %+v", focus)
	}
}

func TestABriefInboxHasNoReviews(t *testing.T) {
	r := gated(t)
	review := r.request("hall")
	reply, err := r.Session.SearchInbox(t.Context(), kernel.InboxFilter{Brief: true}, "")
	must(t, err)
	if brief := apptest.Pick(reply); brief.Review != nil || brief.Action.Review != review.ID {
		t.Fatalf("got:\n%s", brief.Text())
	}
}

func TestAReviewShowsAListsCharactersAsThemselves(t *testing.T) {
	r := gated(t, `
[capability.tag]
description = "Tag"
adapter = "http"
method = "POST"
url = "http://127.0.0.1:1/tags"
authority_mode = "require_lich"
params.tags = { type = "array" }
`)
	wantText(t, r.Invoke("tag", `{"tags":["R&D <new>",12345678901234567890]}`), `tags: ["R&D <new>",12345678901234567890]`)
}

func TestAReviewNamesAStepsInverse(t *testing.T) {
	r := gated(t, `
[capability.fan]
description = "Toggle the fan"
adapter = "http"
method = "POST"
url = "http://127.0.0.1:1/fan"
authority_mode = "require_lich"
inverse = "fan"
`)
	wantText(t, r.Invoke("fan", `{}`), "Undo: An undo requests fan.")
}
