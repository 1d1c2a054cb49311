package meepo_test

import (
	"context"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAGuessIsReviewedAndKeepsItsCautionThroughDrift(t *testing.T) {
	for caution, request := range map[string]meepo.Request{
		"The model llama chose": {Proposer: "llama"},
		`"flick" as switch`:     {Reading: `"flick" as switch`},
	} {
		t.Run(caution, func(t *testing.T) {
			b := newBare(t, once)
			b.lamp.Mode, b.lamp.Release = card.AutoExecute, true
			b.reload()
			request.Caller = access.Caller{Token: b.meepo.Tokens.Authenticate(b.Token), Channel: access.MainChannel}
			request.Calls = []kernel.Step{{Capability: "lamp"}}
			plan, err := b.meepo.Plan(t.Context(), request)
			stage.Must(t, err)
			a, err := action.New(action.NewID(action.Prefix), plan, request.Caller.ID, b.meepo.Ledger.Now())
			stage.Must(t, err)
			gate := &lich.Lich{Ledger: b.meepo.Ledger, Tokens: b.meepo.Tokens}
			a, err = gate.Submit(a, nil)
			stage.Must(t, err)

			b.set(drift)
			approval, err := gate.Prepare(request.Caller, a.Review().ID, lich.Approve, "")
			stage.Must(t, err)
			_, job, err := b.meepo.Decide(approval, "", true)
			stage.Must(t, err)
			b.wantEnd(job, card.AwaitingLich, "")
			for _, a := range []*action.Action{a, b.end(job).Action} {
				if a.Plan.Mode != card.RequireLich || a.Plan.Release || !strings.Contains(a.Note(a.Review()), caution) {
					t.Fatalf("the plan is %+v", a.Plan)
				}
			}
		})
	}
}

func TestAnInferredReadKeepsItsMode(t *testing.T) {
	b := newBare(t, once)
	b.lamp.Mode, b.lamp.ReadOnly = card.AutoExecute, true
	b.reload()
	request := meepo.Request{Caller: access.Caller{Token: new(access.Token)}, Calls: twice.Steps, Reading: "a guess"}
	if plan, err := b.meepo.Plan(t.Context(), request); err != nil || plan.Mode != card.AutoExecute {
		t.Fatalf("got %+v (%v)", plan, err)
	}
}

func TestAWorkflowAmongOtherCallsIsPinned(t *testing.T) {
	r := newRig(t)
	id := r.approved(kernel.Invocation{Steps: []kernel.Step{{Capability: "lamp"}, {Capability: "evening"}}})
	r.evening.Calls = r.evening.Calls[:1]
	r.reload()
	stopped := r.finish(id)
	stage.Want(t, stopped, card.AwaitingLich, "", "the definition of evening")
	r.wantRuns(0)
	stage.Want(t, r.ApproveAndRun(stopped.Review), card.Completed, card.OutcomeReported)
}

func TestAStepThatWasCutShortIsCompletedOnlyByACheckOfItsWholeEffect(t *testing.T) {
	passes := func(context.Context, adapter.Call) (adapter.Finding, error) {
		return adapter.Finding{Status: adapter.Done}, nil
	}
	for how, cutShort := range map[string]func(*rig) string{
		"killed": func(r *rig) string {
			r.set(func(s *scene) { s.run = failsOnce(adapter.ErrUnknown) })
			return r.begin(r.approved(twice))
		},
		"crashed": func(r *rig) string {
			id, release := r.held(twice)
			r.Crash(release)
			r.resume()
			return id
		},
	} {
		t.Run(how+", with a loose check", func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) { s.observe = passes })
			ended := r.Settled(cutShort(r))
			stage.Want(t, ended, card.Failed, card.OutcomeUnknown, "cut short")
			if steps := ended.Action.Steps; steps[0].State != card.StepUnknown || steps[1].State != card.StepSkipped {
				t.Fatalf("the steps are %+v", steps)
			}
			r.wantRuns(1)
		})
		t.Run(how+", with effects to compare", func(t *testing.T) {
			r := newRig(t)
			r.set(func(s *scene) {
				s.observe, s.steps[0].Effects = passes, []adapter.Fact{{Subject: "the fuse", Value: "whole"}}
			})
			stage.Want(t, r.Settled(cutShort(r)), card.Completed, card.OutcomeObserved)
		})
	}
}
