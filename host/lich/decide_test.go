package lich_test

import (
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// gate is a Lich with no kernel in front of it, and one review that an agent has raised.
type gate struct {
	*stage.Stage
	*lich.Lich
	t       *testing.T
	phone   access.Caller
	action  *action.Action
	binding string
}

func newGate(t *testing.T, planReview bool) *gate {
	s := stage.New(t, rubick.Config{})
	bot := s.Issue(access.Request{Name: "bot", Role: card.Agent})
	phone := s.Issue(access.Request{Name: "phone", For: access.FirstOperator})
	actions, tokens := s.Parts()
	g := &gate{Stage: s, t: t, Lich: &lich.Lich{Ledger: actions, Tokens: tokens, Bindings: &lich.Bindings{Key: []byte("key")}}}
	g.phone = access.Caller{Token: tokens.Authenticate(phone), Channel: access.MainChannel}
	a := draft(t, tokens.Authenticate(bot).ID, actions.Now())
	a.Plan.PlanReview = planReview
	stage.Must(t, a.SetPlan(a.Plan))
	var err error
	g.action, err = g.Submit(a, nil)
	stage.Must(t, err)
	g.binding = g.Bindings.For(g.action, g.action.Review(), lich.Approve)
	return g
}

func (g *gate) store(decision lich.Prepared, err error) (*action.Action, error) {
	if err != nil {
		return nil, err
	}
	return g.Ledger.Update(decision.Action, decision.Edit)
}

func (g *gate) Decide(caller access.Caller, id string, decision lich.Decision) (*action.Action, error) {
	return g.store(g.Prepare(caller, id, decision, ""))
}

func (g *gate) DecideBound(caller access.Caller, binding string) (*action.Action, error) {
	return g.store(g.PrepareBound(caller, binding, ""))
}

func (g *gate) revoke(name string) {
	_, err := g.Tokens.Revoke(name)
	stage.Must(g.t, err)
}

func TestARefusedDecisionChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		apply func(*gate)
		want  action.Code
	}{
		"the decider is revoked":   {func(g *gate) { g.revoke("phone") }, action.Revoked},
		"the requester is revoked": {func(g *gate) { g.revoke("bot") }, action.Revoked},
		"another channel":          {func(g *gate) { g.phone.Channel = "garden" }, action.WrongChannel},
		"too late":                 {func(g *gate) { g.Advance(time.Hour) }, action.Expired},
		"another review":           {func(g *gate) { g.binding = "AAAAAAAA" + g.binding[8:] }, action.Unknown},
		"a forged binding":         {func(g *gate) { g.binding = g.binding[:8] + strings.Repeat("A", 32) }, action.BindingMismatch},
		"a cut binding":            {func(g *gate) { g.binding = g.binding[:36] }, action.Malformed},
		"a binding and more":       {func(g *gate) { g.binding += "!" }, action.Malformed},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t, false)
			c.apply(g)
			if _, err := g.DecideBound(g.phone, g.binding); stage.CodeOf(err) != c.want {
				t.Fatalf("got %v, want %s", err, c.want)
			}
			if a, err := g.Ledger.Get(g.action.ID); err != nil || a.Revision != 1 {
				t.Fatalf("the action is now %+v (%v)", a, err)
			}
		})
	}
}

func TestADecisionIsRecordedAsGiven(t *testing.T) {
	for name, c := range map[string]struct {
		planReview bool
		decision   lich.Decision
		want       card.State
	}{
		"approve":               {false, lich.Approve, card.Approved},
		"decline":               {false, lich.Decline, card.Declined},
		"approve a plan review": {true, lich.Approve, card.AwaitingLich},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGate(t, c.planReview)
			a, err := g.DecideBound(g.phone, g.Bindings.For(g.action, g.action.Review(), c.decision))
			if err != nil || a.State != c.want || a.Reviews[0].Token != g.phone.ID {
				t.Fatalf("got %+v (%v)", a, err)
			}
			if _, err := g.Decide(g.phone, g.action.Review().ID, lich.Approve); stage.CodeOf(err) != action.Decided {
				t.Fatalf("a second decision got %v", err)
			}
		})
	}
}

func TestABrokenLogIsNeverTakenForAnUnknownReview(t *testing.T) {
	g := newGate(t, false)
	g.Break()
	_, err := g.Decide(g.phone, "lich_000000", lich.Approve)
	if _, broken := errors.AsType[*zeus.Break](err); !broken {
		t.Fatalf("got %v", err)
	}
}

func TestAPlantedReviewRowDecidesNothing(t *testing.T) {
	g := newGate(t, false)
	db, err := sql.Open("sqlite", g.Home.Database())
	stage.Must(t, err)
	_, err = db.Exec("INSERT INTO reviews VALUES ('lich_000000', ?)", g.action.ID)
	stage.Must(t, errors.Join(err, db.Close()))
	if _, err := g.Decide(g.phone, "lich_000000", lich.Approve); stage.CodeOf(err) != action.Unknown {
		t.Fatalf("got %v", err)
	}
}

func TestAControlOfAPrunedActionIsStaleAndNotForged(t *testing.T) {
	g := newGate(t, false)
	_, err := g.Decide(g.phone, g.action.Review().ID, lich.Decline)
	stage.Must(t, err)
	_, err = g.Ledger.Prune(g.Now().Add(time.Hour), false, 0)
	stage.Must(t, err)
	if _, err := g.DecideBound(g.phone, g.binding); stage.CodeOf(err) != action.Stale {
		t.Fatalf("got %v", err)
	}
}
