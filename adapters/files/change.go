package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// changeDeadline leaves time to hash a disk image, or to copy it to another disk.
const changeDeadline = 6 * time.Hour

type op string

const (
	opWrite   op = "write"
	opEdit    op = "edit"
	opMove    op = "move"
	opCopy    op = "copy"
	opDelete  op = "delete"
	opRestore op = "restore"
	// opTool is another adapter's step, whose files are pinned and kept here.
	opTool op = "tool"
)

// change is a step's Data: what it does, with exact paths.
//
// A built-in step's first facts are the states of its places, in order, and its
// effects are those of the places that it changes. The facts about roots come last.
type change struct {
	Op   op    `json:"files"`
	Path place `json:"path,omitzero"`
	// To is where a move or a copy goes.
	To place `json:"to,omitzero"`
	// Item is what a restore brings back.
	Item item `json:"item,omitzero"`
	// Keep says how what is at Path is kept.
	Keep keeping `json:"keep,omitzero"`
	// Prune is how many of the folders above Path are removed afterwards, if empty.
	Prune   int           `json:"prune,omitempty"`
	Touched []touchedFile `json:"touched,omitempty"`
	// Folders get their times back afterwards, in a step of an undo.
	Folders []trash.Folder `json:"folders,omitempty"`
}

// MarshalText escapes the path, as JSON cannot hold a name that is not UTF-8.
func (p place) MarshalText() ([]byte, error) {
	escape := func(path string) string { return (&url.URL{Path: path}).EscapedPath() }
	if p.root.Name == "" {
		return []byte(" " + escape(p.root.Dir) + " " + escape(p.path)), nil
	}
	return []byte(escape(p.root.Name) + "  " + escape(p.path)), nil
}

// UnmarshalText leaves a named root for decodeChange to look up.
func (p *place) UnmarshalText(text []byte) (err error) {
	var fields [3]string
	for i, field := range strings.SplitN(string(text), " ", len(fields)) {
		if fields[i], err = url.PathUnescape(field); err != nil {
			return err
		}
	}
	*p = place{Root{Name: fields[0], Dir: fields[1], real: fields[1]}, fields[2]}
	return nil
}

var errNotOurs = errors.New("the step was not planned by the files adapter")

// decodeChange reads a step's change, with the folders that its roots have now.
func (f *Files) decodeChange(step adapter.Step) (c change, err error) {
	if json.Unmarshal(step.Data, &c) != nil || c.Op == "" {
		return c, errNotOurs
	}
	places := []*place{&c.Path, &c.To}
	for i := range c.Touched {
		places = append(places, &c.Touched[i].Path)
	}
	for _, p := range places {
		if name := p.root.Name; name != "" {
			var known bool
			if p.root, known = f.roots.find(name); !known {
				return c, adapter.Lacks(card.NeedsTarget, "there is no longer a root named %q", name).Remedy("Add it under [files.roots] in ancient.toml.")
			}
		}
	}
	return c, nil
}

func (c change) encode() json.RawMessage {
	data, _ := json.Marshal(c) // none of its fields can fail to encode
	return data
}

func (c change) places() []place {
	if c.Op == opMove || c.Op == opCopy {
		return []place{c.Path, c.To}
	}
	return []place{c.Path}
}

// step returns the step that makes c, given the states of its places before and after.
func (c change) step(summary string, file adapter.FileChange, before, after []string) adapter.Step {
	places := c.places()
	step := adapter.Step{
		Op: string(c.Op), Summary: summary, Files: []adapter.FileChange{file}, Data: c.encode(), Deadline: changeDeadline, Restorable: true,
	}
	for i, p := range places {
		step.Facts = append(step.Facts, p.fact(before[i]))
	}
	step.Facts = append(step.Facts, rootFacts(places...)...)
	for i, p := range places[len(places)-len(after):] {
		step.Effects, step.Targets = append(step.Effects, p.fact(after[i])), append(step.Targets, p.subject())
	}
	for _, folder := range c.Path.above(c.Prune) {
		step.Files = append(step.Files, adapter.FileChange{Op: adapter.FileDelete, Path: folder.String(), Folder: true})
	}
	if pruned := c.Path.above(c.Prune); len(pruned) > 0 {
		step.Summary += fmt.Sprintf(", and remove the then empty folder %s", pruned[len(pruned)-1])
	}
	return step
}

// sameRoots reports whether the roots of these places are the folders that step was planned with.
func sameRoots(step adapter.Step, places ...place) bool {
	return !slices.ContainsFunc(rootFacts(places...), func(f adapter.Fact) bool { return !slices.Contains(step.Facts, f) })
}

// compare looks at places, and reports whether they are in the states that facts give.
func (v *view) compare(ctx context.Context, places []place, facts []adapter.Fact, r rigor) (found []entry, same bool, err error) {
	same = len(facts) >= len(places)
	for i, p := range places {
		e, err := v.look(p)
		if err == nil && same {
			same, err = e.is(ctx, facts[i].Value, r)
		}
		if err != nil {
			return nil, false, err
		}
		found = append(found, e)
	}
	return found, same, nil
}

// changer is the handler of each capability that changes files. They differ only in planning.
type changer struct {
	*Files
	plan func(*view, context.Context, params) ([]adapter.Step, error)
}

func (h changer) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	given, err := decode(request.Params)
	if err != nil {
		return nil, err
	}
	return h.plan(h.after(request.Earlier), ctx, given)
}

// Recheck keeps to the step's own paths: a pattern is not expanded again.
func (h changer) Recheck(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	c, err := h.decodeChange(call.Step)
	if errors.Is(err, errNotOurs) {
		return h.upgrade(ctx, call)
	} else if err != nil {
		return adapter.Step{}, err
	}
	v := h.after(call.Earlier)
	found, same, err := v.compare(ctx, c.places(), call.Step.Facts, afresh)
	if err != nil || same && sameRoots(call.Step, c.places()...) {
		return call.Step, err
	}
	given, err := decode(call.Params)
	if err != nil {
		return adapter.Step{}, err
	}
	switch c.Op {
	case opMove, opCopy:
		return v.transferStep(ctx, change{Op: c.Op}, found[0], found[1])
	case opDelete:
		return v.deleteStep(ctx, change{Op: c.Op}, found[0], given)
	}
	return v.writeStep(ctx, c.Op, found[0], given)
}

// upgrade plans again a step that was stored in format 1, which had one step for
// each call. That pinned a large file by its digest; if the digest holds it stays,
// so that the fresh review does not say that the file has changed.
func (h changer) upgrade(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	steps, err := h.Plan(ctx, call.Request)
	if err != nil {
		return adapter.Step{}, err
	}
	step := steps[0]
	c, _ := h.decodeChange(step) // it has just been encoded
	if _, same, _ := h.after(call.Earlier).compare(ctx, []place{c.Path}, call.Step.Facts, afresh); same {
		step.Facts[0].Value = call.Step.Facts[0].Value
		if c.Op == opMove {
			step.Effects[1].Value = step.Facts[0].Value
		}
	}
	return step, nil
}

// withoutDigest is a state for the requester, who could check guesses at a file's content against its digest.
func withoutDigest(state string) string {
	state, _, hashed := strings.Cut(unstamped(state), ", SHA-256 ")
	if hashed {
		return state + ", as in the plan"
	}
	return state
}

// Observe finds a step done, not begun, or overtaken by something else.
func (h changer) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	c, err := h.decodeChange(call.Step)
	if err != nil {
		return adapter.Finding{}, err
	}
	if !sameRoots(call.Step, c.places()...) {
		return adapter.Finding{Detail: "its root is no longer the folder that was approved"}, nil
	}
	unchanged := len(c.places()) - len(call.Step.Effects)
	places := c.places()[unchanged:]
	for _, outcome := range []struct {
		status adapter.Status
		facts  []adapter.Fact
	}{{adapter.Done, call.Step.Effects}, {adapter.Absent, call.Step.Facts[unchanged:]}} {
		_, same, err := h.disk().compare(ctx, places, outcome.facts, alike)
		if err != nil {
			return adapter.Finding{Detail: err.Error()}, ctx.Err()
		}
		if same {
			var details []string
			for i, p := range places {
				details = append(details, p.String()+": "+withoutDigest(outcome.facts[i].Value))
			}
			return adapter.Finding{Status: outcome.status, Detail: strings.Join(details, "; ")}, nil
		}
	}
	return adapter.Finding{Detail: fmt.Sprintf("%s is neither as it was nor as the step would leave it", places[len(places)-1])}, nil
}
