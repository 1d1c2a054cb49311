package view

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/effect"
	"github.com/ancientos/ancient/host/lich"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/command"
)

// stepLayout is the order and the labels of a step's fields, in every client.
var stepLayout = []card.Part{
	{Field: "call", Label: "Does", Style: card.Exact},
	{Field: "caution", Label: "Caution", Style: card.Prose},
	{Field: "diff", Label: "Difference", Style: card.Diff},
	{Field: "preview", Label: "Preview", Style: card.Exact},
	{Field: "params", Label: "Values", Style: card.Exact},
	{Field: "targets", Label: "Affects", Style: card.Exact},
	{Field: "undo", Label: "Undo", Style: card.Prose},
	{Field: "facts", Label: "Rechecked before it runs", Style: card.Exact, Folded: true},
	{Field: "capability", Label: "Capability", Style: card.Exact, Folded: true},
	{Field: "via", Label: "Runs through", Style: card.Exact, Folded: true},
}

// layoutFor unfolds the facts where they inform the decision, as a download's size and source do.
// Those of a built-in file step are digests, and those of an unpinned call repeat the call.
func layoutFor(steps []action.Step) []card.Part {
	if !slices.ContainsFunc(steps, func(s action.Step) bool { return len(s.Identity) > 0 && !s.Unpinned }) {
		return stepLayout
	}
	layout := slices.Clone(stepLayout)
	for i := range layout {
		layout[i].Folded = layout[i].Folded && layout[i].Field != "facts"
	}
	return layout
}

// Review renders a review from its plan alone, in full.
func (v *Cards) Review(a *action.Action, r *action.Review, who Audience) *card.Review {
	return v.review(a, r, who, false)
}

// ReviewEvent is Review without the steps of a large plan.
func (v *Cards) ReviewEvent(a *action.Action, r *action.Review, who Audience) *card.Review {
	return v.review(a, r, who, a.PlanSize > maxEventPlan)
}

func (v *Cards) review(a *action.Action, r *action.Review, who Audience, partial bool) *card.Review {
	plan := a.Plan
	c := &card.Review{
		ID: r.ID, Action: a.ID, ReviewKind: r.Kind, State: r.State, Capability: plan.Capability,
		Requester: plan.Requester, Channel: plan.Channel, Objective: card.Visible(plan.Objective),
		PlanHash: r.PlanHash, CreatedAt: r.Created.String(), ExpiresAt: r.Expires.String(),
		ApproveCommand: command.ApproveText(r.ID), DeclineCommand: command.DeclineText(r.ID),
		Heading: title(a), Partial: partial,
	}
	c.OnApprove, c.Effect = approvalEffect(a, r, who)
	if r.PlanHash == a.PlanHash { // a superseded review's plan is in the evidence
		c.Note, c.StepsDone = card.Visible(a.Note(r)), plan.Done
		if r.State == card.ReviewPending {
			c.Changes = changes(plan, who)
		}
		if !partial {
			addSteps(c, plan.Steps[plan.Done:], who)
		}
		c.Lead = lead(c, plan, r)
	}
	c.Rows = []card.Row{
		{Label: "Requested by", Value: plan.Requester + " in " + plan.Channel}, {Label: "Action", Value: a.ID},
		{Label: "Review", Value: r.ID}, {Label: "Plan hash", Value: r.PlanHash},
	}
	if r.State == card.ReviewPending {
		c.Rows = append(c.Rows, card.Row{Label: "Expires", At: c.ExpiresAt})
		if who == Decider {
			c.DeclineBinding = v.Bindings.For(a, r, lich.Decline)
		}
		if who == Decider && !partial {
			c.ApproveBinding = v.Bindings.For(a, r, lich.Approve)
		}
	}
	kind := "Review: "
	if r.Kind == card.PlanReview {
		kind = "Plan review: "
	}
	c.Header = card.NewHeader(card.KindReview, kind+c.Heading, reviewText(c))
	return c
}

func approvalEffect(a *action.Action, r *action.Review, who Audience) (onApprove, words string) {
	switch onApprove = card.OnApproveRecord; {
	case r.Kind == card.PlanReview:
		words = "Approving authorizes nothing: it opens the implementation authorization for this plan."
	case a.Plan.Release:
		onApprove, words = card.OnApproveRelease, "Approve releases exactly this plan: it starts at once, and is rechecked before each step."
	default:
		words = "Approving records the decision. Nothing runs until: " + command.RunText(a.ID)
	}
	if who == Elsewhere {
		words = "It is decided in the channel " + a.Plan.Channel + ", where it was raised. " + words
	}
	return onApprove, words
}

func changes(plan *action.Plan, who Audience) (shown []card.Change) {
	hidden := who == Requester && slices.ContainsFunc(plan.Steps, func(s action.Step) bool { return revealsFiles(&s) })
	for _, change := range plan.Changes {
		if hidden {
			change.Was, change.Now = "", ""
		}
		shown = append(shown, card.Change{Subject: card.VisibleLine(change.Subject), Was: card.Visible(change.Was), Now: card.Visible(change.Now)})
	}
	return shown
}

// revealsFiles reports whether a step's facts say something of what files hold.
func revealsFiles(step *action.Step) bool { return len(step.Files) > 0 || step.Preview != "" }

// lead is what to read before the steps.
func lead(c *card.Review, plan *action.Plan, r *action.Review) []card.Section {
	var rows rowList
	rows.add("Objective", card.Visible(plan.StatedObjective()), "")
	rows.add("Note", c.Note, card.Warning)
	if plan.Done > 0 {
		rows.add("Already run", english.Plural(plan.Done, "step", "")+", which will not run again. This review covers the rest.", "")
	}
	rows.add("Undoes", plan.Undoes, "")
	rows.add("Left as it is", card.Visible(strings.Join(plan.Omitted, "\n")), card.Warning)
	if r.State == card.ReviewPending {
		rows = append(rows, undoPromise(plan.Steps[plan.Done:], r.Created)...)
	}
	var sections []card.Section
	if rows != nil {
		sections = append(sections, card.Section{Rows: rows})
	}
	for _, change := range c.Changes {
		sections = append(sections, card.Section{
			Title: "Changed: " + change.Subject,
			Rows:  []card.Row{{Label: "was", Value: change.Was}, {Label: "now", Value: change.Now, Tone: card.Warning}},
		})
	}
	return sections
}

// undoPromise says what of a plan can be taken back, and until when. A single
// step that cannot be says so itself.
func undoPromise(steps []action.Step, opened action.Time) []card.Row {
	changing, final := 0, 0
	for i := range steps {
		if !steps[i].ReadOnly {
			if changing++; !steps[i].Undoable() {
				final++
			}
		}
	}
	var rows rowList
	if final > 0 && len(steps) > 1 {
		rows.add("Cannot be undone", fmt.Sprintf("%d of the %d steps", final, len(steps)), card.Warning)
	}
	if kept := keptFor(steps); kept > 0 {
		rows = append(rows, card.Row{Label: undoableUntil, At: opened.Add(kept).String()})
	} else if final < changing && len(steps) > 1 {
		rows.add("Can be undone", fmt.Sprintf("%d of the %d steps", changing-final, len(steps)), "")
	}
	return rows
}

// keptFor is the shortest time for which one of the steps can be undone, or zero if none has a limit.
func keptFor(steps []action.Step) (shortest time.Duration) {
	for i := range steps {
		if kept := steps[i].KeptFor; steps[i].Restorable && kept > 0 {
			shortest = min(cmp.Or(shortest, kept), kept)
		}
	}
	return shortest
}

func addSteps(c *card.Review, steps []action.Step, who Audience) {
	if who != Requester && len(steps) > 1 {
		if net := effect.Of(steps); net.Summary() != "" {
			c.Summary, c.Tree = card.VisibleLine(net.Summary()), tree(net)
		}
	}
	c.StepLayout, c.Steps = layoutFor(steps), make([]card.PlannedStep, len(steps))
	listed := stepsListed(c.Tree, len(steps))
	for i, step := range steps {
		shownInTree, diffInTree := c.Tree != nil && inTree(&step), listed[i] && onlyWrites(&step)
		if i > 0 && continues(&steps[i-1], &step) {
			step.Params, step.Identity = nil, nil // they are shown just above
		}
		if who == Requester {
			if revealsFiles(&step) {
				step.Facts = nil
				if len(step.Identity) > 0 { // these say what a tool's paths lead to
					step.Targets, step.Undo, step.Unpinned = nil, "", false
				}
			}
			step.Diff, step.Preview = "", ""
		}
		c.Steps[i] = plannedStep(&step)
		c.Steps[i].InTree, c.Steps[i].DiffInTree = shownInTree, diffInTree
	}
}

// continues reports whether step is a further part of the same call as the one before it.
func continues(before, step *action.Step) bool {
	return (step.Op != before.Op || step.Summary != before.Summary) && step.Definition == before.Definition && bytes.Equal(step.Params, before.Params)
}

func plannedStep(step *action.Step) card.PlannedStep {
	planned := card.PlannedStep{
		Summary: card.VisibleLine(step.Summary), Capability: step.Capability, Params: params(step.Params),
		Facts: facts(step.Facts), Via: facts(step.Identity), Diff: card.Visible(step.Diff), Preview: card.Visible(step.Preview),
		Undo: card.Visible(step.Undo),
	}
	if step.Label() != step.Summary {
		planned.Title, planned.Call = card.VisibleLine(step.Label()), planned.Summary
	}
	for _, target := range step.Targets {
		planned.Targets = append(planned.Targets, card.VisibleLine(target))
	}
	switch {
	case step.Inverse != "":
		planned.Undo = "An undo requests " + step.Inverse + "."
	case planned.Undo != "" || step.ReadOnly:
	case !step.Restorable:
		planned.Undo = "Ancient cannot undo this."
	}
	if step.Unpinned {
		planned.Caution = "Only the call is pinned. Ancient cannot see what it acts on, or whether that changes before it runs."
	}
	if len(step.Identity) == 0 && strings.Contains(step.Diff, "\n@@") {
		planned.InDiff = "content"
	}
	return planned
}

func facts(facts []adapter.Fact) (shown []card.Param) {
	for _, fact := range facts {
		shown = append(shown, card.Param{Name: card.VisibleLine(fact.Subject), Value: card.Visible(fact.Value)})
	}
	return shown
}

// params shows a string as itself, and anything else as JSON. So is a string
// whose emptiness or outer spaces could not otherwise be seen.
func params(encoded json.RawMessage) (shown []card.Param) {
	if len(encoded) == 0 {
		return nil
	}
	var values map[string]json.RawMessage
	_ = json.Unmarshal(encoded, &values) // Rubick made it an object
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var text string
		if json.Unmarshal(values[name], &text) != nil || text == "" || strings.Trim(text, " \t") != text {
			text = unescaped(values[name])
		}
		shown = append(shown, card.Param{Name: card.VisibleLine(name), Value: card.Visible(text)})
	}
	return shown
}

// unescaped is a JSON value with & < and > as themselves, where the plan's encoding has escapes.
func unescaped(encoded json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is part of an object that has been decoded
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return strings.TrimSuffix(text.String(), "\n")
}
