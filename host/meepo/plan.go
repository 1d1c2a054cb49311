package meepo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// MaxSteps bounds a plan at what a person can still review.
	MaxSteps = 64
	// AdHoc is the capability's name on a plan that a client put together.
	AdHoc = "plan"

	maxPlanSize  = 10 << 20
	reviewLife   = 24 * time.Hour
	planTimeout  = 10 * time.Minute
	stepDeadline = 10 * time.Minute
)

// Request is what to plan.
type Request struct {
	Caller access.Caller
	// Calls holds one capability or workflow, or the steps of an ad hoc plan.
	Calls     []rubick.Call
	Objective string
	// Dangerous puts a plan review first.
	Dangerous bool
	// Proposer names the model that chose the call, which then always goes to Lich.
	Proposer string
	// Reading says how the requester's words were read, if the calls were inferred
	// from them. A plan that changes anything then always goes to Lich.
	Reading string
}

// Plan looks at the world and returns the plan for a request. It changes and
// stores nothing. Its errors are *adapter.Unavailable.
func (m *Meepo) Plan(ctx context.Context, request Request) (*action.Plan, error) {
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	p := &planner{Meepo: m, expected: adapter.Expected{}}
	plan := &action.Plan{
		Requester: request.Caller.Principal, Owner: request.Caller.Owner, Channel: request.Caller.Channel,
		Objective: m.Registry.Snapshot().Secrets.RedactDistinctive(request.Objective), Capability: AdHoc,
	}
	for i, call := range request.Calls {
		entry, err := p.add(ctx, call)
		if err != nil {
			return nil, m.lacking(err, i, len(request.Calls))
		}
		if len(request.Calls) == 1 {
			plan.Capability = entry.Name
			if entry.Calls != nil {
				plan.Workflow = entry.Definition()
			}
		}
	}
	plan.Steps = p.steps
	gate(plan, p.entries)
	if request.Proposer != "" {
		plan.Mode, plan.Release = card.RequireLich, false
		plan.Note = "The model " + request.Proposer + " chose this capability and its parameters. Check that they are what you asked for."
	}
	if request.Dangerous {
		plan.Mode, plan.PlanReview = card.RequireLich, true
	}
	if plan.Objective == "" {
		plan.Objective = (&action.Action{Plan: plan}).Summary()
	}
	return plan, nil
}

// gate gives a plan the strictest gate and the shortest wait of its capabilities.
// Approve releases it if its workflow says so, or every gated capability does.
func gate(plan *action.Plan, entries []*rubick.Entry) {
	plan.Mode, plan.Release, plan.ExpiresAfter = card.AutoExecute, true, 0
	workflowReleases := false
	for _, e := range entries {
		if e.Mode == card.RequireLich || e.PlanReview {
			plan.Mode = card.RequireLich
			plan.Release = plan.Release && (e.Release || e.Calls != nil)
		}
		if e.Calls != nil && e.Definition() == plan.Workflow {
			workflowReleases = e.Release
		}
		plan.PlanReview = plan.PlanReview || e.PlanReview
		if e.ExpiresAfter > 0 {
			plan.ExpiresAfter = min(cmp.Or(plan.ExpiresAfter, e.ExpiresAfter), e.ExpiresAfter)
		}
	}
	plan.ExpiresAfter = cmp.Or(plan.ExpiresAfter, reviewLife)
	plan.Release = workflowReleases || plan.Release && slices.ContainsFunc(entries, func(e *rubick.Entry) bool {
		return e.Release && e.Calls == nil
	})
}

type planner struct {
	*Meepo
	expected adapter.Expected
	entries  []*rubick.Entry
	steps    []action.Step
}

func (p *planner) add(ctx context.Context, call rubick.Call) (*rubick.Entry, error) {
	entry, err := p.lookup(ctx, call.Capability)
	if err != nil {
		return nil, err
	}
	params, err := p.bind(entry, call.Params)
	if err != nil {
		return nil, err
	}
	p.entries = append(p.entries, entry)
	if entry.Calls != nil {
		calls, err := entry.Expand(params)
		for i := 0; i < len(calls) && err == nil; i++ {
			if _, err = p.add(ctx, calls[i]); err != nil {
				err = p.lacking(err, i, len(calls))
			}
		}
		return entry, err
	}
	steps, err := entry.Handler.Plan(ctx, adapter.Request{Params: params, Expected: p.expected})
	if err != nil {
		return nil, err
	}
	if len(steps) == 0 || len(p.steps)+len(steps) > MaxSteps {
		return nil, adapter.Lacks(card.NeedsInvariant, "a plan has from 1 to %d steps", MaxSteps).Remedy("Split it into several plans.")
	}
	for _, step := range steps {
		p.steps = append(p.steps, p.pin(entry, params, step))
		expect(p.expected, step)
	}
	return entry, checkSize(p.steps)
}

func expect(expected adapter.Expected, step adapter.Step) {
	for _, effect := range step.Effects {
		expected[effect.Subject] = effect.Value
	}
}

// lookup gives plugins and MCP servers that are still starting the time to register.
func (m *Meepo) lookup(ctx context.Context, name string) (*rubick.Entry, error) {
	if entry, err := m.Registry.Snapshot().Lookup(name); err == nil {
		return entry, nil
	}
	select {
	case <-m.Loaded:
		return m.Registry.Snapshot().Lookup(name)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// bind refuses a parameter that holds a secret, which would have to be shown on
// the review and kept as evidence, or its stand-in, which would overwrite it.
func (m *Meepo) bind(entry *rubick.Entry, params json.RawMessage) (json.RawMessage, error) {
	bound, err := entry.Bind(params)
	if err != nil {
		return nil, err
	}
	secrets, text := m.Registry.Snapshot().Secrets, string(bound)
	if secrets.RedactDistinctive(text) != text {
		return nil, adapter.Lacks(card.NeedsParameter, "a parameter holds the value of one of the configured secrets").
			Remedy("Leave it out: a capability's own settings supply a secret, as {secret.NAME}.")
	}
	if name := secrets.Marked(text); name != "" {
		return nil, adapter.Lacks(card.NeedsParameter, "a parameter holds the text that stands for the secret %q, and not the secret", name).
			Remedy("Writing it back would destroy the secret. Edit what holds a secret by other means.")
	}
	return bound, nil
}

// pin ties a step to the capability that planned it, and removes secrets from it.
func (m *Meepo) pin(entry *rubick.Entry, params json.RawMessage, step adapter.Step) action.Step {
	secrets := m.Registry.Snapshot().Secrets
	redact := secrets.RedactDistinctive
	facts := func(facts []adapter.Fact) (redacted []adapter.Fact) {
		for _, fact := range facts {
			redacted = append(redacted, adapter.Fact{Subject: redact(fact.Subject), Value: redact(fact.Value)})
		}
		return redacted
	}
	step.Summary, step.Undo, step.Diff = redact(step.Summary), redact(step.Undo), secrets.Redact(step.Diff)
	step.Facts, step.Effects = facts(step.Facts), facts(step.Effects)
	var targets []string
	for _, target := range step.Targets {
		targets = append(targets, card.VisibleLine(redact(target)))
	}
	step.Targets = targets
	return action.Step{
		Capability: entry.Name, Definition: entry.Definition(), Identity: facts(entry.Identity),
		ReadOnly: entry.ReadOnly, Params: params, Step: step,
	}
}

func (m *Meepo) redact(text string) string { return m.Registry.Snapshot().Secrets.Redact(text) }

// checkSize refuses steps whose review would be too large to send or to read.
func checkSize(steps []action.Step) error {
	const lineCost = 8 // a card indents each line of a value
	size := 0
	for _, step := range steps {
		lines := bytes.Count(step.Params, []byte(`\n`)) + strings.Count(step.Diff, "\n")
		size += len(step.Params) + len(step.Diff) + lines*lineCost
		for _, fact := range step.Facts {
			size += len(fact.Subject) + len(fact.Value)
		}
	}
	if size > maxPlanSize {
		return adapter.Lacks(card.NeedsInvariant, "the plan's parameters and diffs come to more than %d MiB, which is too much to review", maxPlanSize>>20).
			Remedy("Split it into smaller requests.")
	}
	return nil
}

// lacking turns an adapter's error about step i of n into one that can be shown.
func (m *Meepo) lacking(err error, i, n int) *adapter.Unavailable {
	lacks := *adapter.AsUnavailable(err)
	lacks.Missing, lacks.Remediation = card.Clip(m.redact(lacks.Missing), maxDetail), card.Clip(m.redact(lacks.Remediation), maxDetail)
	if n > 1 && !strings.HasPrefix(lacks.Missing, "step ") { // unless a later step has been named already
		lacks.Missing = fmt.Sprintf("step %d: %s", i+1, lacks.Missing)
	}
	return &lacks
}
