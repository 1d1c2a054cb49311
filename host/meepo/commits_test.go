package meepo_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

// evidence returns the payloads of an action's records.
func (r *rig) evidence(id string) (text string) {
	_, db := r.Host.Evidence()
	stage.Must(r.t, db.QueryRow("SELECT group_concat(payload) FROM log WHERE subject = ?", id).Scan(&text))
	return text
}

// fewestSyncs returns the least that job costs. On a busy machine a held change is written by itself.
func (r *rig) fewestSyncs(job func()) int64 {
	fewest := int64(1 << 30)
	for range 5 {
		before := r.Host.Stats().Syncs
		job()
		fewest = min(fewest, r.Host.Stats().Syncs-before)
	}
	return fewest
}

func TestAnApprovalThatRunsSharesItsCommitWithTheDispatch(t *testing.T) {
	for _, release := range []bool{false, true} {
		t.Run(fmt.Sprint("release ", release), func(t *testing.T) {
			r := newRig(t)
			r.lamp.Release = release
			r.reload()
			syncs := r.fewestSyncs(func() {
				review := r.Submit(once).Review
				_, err := r.Session.Decide(t.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: !release})
				stage.Must(t, err)
				stage.Want(t, r.Settled(review.Action), card.Completed, card.OutcomeReported)
			})
			if syncs != 3 {
				t.Fatalf("a cycle takes %d syncs", syncs)
			}
			stage.WantIntact(t, r.Home)
		})
	}
}

func TestOfManyApprovalsThatRunOneIsAccepted(t *testing.T) {
	r := newRig(t)
	review := r.Submit(once).Review
	var accepted atomic.Int64
	var deciders sync.WaitGroup
	for range 16 {
		deciders.Go(func() {
			if r.approveAndRun(review).Refusal == nil {
				accepted.Add(1)
			}
		})
	}
	deciders.Wait()
	stage.Want(t, r.Settled(review.Action), card.Completed, card.OutcomeReported)
	if r.wantRuns(1); accepted.Load() != 1 {
		t.Fatalf("%d approvals were accepted", accepted.Load())
	}
}

func TestADeclineDuringTheRecheckNeverRunsBesideAnApproval(t *testing.T) {
	r := newRig(t)
	review := r.Submit(once).Review
	var declined atomic.Bool
	r.duringRecheck(func() { declined.Store(r.Decide(review.DeclineBinding).Refusal == nil) })
	reply := r.approveAndRun(review)
	if r.Settled(review.Action); declined.Load() {
		stage.WantRefusal(t, reply, action.Decided)
		r.wantRuns(0)
	} else {
		r.wantRuns(1)
	}
}

func TestAnApprovalThatRunsIsRecheckedAndRecorded(t *testing.T) {
	r := newRig(t)
	first := r.Submit(once).Review
	r.set(drift)
	r.approveAndRun(first)
	stopped := r.Settled(first.Action)
	stage.Want(t, stopped, card.AwaitingLich, "", "Changed: the lamp")
	stage.WantRefusal(t, r.approveAndRun(first), action.Stale)
	r.wantRuns(0)
	if approved := r.Decide(stopped.Review.ApproveBinding); strings.Contains(approved.Text()+r.Status(first.Action).Text(), "changed") {
		t.Fatalf("the warning outlived the second approval:\n%s", r.Status(first.Action).Text())
	}
}

func TestAnAutomaticReadIsOneCommitWithoutItsContent(t *testing.T) {
	r := newRig(t)
	r.lamp.Mode, r.lamp.ReadOnly = card.AutoExecute, true
	r.reload()
	var id string
	syncs := r.fewestSyncs(func() {
		id = r.Submit(once).Action.ID
		if result := r.Settled(id).Action.Result; result != "switched" {
			t.Fatalf("the result is %q", result)
		}
	})
	if evidence := r.evidence(id); syncs != 1 || strings.Contains(evidence, "switched") || !strings.Contains(evidence, action.Hash([]byte("switched"))) {
		t.Fatalf("the read took %d syncs, and left %s", syncs, evidence)
	}
	stage.WantIntact(t, r.Home)
}

func TestASlowReadIsOnRecordAndCanBeCancelled(t *testing.T) {
	r := newRig(t)
	r.lamp.Mode, r.lamp.ReadOnly = card.AutoExecute, true
	r.reload()
	r.set(func(s *scene) { s.run = untilStopped })
	running := r.Submit(once)
	stage.Want(t, running, card.Executing, "")
	r.Cancel(running.Action.ID)
	stage.Want(t, r.Settled(running.Action.ID), card.Failed, card.OutcomeCancelled)
}

func TestAReadThatCannotBeRecordedReleasesNothing(t *testing.T) {
	r := newRig(t)
	r.lamp.Mode, r.lamp.ReadOnly = card.AutoExecute, true
	r.reload()
	r.set(func(s *scene) {
		s.observe = func(context.Context, adapter.Call) (adapter.Finding, error) { r.Break(); return adapter.Finding{}, nil }
	})
	if reply := r.Submit(once); reply.Unavailable == nil || strings.Contains(reply.Text(), "switched") {
		t.Fatal(reply.Text())
	}
}

// sorter is a script whose one call is many changes to files.
type sorter struct{ *script }

func (sorter) Recheck(_ context.Context, call adapter.Call) (adapter.Step, error) {
	return call.Step, nil
}

func (r *rig) sortFiles(n int) {
	r.lamp.Handler = sorter{r.script}
	r.reload()
	r.set(func(s *scene) {
		s.steps, s.observe = nil, finds(adapter.Done)
		for i := range n {
			name := fmt.Sprintf("inbox/%04d", i)
			s.steps = append(s.steps, adapter.Step{
				Summary: "Delete " + name, Targets: []string{name}, Effects: []adapter.Fact{{Subject: name, Value: "absent"}},
				Files: []adapter.FileChange{{Op: adapter.FileDelete, Path: name}},
			})
		}
	})
}

func TestALongPlanHasLinearEvidenceAndFewEvents(t *testing.T) {
	r := newRig(t)
	var events atomic.Int64
	defer r.Host.Watch(func(*feed.Event) { events.Add(1) })()
	size := func(steps int) int {
		r.sortFiles(steps)
		id := r.approved(once)
		stage.Want(t, r.finish(id), card.Completed, card.OutcomeObserved)
		return len(r.evidence(id))
	}
	if small, large := size(70), size(700); large > 11*small || events.Load() > 20 {
		t.Fatalf("70 steps left %d bytes, and 700 left %d; there were %d events", small, large, events.Load())
	}
	r.wantRuns(770)
	stage.WantIntact(t, r.Home)
}

func TestALongPlanGoesOnAfterACrashWithAllThatItsStepsReported(t *testing.T) {
	r := newRig(t)
	r.sortFiles(80)
	id := r.approved(once)
	reached := make(chan struct{})
	released, release := context.WithCancel(t.Context())
	r.set(func(s *scene) {
		s.run = func(_ context.Context, n int64) error {
			if n == 40 {
				close(reached)
				<-released.Done()
				return adapter.ErrUnknown
			}
			return nil
		}
		s.observe = func(_ context.Context, call adapter.Call) (adapter.Finding, error) {
			if call.Index == 39 && !call.Recovering {
				return adapter.Finding{}, nil
			}
			return adapter.Finding{Status: adapter.Done, Detail: call.Step.Summary}, nil
		}
	})
	r.begin(id)
	<-reached
	r.Crash(release)
	r.resume()
	stage.Want(t, r.Settled(id), card.Completed, card.OutcomeObserved)
	r.wantRuns(80)
	_, db := r.Host.Evidence()
	a, err := ledger.Read(db, id)
	stage.Must(t, err)
	for i, step := range a.Plan.Steps {
		if got := a.StepStatus(i); got.Observed != step.Summary {
			t.Fatalf("step %d is %+v", i, got)
		}
	}
}

func TestAPlanPastItsLimitsIsRefused(t *testing.T) {
	r := newRig(t)
	r.sortFiles(5001)
	if reply := r.Submit(once); reply.Unavailable == nil || !strings.Contains(reply.Text(), "5000 changes to files") {
		t.Fatal(reply.Text())
	}
}
