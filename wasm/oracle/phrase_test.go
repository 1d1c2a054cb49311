package oracle_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

func asked(want card.Want, events ...oracle.Event) *oracle.Inquiry {
	in := calm()
	in.Query = card.Query{Domain: card.History, Want: want, Capabilities: []string{"job"}}
	in.History = oracle.Findings{Events: events, Total: len(events)}
	for _, e := range events {
		in.History.Groups = append(in.History.Groups, oracle.Group{Capability: e.Capability, Requester: e.Requester, State: e.State, Count: 1})
	}
	return in
}

func event(state card.State, outcome card.Outcome, steps ...oracle.Step) oracle.Event {
	return oracle.Event{Steps: steps, StepCount: len(steps), HistoryRow: card.HistoryRow{
		ID: "act_000001", Title: "A job", Capability: "job", Requester: "wren", State: state, Outcome: outcome, UpdatedAt: "2026-03-14T09:05:00+01:00",
	}}
}

func TestADescriptionBecomesASentence(t *testing.T) {
	for described, want := range map[string]string{
		"Stop a container|name=gitea":                         "stopped the gitea container",
		"Copies a disk image. It may take hours|disk=sdb":     "copied the sdb disk image",
		"Lock or unlock a door|action=unlock|door=shed":       "unlocked the shed door",
		"Pull and restart a stack|stack=media":                "pulled and restarted the media stack",
		"Set a fan's speed|fan=attic|percent=40":              "set the attic fan's speed to 40",
		"Add an item to a list|list=shopping|item=oats":       "added the oats item to the shopping list",
		"Send a notice to my phone|text=the post has arrived": "sent a notice to my phone (text the post has arrived)",
		"Run the pump for some minutes|minutes=5":             "ran the pump for 5 minutes",
		"Renew certificates":                                  "renewed certificates",
		"Nightly scrub|pool=tank":                             `ran "Nightly scrub" (tank)`,
	} {
		fields := strings.Split(described, "|")
		step := oracle.Step{Text: fields[0]}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(field, "=")
			step.Params = append(step.Params, card.Param{Name: name, Value: value})
		}
		expect(t, oracle.Report(asked(card.WantWho, event(card.Completed, card.OutcomeObserved, step))), "wren "+want+" today at 09:05.")
	}
}

func TestAFailureAfterASuccessIsNotYes(t *testing.T) {
	failed, worked := event(card.Failed, card.OutcomeError), event(card.Completed, card.OutcomeReported)
	expect(t, oracle.Report(asked(card.WantWhether, failed, worked)), "Not the last time.")
	expect(t, oracle.Report(asked(card.WantWhether, event(card.Failed, card.OutcomeUnknown))), "That is not known.")
}

func TestPrunedIsToldApartFromNothing(t *testing.T) {
	in := asked(card.WantWho)
	in.Query.Target, in.History.Unknown, in.History.PrunedUntil = "a.txt", "a.txt", "1 Mar 2026 00:00"
	expect(t, oracle.Report(in), "", "a.txt", "were pruned")
}

func TestAnyHistoryIsAnsweredInVisibleText(t *testing.T) {
	states := []card.State{card.AwaitingLich, card.Approved, card.Executing, card.Completed, card.Declined, card.Expired, card.StateUnavailable, card.Failed}
	wants := []card.Want{"", card.WantList, card.WantCount, card.WantWho, card.WantApprover, card.WantWhen, card.WantWhy,
		card.WantWhether, card.WantFate, card.WantMost, card.WantDuration, card.WantUndo}
	rapid.Check(t, func(t *rapid.T) {
		odd := rapid.OneOf(rapid.String(), rapid.StringMatching(`(a|an|or|and|set|s|[A-Z]| |\x1b){0,8}`))
		var events []oracle.Event
		anyDone := false
		for range rapid.IntRange(0, 12).Draw(t, "events") {
			e := event(rapid.SampledFrom(states).Draw(t, "state"), "", oracle.Step{
				Text: odd.Draw(t, "text"), Literal: rapid.Bool().Draw(t, "literal"), Params: []card.Param{{Value: odd.Draw(t, "value")}},
			})
			e.Title, e.Error, e.Reason, e.Objective = odd.Draw(t, "title"), odd.Draw(t, "error"), odd.Draw(t, "reason"), odd.Draw(t, "objective")
			events, anyDone = append(events, e), anyDone || e.State == card.Completed
		}
		in := asked(rapid.SampledFrom(wants).Draw(t, "want"), events...)
		in.Query.Target, in.Query.Latest = odd.Draw(t, "target"), rapid.IntRange(0, 3).Draw(t, "latest")
		a := oracle.Report(in)
		if text := whole(a); a.Narration == "" || card.Visible(text) != text {
			t.Fatalf("the answer is %q", text)
		}
		if !anyDone && strings.HasPrefix(a.Narration, "Yes") {
			t.Fatalf("nothing took place, and the answer is %q", a.Narration)
		}
	})
}
