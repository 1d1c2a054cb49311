package lich_test

import (
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/wasm/card"
)

func draft(t *testing.T, token string, now action.Time) *action.Action {
	t.Helper()
	plan := &action.Plan{
		Requester: "bot", Owner: access.FirstOperator, Channel: access.MainChannel, Objective: "Light the hall", Capability: "lamp",
		Mode: card.RequireLich, ExpiresAfter: time.Hour, Steps: []action.Step{{Capability: "lamp", Params: []byte("{}")}},
	}
	a, err := action.New(action.NewID(action.Prefix), plan, token, now)
	stage.Must(t, err)
	return a
}

// pending returns an action whose review was opened at its Updated.
func pending(t *testing.T) *action.Action {
	a := draft(t, "", action.At(time.Now()))
	a.Updated = a.Created
	lich.OpenReview(a, card.ImplementationAuthorization)
	return a
}

// change is one way in which an action differs from a good one, and the refusal that it earns.
type change struct {
	apply func(*action.Action)
	want  action.Code
}

func reviewIs(state card.ReviewState) func(*action.Action) {
	return func(a *action.Action) { a.SetReview(state) }
}

func actionIs(state card.State) func(*action.Action) {
	return func(a *action.Action) { a.State = state }
}

func age(by time.Duration) func(*action.Action) {
	return func(a *action.Action) { a.Updated = a.Updated.Add(by) }
}

// mismatches stop a decision and a run alike.
var mismatches = map[string]change{
	"nothing":           {func(*action.Action) {}, ""},
	"almost too late":   {age(time.Hour - time.Microsecond), ""},
	"too late":          {age(time.Hour), action.Expired},
	"the clock is back": {age(-time.Hour), action.Expired},
	"another objective": {func(a *action.Action) { a.Plan.Objective += "." }, action.ObjectiveMismatch},
	"another plan":      {func(a *action.Action) { a.PlanHash = action.Hash(nil) }, action.PlanHashMismatch},
	"it has ended":      {actionIs(card.Completed), action.LifecycleMismatch},
}

func check(t *testing.T, test func(apply func(*action.Action)) error, tables ...map[string]change) {
	t.Helper()
	for _, table := range tables {
		for name, c := range table {
			if got := stage.CodeOf(test(c.apply)); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestOnlyThePendingReviewOfThisVeryPlanIsDecidable(t *testing.T) {
	check(t, func(apply func(*action.Action)) error {
		a := pending(t)
		apply(a)
		return lich.Decidable(a, &a.Reviews[0], a.Updated)
	}, mismatches, map[string]change{
		"superseded":     {reviewIs(card.ReviewSuperseded), action.Stale},
		"void":           {reviewIs(card.ReviewVoid), action.Stale},
		"approved":       {reviewIs(card.ReviewApproved), action.Decided},
		"declined":       {reviewIs(card.ReviewDeclined), action.Decided},
		"expired":        {reviewIs(card.ReviewExpired), action.Expired},
		"an odd state":   {reviewIs("odd"), action.LifecycleMismatch},
		"it is running":  {actionIs(card.Executing), action.LifecycleMismatch},
		"a newer review": {func(a *action.Action) { lich.OpenReview(a, card.ImplementationAuthorization) }, action.LifecycleMismatch},
	})
}

func TestOnlyALiveApprovalOfThisVeryPlanAuthorizes(t *testing.T) {
	check(t, func(apply func(*action.Action)) error {
		a := pending(t)
		a.SetReview(card.ReviewApproved)
		a.State = card.Approved
		apply(a)
		return lich.Authorizes(a, a.Updated)
	}, mismatches, map[string]change{
		"begun in time":    {func(a *action.Action) { a.State, a.Updated = card.Executing, a.Updated.Add(48*time.Hour) }, ""},
		"expired":          {actionIs(card.Expired), action.Expired},
		"awaiting":         {actionIs(card.AwaitingLich), action.NotApproved},
		"no review":        {func(a *action.Action) { a.Reviews = nil }, action.NotApproved},
		"a pending review": {reviewIs(card.ReviewPending), action.NotApproved},
		"a spent review":   {reviewIs(card.ReviewSuperseded), action.NotApproved},
		"a plan review":    {func(a *action.Action) { a.Review().Kind = card.PlanReview }, action.NotApproved},
	})
}

func TestOnlyThePlansOperatorDecidesInItsChannel(t *testing.T) {
	for name, c := range map[string]struct {
		apply func(*access.Caller, *action.Plan)
		want  action.Code
	}{
		"the operator":     {func(*access.Caller, *action.Plan) {}, ""},
		"an agent":         {func(c *access.Caller, _ *action.Plan) { c.Role = card.Agent }, action.Unauthorized},
		"an observer":      {func(c *access.Caller, _ *action.Plan) { c.Role = card.Observer }, action.Unauthorized},
		"another operator": {func(c *access.Caller, _ *action.Plan) { c.Principal = "sam" }, action.WrongActor},
		"another channel":  {func(c *access.Caller, _ *action.Plan) { c.Channel = "garden" }, action.WrongChannel},
		"a barred step": {func(_ *access.Caller, p *action.Plan) {
			p.Steps = append(p.Steps, action.Step{Capability: "door"})
		}, action.Unauthorized},
		"a barred workflow": {func(_ *access.Caller, p *action.Plan) { p.Capability, p.Workflow = "evening", "hash" }, action.Unauthorized},
	} {
		token := &access.Token{Principal: access.FirstOperator, Role: card.Operator, Capabilities: []string{"lamp"}}
		caller, a := access.Caller{Token: token, Channel: access.MainChannel}, pending(t)
		c.apply(&caller, a.Plan)
		if got := stage.CodeOf(lich.MayDecide(caller, a)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestABindingCoversEachField(t *testing.T) {
	for name, apply := range map[string]func(*action.Action, *action.Review){
		"expiry":     func(_ *action.Action, r *action.Review) { r.Expires++ },
		"review":     func(_ *action.Action, r *action.Review) { r.ID = action.NewID(action.ReviewPrefix) },
		"kind":       func(_ *action.Action, r *action.Review) { r.Kind = card.PlanReview },
		"objective":  func(_ *action.Action, r *action.Review) { r.Objective += "0" },
		"plan hash":  func(_ *action.Action, r *action.Review) { r.PlanHash += "0" },
		"binding id": func(_ *action.Action, r *action.Review) { r.BindingID += "0" },
		"action":     func(a *action.Action, _ *action.Review) { a.ID += "0" },
		"requester":  func(a *action.Action, _ *action.Review) { a.Plan.Requester += "0" },
		"channel":    func(a *action.Action, _ *action.Review) { a.Plan.Channel += "0" },
		"capability": func(a *action.Action, _ *action.Review) { a.Plan.Capability += "0" },
	} {
		a, bindings := pending(t), &lich.Bindings{Key: []byte("key")}
		mac := func() string { return bindings.For(a, a.Review(), lich.Approve)[8:] } // past the review's id
		before := mac()
		if apply(a, a.Review()); mac() == before {
			t.Errorf("the binding does not cover the %s", name)
		}
	}
	a := pending(t)
	ours, theirs := &lich.Bindings{Key: []byte("ours")}, &lich.Bindings{Key: []byte("theirs")}
	approve := ours.For(a, a.Review(), lich.Approve)
	if approve == ours.For(a, a.Review(), lich.Decline) || approve == theirs.For(a, a.Review(), lich.Approve) {
		t.Error("the binding does not depend on the decision and the key")
	}
	a.Plan.Requester, a.Plan.Channel = "bot\x00", "main"
	approve = ours.For(a, a.Review(), lich.Approve)
	if a.Plan.Requester, a.Plan.Channel = "bot", "\x00main"; approve == ours.For(a, a.Review(), lich.Approve) {
		t.Error("a field can run into the next")
	}
}
