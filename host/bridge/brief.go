package bridge

import (
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	maxSummary = 160
	maxDetail  = 300
)

// brief is the little that reports need of one state of an action.
type brief struct {
	oracle.Job
	// remaining are the capabilities of the steps that have yet to finish.
	remaining []string
}

func newBrief(a *action.Action) *brief {
	b := &brief{Job: oracle.Job{
		ID: a.ID, Capability: a.Plan.Capability, Requester: a.Plan.Requester, Channel: a.Plan.Channel,
		State: a.State, Outcome: a.Outcome, StepsDone: a.Step, Steps: len(a.Plan.Steps), UpdatedAt: a.Updated.Unix(),
		Summary: a.Summary(), Detail: card.Clip(a.Detail, maxDetail),
	}}
	if a.State == card.Completed {
		b.StepsDone = b.Steps
	} else if a.Step < b.Steps {
		if a.State == card.Executing {
			b.Summary = a.Plan.Steps[a.Step].Label()
		}
		for _, step := range a.Plan.Steps[a.Step:] {
			b.remaining = append(b.remaining, step.Capability)
		}
	}
	b.Summary = card.Clip(b.Summary, maxSummary)
	if a.Waiting() {
		b.ExpiresAt = a.Review().Expires.Unix()
	}
	if a.State == card.AwaitingLich {
		b.Review = a.Review().ID
	}
	return b
}
