package meepo

import (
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
	// MaxFileSteps and MaxOtherSteps bound a plan at what a person can still
	// review: changes to files are summed up, and other steps are read one by one.
	MaxFileSteps  = 5000
	MaxOtherSteps = 200
	MaxSteps      = MaxFileSteps + MaxOtherSteps
	// AdHoc is the capability's name on a plan that a client put together.
	AdHoc = "plan"

	// proposalCaution begins the caution about a model's proposal.
	proposalCaution = "The model "

	maxPlanSize  = 10 << 20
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
	// Draft holds the steps that a read is to see as done, or is nil.
	Draft *action.Sequence
}

// Plan looks at the world and returns the plan for a request. It changes and
// stores nothing. Its errors are *adapter.Unavailable.
func (m *Meepo) Plan(ctx context.Context, request Request) (*action.Plan, error) {
	p := &planner{Meepo: m, sequence: action.NewSequence(nil), earlier: request.Draft}
	if err := p.addAll(ctx, request.Calls); err != nil {
		return nil, err
	}
	plan := m.newPlan(request.Caller, request.Objective, p.sequence.Steps)
	if len(request.Calls) == 1 {
		entry := p.entries[0]
		if plan.Capability = entry.Name; entry.Calls != nil {
			plan.Workflow, plan.Title = entry.Definition(), p.workflowTitle
			for i := range plan.Steps { // the plan pins it once for all
				plan.Steps[i].Workflow, plan.Steps[i].WorkflowDefinition = "", ""
			}
		}
	}
	p.entries.gate(plan)
	plan.Proposer, plan.Reading = request.Proposer, m.Registry.Snapshot().Secrets.RedactDistinctive(request.Reading)
	if request.Proposer != "" {
		forceReview(plan, proposalCaution+plan.Proposer+" chose this capability and its parameters. Check that they are what you asked for.")
	} else if request.Reading != "" && !action.OnlyReads(plan.Steps) {
		forceReview(plan, "This was inferred from your words: "+strings.TrimSuffix(plan.Reading, ".")+". Check that it is what you meant.")
	}
	if request.Dangerous {
		plan.Mode, plan.PlanReview = card.RequireLich, true
	}
	plan.Objective = cmp.Or(plan.Objective, plan.Summary())
	return plan, nil
}

func (m *Meepo) newPlan(caller access.Caller, objective string, steps []action.Step) *action.Plan {
	return &action.Plan{
		Requester: caller.Principal, Owner: caller.Owner, Channel: caller.Channel, Capability: AdHoc,
		Objective: m.Registry.Snapshot().Secrets.RedactDistinctive(objective), Steps: steps, Title: filesTitle(steps),
	}
}

// forceReview sends a plan that was guessed at to Lich, where approving only records.
func forceReview(plan *action.Plan, why string) {
	plan.Mode, plan.Release = card.RequireLich, false
	addCaution(plan, why)
}

func addCaution(plan *action.Plan, caution string) {
	if !strings.Contains(plan.Caution, caution) {
		plan.Caution = strings.TrimSpace(plan.Caution + " " + caution)
	}
}

// entrySet is the capabilities and workflows of a plan, each once.
type entrySet []*rubick.Entry

func (s *entrySet) add(entries ...*rubick.Entry) {
	for _, entry := range entries {
		if entry != nil && !slices.Contains(*s, entry) {
			*s = append(*s, entry)
		}
	}
}

// gate gives a plan the strictest gate and the shortest wait of its capabilities.
// Approve releases it if its workflow says so, or every gated capability does.
func (s entrySet) gate(plan *action.Plan) {
	plan.Mode, plan.Release, plan.ExpiresAfter = card.AutoExecute, true, 0
	workflowReleases := false
	for _, e := range s {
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
		addCaution(plan, e.Note)
	}
	plan.ExpiresAfter = cmp.Or(plan.ExpiresAfter, rubick.DefaultExpiry)
	plan.Release = workflowReleases || plan.Release && slices.ContainsFunc(s, func(e *rubick.Entry) bool {
		return e.Release && e.Calls == nil
	})
}

// planner adds the steps of calls to a sequence.
type planner struct {
	*Meepo
	sequence *action.Sequence
	// earlier, if set, is what the calls come after, in place of sequence.
	earlier       *action.Sequence
	entries       entrySet
	workflowTitle string
}

func (p *planner) addAll(ctx context.Context, calls []rubick.Call) error {
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	for i, call := range calls {
		if err := p.add(ctx, call, nil); err != nil {
			return p.lacking(err, i, len(calls))
		}
	}
	return nil
}

// add plans a call, which is one of workflow's unless that is nil.
func (p *planner) add(ctx context.Context, call rubick.Call, workflow *rubick.Entry) error {
	entry, err := p.lookup(ctx, call.Capability)
	if err != nil {
		return err
	}
	if entry.Name == adapter.Restore {
		return adapter.Lacks(card.NeedsCapability, "%s cannot be requested", entry.Name).Remedy("Undo the action that made the change.")
	}
	params, err := p.bind(entry, call.Params)
	if err != nil {
		return err
	}
	if p.entries.add(entry); entry.Calls != nil {
		p.workflowTitle = describeCall(entry, params)
		calls, err := entry.Expand(params)
		for i := 0; i < len(calls) && err == nil; i++ {
			if err = p.add(ctx, calls[i], entry); err != nil {
				err = p.lacking(err, i, len(calls))
			}
		}
		return err
	}
	steps, err := entry.Handler.Plan(ctx, cmp.Or(p.earlier, p.sequence).Request(params))
	if err != nil {
		return err
	}
	if len(steps) == 0 {
		return adapter.Lacks(card.NeedsTarget, "%s found nothing to do", entry.Name).Remedy("Check its parameters.")
	}
	pinned := action.Step{Title: callTitle(entry, params), Inverse: entry.Inverse}
	if workflow != nil {
		pinned.Workflow, pinned.WorkflowDefinition = workflow.Name, workflow.Definition()
	}
	for _, step := range steps {
		p.pin(&pinned, entry, params, step)
		p.sequence.Add(pinned)
	}
	return checkLimits(p.sequence)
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

// pin makes into the step that a capability planned, without its secrets.
func (m *Meepo) pin(into *action.Step, entry *rubick.Entry, params json.RawMessage, step adapter.Step) {
	secrets := m.Registry.Snapshot().Secrets
	redact := secrets.RedactDistinctive
	facts := func(facts []adapter.Fact) []adapter.Fact {
		return mapped(facts, func(f adapter.Fact) adapter.Fact {
			return adapter.Fact{Subject: redact(f.Subject), Value: redact(f.Value)}
		})
	}
	step.Summary, step.Undo = redact(step.Summary), redact(step.Undo)
	step.Diff, step.Preview = secrets.Redact(step.Diff), secrets.Redact(step.Preview)
	step.Facts, step.Effects = facts(step.Facts), facts(step.Effects)
	step.Targets = mapped(step.Targets, func(target string) string { return card.VisibleLine(redact(target)) })
	step.Files = mapped(step.Files, func(change adapter.FileChange) adapter.FileChange {
		change.Path, change.To = redact(change.Path), redact(change.To)
		return change
	})
	into.Capability, into.Definition, into.Identity = entry.Name, entry.Definition(), facts(entry.Identity)
	into.ReadOnly, into.Params, into.Step = entry.ReadOnly, params, step
}

// mapped returns a copy of list with change applied to each element.
func mapped[T any](list []T, change func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = change(list[i])
	}
	return list
}

func (m *Meepo) redact(text string) string { return m.Registry.Snapshot().Secrets.Redact(text) }

// checkLimits refuses steps whose review would be too large to send or to read.
func checkLimits(s *action.Sequence) error {
	if s.FileSteps > MaxFileSteps || len(s.Steps)-s.FileSteps > MaxOtherSteps {
		return adapter.Lacks(card.NeedsInvariant, "a plan has at most %d changes to files and %d other steps", MaxFileSteps, MaxOtherSteps).
			Remedy("Split it into several plans.")
	}
	if s.Size > maxPlanSize {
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
