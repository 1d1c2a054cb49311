package kernel_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

var hall = kernel.Invocation{Capability: "lamp_set", Params: json.RawMessage(`{"name":"hall"}`)}

func TestAnAgentRequestsAndItsOperatorDecides(t *testing.T) {
	r := gated(t)
	bot, other := r.Connect(r.NewToken("bot", card.Agent), ""), r.Connect(r.NewToken("other", card.Agent), "")
	own := bot.Submit(hall).Review
	if own.ApproveBinding != "" || own.Requester != "bot" {
		t.Fatalf("the agent was given %+v", own)
	}
	wantRefusal(t, bot.Ask(own.ApproveCommand), action.Unauthorized)
	wantRefusal(t, other.Status(own.Action), action.Unknown)
	if other.Ask("What are my pending approvals?").Queue.Total != 0 {
		t.Fatal("an agent sees another's review")
	}

	wantState(t, r.Decide(r.Ask("What are my pending approvals?").Review.ApproveBinding), card.Approved)
	if refused := other.Execute(own.Action); refused.Refusal == nil || refused.Action != nil {
		t.Fatal(refused.Text())
	}
	bot.Execute(own.Action)
	wantState(t, bot.Settled(own.Action), card.Completed)
}

func TestAnObserverSeesStatesAndNoParameters(t *testing.T) {
	r := gated(t)
	wall := r.Connect(r.NewToken("wall", card.Observer), "")
	feed, _ := wall.Session.Subscribe(-1, func() {})
	review := r.request("boudoir")
	r.request("boudoir")

	var seen []byte
	for _, question := range []string{"What are my pending approvals?", "What workflows are blocked?", "What coordination risks exist?", "Show replay continuity"} {
		seen = wall.Ask(question).AppendWire(seen)
	}
	seen = wall.Execute(review.Action).AppendWire(wall.Status(review.Action).AppendWire(seen))
	for _, event := range feed.Next(nil) {
		seen = event.Card.AppendWire(seen)
	}
	if strings.Contains(string(seen), "boudoir") || !strings.Contains(string(seen), review.Action) {
		t.Fatalf("the observer saw %q", seen)
	}
	_, err := wall.Session.Invoke(t.Context(), hall)
	wantError(t, err, kernel.CodeForbidden)
}

func TestATokensLimitsHold(t *testing.T) {
	r := gated(t)
	token, err := r.Admin.IssueToken(access.Request{Name: "bot", Role: card.Agent, Capabilities: []string{"files_list"}, Channels: []string{"Work"}})
	must(t, err)
	_, err = r.Kernel.Connect(token, "main", "test")
	wantError(t, err, kernel.CodeForbidden)
	bot := r.Connect(token, "work")
	for _, invocation := range []kernel.Invocation{hall, steps("files_list", `{}`, "lamp_set", `{"name":"hall"}`)} {
		_, err = bot.Session.Invoke(t.Context(), invocation)
		wantError(t, err, kernel.CodeForbidden)
	}
	wantState(t, bot.Settled(bot.Invoke("files_list", `{}`).Action.ID), card.Completed)
}

func TestRevokingATokenEndsItsSessionsAndRequests(t *testing.T) {
	r := gated(t)
	token := r.NewToken("bot", card.Agent)
	bot := r.Connect(token, "")
	requested := bot.Submit(hall).Action.ID
	phone, err := r.Kernel.Pair(strings.ToLower(r.PairingCode()), "My phone")
	must(t, err)
	approved := r.request("porch")
	r.Connect(phone, "").Decide(approved.ApproveBinding)

	for _, held := range r.Admin.Tokens() {
		if held.Name != access.FirstOperator {
			_, err := r.Admin.RevokeToken(held.Name)
			must(t, err)
		}
	}
	wantError(t, context.Cause(bot.Session.Context()), kernel.CodeRevoked)
	_, err = r.Kernel.Connect(token, "", "test")
	wantError(t, err, kernel.CodeUnauthorized)
	wantOutcome(t, r.Status(requested), card.Declined, card.OutcomeRevoked)
	wantOutcome(t, r.Execute(approved.Action), card.Declined, card.OutcomeRevoked)
	r.wantEffects()
}

func TestAPairingCodeWorksOnceAndNotForLong(t *testing.T) {
	r := gated(t)
	used, late := r.PairingCode(), r.PairingCode()
	_, err := r.Kernel.Pair(used, "")
	must(t, err)
	_, err = r.Kernel.Pair(used, "")
	wantError(t, err, kernel.CodeUnauthorized)
	r.Advance(11 * time.Minute)
	_, err = r.Kernel.Pair(late, "")
	wantError(t, err, kernel.CodeUnauthorized)
}

func TestANoisyAgentMeetsItsOwnLimits(t *testing.T) {
	r := gated(t, "[limits]", "agent_open_actions = 3")
	bot := r.Connect(r.NewToken("bot", card.Agent), "")
	refused := make(chan error)
	for range 20 {
		go func() {
			_, err := bot.Session.Invoke(t.Context(), hall)
			refused <- err
		}()
	}
	for range 20 {
		if err := <-refused; err != nil {
			wantError(t, err, kernel.CodeOverLimit)
		}
	}
	if open := r.Kernel.Stats().Awaiting; open != 3 {
		t.Fatalf("the agent has %d open reviews, want its limit of 3", open)
	}
	r.request("hall")

	r.Configure("[limits]\nrequests_per_second = 1")
	var err error
	for i := 0; i < 1000 && err == nil; i++ {
		_, err = bot.Session.Ask(t.Context(), kernel.Question{Text: "status"})
	}
	wantError(t, err, kernel.CodeOverLimit)
	r.Ask("status")
}

func TestALimitedTokensCatalogDescribesOnlyItsCapabilities(t *testing.T) {
	r := gated(t)
	token, err := r.Admin.IssueToken(access.Request{Name: "reader", Role: card.Agent, Capabilities: []string{"files_read"}})
	must(t, err)
	reply, err := r.Connect(token, "").Session.Catalog(t.Context())
	must(t, err)
	catalog := card.Find[*card.Catalog](reply.Cards)
	if len(catalog.Capabilities) != 1 || len(catalog.Vocabulary.Capabilities) != 1 || catalog.Vocabulary.Capabilities[0].Name != "files_read" {
		t.Errorf("the catalog lists %v, and its vocabulary %v", catalog.Capabilities, catalog.Vocabulary.Capabilities)
	}
}
