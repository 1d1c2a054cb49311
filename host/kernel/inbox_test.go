package kernel_test

import (
	"fmt"
	"testing"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestOneRequestIsFoundAndTheRestAreDeclinedTogether(t *testing.T) {
	r := gated(t)
	agent := r.Connect(r.NewToken("bot", card.Agent), "")
	for i := range 70 {
		wantState(t, agent.Invoke("lamp_set", fmt.Sprintf(`{"name":"lamp%d"}`, i)), card.AwaitingLich)
	}
	wanted := r.request("Café")
	search := func(filter kernel.InboxFilter, cursor string) apptest.Reply {
		reply, err := r.Session.SearchInbox(t.Context(), filter, cursor)
		must(t, err)
		return apptest.Pick(reply)
	}
	for _, filter := range []kernel.InboxFilter{{Search: " CAFE\u0301"}, {Search: wanted.ID}, {Requester: "Operator"}} {
		if found := search(filter, ""); found.Queue.Total != 1 || found.Review.ID != wanted.ID {
			t.Fatalf("%+v found:\n%s", filter, found.Text())
		}
	}
	all := search(kernel.InboxFilter{Group: true}, "").Queue
	if second := search(kernel.InboxFilter{Group: true}, all.Cursor); all.Total != 71 || len(second.Cards) != 1+2*21 || second.Queue.Cursor != "" {
		t.Fatalf("the second page of %d has %d cards", all.Total, len(second.Cards))
	}
	bots := all.Requesters[0]
	if bots.Name != "bot" || bots.Count != 70 || len(bots.Reviews) != 70 {
		t.Fatalf("grouped as %+v", all.Requesters)
	}

	reply, err := agent.Session.DeclineMany(t.Context(), bots.Reviews[:1], "")
	must(t, err)
	wantRefusal(t, apptest.Pick(reply), action.Unauthorized)
	reply, err = r.Session.DeclineMany(t.Context(), append(bots.Reviews, "lich_000000"), "too many lamps")
	must(t, err)
	wantText(t, apptest.Pick(reply), "Declined 70 requests. 1 other could not be declined.")
	if left := search(kernel.InboxFilter{}, ""); left.Queue.Total != 1 || left.Review.ID != wanted.ID {
		t.Fatalf("left:\n%s", left.Text())
	}
	r.wantEffects()
}

func TestTheRecordOfAnEndedActionHasItsPlanAndItsDecider(t *testing.T) {
	r := gated(t)
	token, err := r.Admin.IssueToken(access.Request{Name: "phone", For: "operator"})
	must(t, err)
	review := r.request("hall")
	_, err = r.Connect(token, "").Session.Decide(t.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: true})
	must(t, err)
	r.restart()
	reply, err := r.Session.Record(t.Context(), review.Action)
	must(t, err)
	record := apptest.Pick(reply)
	wantText(t, record, "Approved by: operator, from phone", "name: hall")
	if record.Review.PlanHash != review.PlanHash || record.Review.ApproveBinding != "" || record.Action.StatedObjective != "" {
		t.Fatalf("got %+v and %+v", record.Review, record.Action)
	}
}

func TestAnOperatorListsAndRevokesOnlyTheirOwnDevices(t *testing.T) {
	r := gated(t)
	agent, other := r.Connect(r.NewToken("bot", card.Agent), ""), r.Connect(r.NewToken("bob", card.Operator), "")
	reply, err := r.Session.Devices()
	must(t, err)
	devices := card.Find[*card.Devices](reply.Cards).Devices
	if len(devices) != 2 || devices[0].Name != "bot" || devices[0].Current || devices[0].LastUsed == "" || !devices[0].Connected || !devices[1].Current {
		t.Fatalf("got %+v", devices)
	}
	for _, user := range []*apptest.User{agent, other} {
		_, err = user.Session.Revoke("bot")
		wantError(t, err, kernel.CodeForbidden)
	}
	_, err = r.Session.Revoke("bot")
	must(t, err)
	_, err = agent.Session.Ping()
	wantError(t, err, kernel.CodeRevoked)
}
