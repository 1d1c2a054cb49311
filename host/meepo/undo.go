package meepo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// UndoCapability is the capability's name on the plan of an undo.
const UndoCapability = "undo"

// maxOmitted bounds how many of the steps that an undo leaves out are named.
const maxOmitted = 50

// PlanUndo returns the plan that takes an action back, last step first; given a
// file's path or name, only the steps that changed that file. It always needs a
// review. A step that cannot be taken back is left out and named in the plan. If
// that leaves nothing, the error, an *adapter.Unavailable, says why.
//
// undos are all the undos that were requested since the action, so that no step is taken back twice.
func (m *Meepo) PlanUndo(ctx context.Context, caller access.Caller, done *action.Action, undos []*action.Action, file string) (*action.Plan, error) {
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	chosen, err := stepsToUndo(done, file)
	if err != nil {
		return nil, err
	}
	u := &undoer{planner: planner{Meepo: m, sequence: action.NewSequence(nil)}, reversals: reversalsIn(undos)}
	var omitted []*adapter.Unavailable
	for _, i := range slices.Backward(chosen) {
		for _, past := range slices.Backward(u.inEffect(pastStep{done, i})) {
			if err := u.reverse(ctx, past); ctx.Err() != nil {
				return nil, m.lacking(ctx.Err(), i, 1)
			} else if err != nil {
				omitted = append(omitted, m.lacking(err, i, len(done.Plan.Steps)))
			}
		}
	}
	if len(u.sequence.Steps) == 0 {
		return nil, nothingToUndo(done, u.undoneBy(done, chosen), omitted)
	}
	plan := m.newPlan(caller, "", u.sequence.Steps)
	u.entries.gate(plan)
	plan.Capability, plan.Mode, plan.Undoes = UndoCapability, card.RequireLich, done.ID
	plan.Title = undoTitle(done, chosen, file)
	plan.Objective = plan.Title
	for _, lacks := range omitted[:min(len(omitted), maxOmitted)] {
		plan.Omitted = append(plan.Omitted, lacks.Missing)
	}
	if more := len(omitted) - maxOmitted; more > 0 {
		plan.Omitted = append(plan.Omitted, fmt.Sprintf("and %d more", more))
	}
	if len(omitted) > 0 {
		addCaution(plan, fmt.Sprintf("This undoes only part of %s: %d of its steps cannot be taken back.", done.ID, len(omitted)))
	}
	return plan, nil
}

func undoTitle(done *action.Action, chosen []int, file string) string {
	if file != "" {
		return "Undo: " + done.Plan.Steps[chosen[0]].Label()
	}
	if undone, ok := strings.CutPrefix(done.Summary(), "Undo: "); ok && done.Plan.Undoes != "" {
		return "Redo: " + undone
	}
	return "Undo: " + strings.TrimPrefix(done.Summary(), "Redo: ")
}

// stepsToUndo returns the indexes of the dispatched steps that changed something, or file.
func stepsToUndo(done *action.Action, file string) ([]int, error) {
	switch {
	case done.Pruned:
		return nil, adapter.Lacks(card.NeedsEvidence, "the steps of %s have been pruned from the evidence", done.ID).
			Remedy("Look for its files with `ancient trash`, or in a backup.")
	case done.State.Open():
		return nil, adapter.Lacks(card.NeedsInvariant, "%s has not ended", done.ID).
			Remedy("Cancel it, or wait for its end. The steps that ran can then be undone.")
	}
	changed := changedBy(done, func(*action.Step) bool { return true })
	if len(changed) == 0 {
		return nil, adapter.Lacks(card.NeedsTarget, "%s changed nothing, so there is nothing to undo", done.ID).Remedy("Name the action that made the change.")
	}
	if file == "" {
		return changed, nil
	}
	wanted := typedName(path.Clean(file))
	for _, matches := range []func(name string) bool{
		func(name string) bool { return name == wanted },
		func(name string) bool { return name[strings.LastIndexAny(name, "/:")+1:] == wanted },
		func(name string) bool {
			return strings.HasPrefix(wanted, name+"/") || strings.HasPrefix(name, wanted+"/")
		},
	} {
		chosen := changedBy(done, func(step *action.Step) bool {
			return slices.ContainsFunc(step.Files, func(f adapter.FileChange) bool {
				return matches(typedName(f.Path)) || f.To != "" && matches(typedName(f.To))
			})
		})
		if len(chosen) > 0 {
			return chosen, nil
		}
	}
	return nil, adapter.Lacks(card.NeedsTarget, "%s did not change %s", done.ID, card.Clip(file, 200)).Remedy("Name a file that it changed, or undo all of it.")
}

func typedName(name string) string { return strings.ToLower(adapter.NameKey(name)) }

func changedBy(done *action.Action, wanted func(*action.Step) bool) (indexes []int) {
	for i := range done.Steps {
		if step := &done.Plan.Steps[i]; !step.ReadOnly && wanted(step) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func nothingToUndo(done *action.Action, undoneBy string, omitted []*adapter.Unavailable) error {
	switch {
	case len(omitted) == 0 && undoneBy != "":
		return adapter.Lacks(card.NeedsTarget, "%s has been undone already, by %s", done.ID, undoneBy).Remedy("To do it again, undo %s.", undoneBy)
	case len(omitted) == 0:
		return adapter.Lacks(card.NeedsTarget, "all that %s changed is already as it was before", done.ID).
			Remedy("There is nothing to do: it has been undone, or never took effect.")
	}
	lacks := omitted[0]
	if len(omitted) > 1 {
		lacks.Missing += fmt.Sprintf(" (nor can its %d other changes be undone)", len(omitted)-1)
	}
	if undoneBy != "" {
		lacks.Missing += "; the rest has been undone already, by " + undoneBy
	}
	return lacks
}

// undoer plans the steps that take back those of an action.
type undoer struct {
	planner
	reversals
}

func (u *undoer) reverse(ctx context.Context, past pastStep) error {
	step := past.step()
	switch waiting := u.open[past.ref()]; {
	case step.Inverse != "" && waiting != "": // unlike a restore, a second call would not find the first one done
		return adapter.Lacks(card.NeedsInvariant, "%s is already about to take back %q", waiting, step.Label()).Remedy("Decide or cancel that one.")
	case step.Inverse != "" && past.of.Steps[past.index].State == card.StepFailed:
		return adapter.Lacks(card.NeedsInvariant, "%q failed, so its inverse may not fit", step.Label()).
			Remedy("Check what it left, and request %s if that is needed.", step.Inverse)
	case step.Inverse != "":
		return u.callInverse(ctx, past)
	case step.Restorable:
		return u.restore(ctx, past)
	case len(step.Files) > 0 || strings.HasPrefix(step.Capability, "files_"): // format 1 lists no files
		return adapter.Lacks(card.NeedsTarget, "%q cannot be undone: nothing was kept", step.Label()).Remedy("Restore the file from a backup.")
	}
	return adapter.Lacks(card.NeedsCapability, "%q cannot be undone: %s has no inverse", step.Label(), step.Capability).
		Remedy(`Reverse it by other means. A command or HTTP capability can name one in ancient.toml: inverse = "NAME".`)
}

// callInverse plans a step's inverse capability, with the parameters that both
// have. To redo a call, it takes those that the call had.
func (u *undoer) callInverse(ctx context.Context, past pastStep) error {
	step, given := past.step(), past.step().Params
	if ref := step.TakesBack; ref.Action != "" {
		if first, err := u.Ledger.Get(ref.Action); err == nil && !first.Pruned && first.Plan.Steps[ref.Index].Capability == step.Inverse {
			given = first.Plan.Steps[ref.Index].Params
		}
	}
	inverse, err := u.lookup(ctx, step.Inverse)
	if err != nil {
		return err
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal(given, &values); err != nil {
		return err
	}
	maps.DeleteFunc(values, func(name string, _ json.RawMessage) bool { return inverse.Schema.Properties[name] == nil })
	params, err := json.Marshal(values)
	if err != nil {
		return err
	}
	before := len(u.sequence.Steps)
	if err := u.add(ctx, rubick.Call{Capability: inverse.Name, Params: params}, nil); err != nil {
		u.sequence = action.NewSequence(u.sequence.Steps[:before])
		return err
	}
	added := u.sequence.Steps[before:]
	for i := range added {
		added[i].TakesBack = past.ref()
	}
	if len(added) == 1 && !added[0].Undoable() {
		added[0].Inverse = step.Capability // so that the undo can be undone
	}
	return nil
}

func (u *undoer) restore(ctx context.Context, past pastStep) error {
	entry, err := u.lookup(ctx, adapter.Restore)
	if err != nil {
		return err
	}
	restorer, ok := entry.Handler.(adapter.Restorer)
	if !ok {
		return adapter.Lacks(card.NeedsAdapter, "%s restores nothing", entry.Name).Remedy("Remove the capability of that name from ancient.toml.")
	}
	step, status := past.step(), past.of.Steps[past.index]
	steps, err := restorer.Reverse(ctx, adapter.Past{
		Request: u.sequence.Request(step.Params), Action: past.of.ID, Index: past.index, Step: step.Step,
		Finished: status.State == card.StepDone, Left: status.Left,
	})
	if err != nil {
		return err
	}
	u.entries.add(entry)
	pinned := action.Step{Reverses: cmp.Or(step.Reverses, step.Capability), TakesBack: past.ref()}
	for _, restoring := range steps {
		u.pin(&pinned, entry, json.RawMessage("{}"), restoring)
		u.sequence.Add(pinned)
	}
	return nil
}
