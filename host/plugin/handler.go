package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
	"github.com/ancientos/ancient/wasm/card"
)

// Limits that keep a plugin's plan short enough to be read in full.
const (
	maxPlanItems = 64
	maxPlanText  = 2000
)

// handler is one capability of one binding.
type handler struct {
	*binding
	capability *manifest.Capability
}

// plan is the output of the plan export. It leaves out what only the host may
// say of a step, such as that it is safe to repeat.
type plan struct {
	Summary string         `json:"summary"`
	Facts   []adapter.Fact `json:"facts"`
	Effects []adapter.Fact `json:"effects"`
	Targets []string       `json:"targets"`
	Diff    string         `json:"diff"`
	Undo    string         `json:"undo"`
}

// scope begins a plugin's subjects and targets, so that they cannot pass for
// those of another adapter in the same plan.
func (h *handler) scope() string { return providerName(h.plugin.name) + ": " }

func (h *handler) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	var p plan
	err := h.Ready()
	if h.capability.Plans {
		err = h.read(ctx, "plan", &h.capability.Entry, input{Params: request.Params}, &p)
	}
	if err != nil {
		return nil, err
	}
	texts := append([]string{p.Summary, p.Undo}, p.Targets...)
	for _, facts := range [][]adapter.Fact{p.Facts, p.Effects} {
		for i, fact := range facts {
			facts[i].Subject = h.scope() + fact.Subject
			texts = append(texts, fact.Subject+fact.Value)
		}
	}
	if len(texts) > maxPlanItems+2 || slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxPlanText }) {
		return nil, h.unavailable(fmt.Sprintf("passed the limit on a plan: %d facts and targets, of %d bytes each", maxPlanItems, maxPlanText))
	}
	for i, fact := range p.Facts {
		if expected, ok := request.Expected[fact.Subject]; ok {
			p.Facts[i].Value = expected
		}
	}
	for i, target := range p.Targets {
		p.Targets[i] = h.scope() + target
	}
	step := adapter.Step{
		Summary: cmp.Or(p.Summary, "Run "+h.capability.Name+" of the plugin "+h.plugin.name),
		Facts:   p.Facts, Effects: p.Effects, Targets: p.Targets, Diff: p.Diff, Undo: p.Undo,
	}
	if limit := time.Duration(h.capability.Seconds) * time.Second; limit > 5*time.Minute {
		step.Deadline = 2 * limit
	}
	return []adapter.Step{step}, nil
}

// input returns the call's input, with the approved facts under the plugin's own subjects.
func (h *handler) input(call adapter.Call) input {
	in := input{Params: call.Params, Action: call.Action}
	for _, fact := range call.Step.Facts {
		in.Facts = append(in.Facts, adapter.Fact{Subject: strings.TrimPrefix(fact.Subject, h.scope()), Value: fact.Value})
	}
	return in
}

func (h *handler) Run(ctx context.Context, step adapter.Call) (adapter.Result, error) {
	release, err := h.lockWrites(ctx)
	if err != nil {
		return adapter.Result{}, err
	}
	defer release()
	session, err := h.session()
	if err != nil {
		return adapter.Result{}, err
	}
	session.Acting = true
	call, err := newCall("execute", &h.capability.Entry, h.input(step), executeTime)
	if err != nil {
		return adapter.Result{}, err
	}
	call.Fresh = true
	t := newTrace(h.Hash, call)
	result, err := h.call(ctx, call, t.record(session.Answer))
	if err != nil {
		return adapter.Result{}, err
	}
	t.Origin, t.Ending = result.Origin, endingOf(result)
	encoded, err := json.Marshal(t)
	return adapter.Result{Text: h.secrets.Redact(t.Ending.Output), Trace: encoded}, errors.Join(err, h.finishRun(session, result))
}

// lockWrites runs a plugin's actions one at a time if they share a store or a
// folder, since each may read, change and write back.
func (h *handler) lockWrites(ctx context.Context) (release func(), err error) {
	access := h.allowed.Access
	if !access.Store && !slices.ContainsFunc(access.Folders, func(f manifest.Folder) bool { return f.Write }) {
		return func() {}, nil
	}
	select {
	case h.plugin.writeLock <- struct{}{}:
		return func() { <-h.plugin.writeLock }, nil
	case <-ctx.Done():
		return nil, h.unavailable("was busy with another action")
	}
}

// finishRun says how an execution ended, and keeps its store if it succeeded.
func (h *handler) finishRun(session *grant.Session, result worker.Result) error {
	switch {
	case result.Crash != "" && session.Effects:
		return fmt.Errorf("%s; it had begun to act, so %w", h.sentence(result.Crash), adapter.ErrUnknown)
	case result.Crash != "":
		return errors.New(h.sentence(result.Crash) + "; it changed nothing")
	case result.Error != "" && session.Effects:
		return errors.New(h.sentence("says: "+result.Error) + "; it had begun to act, and nothing was undone")
	case result.Error != "":
		return errors.New(h.sentence("says: " + result.Error))
	case session.Stored:
		return h.manager.writeState(valuesSubject+h.plugin.name, "plugin", "The plugin "+h.plugin.name+" changed its store", session.Values)
	}
	return nil
}

var statuses = map[string]adapter.Status{
	"unknown": adapter.Unobservable, "done": adapter.Done, "underway": adapter.Underway, "absent": adapter.Absent,
}

func (h *handler) Observe(ctx context.Context, call adapter.Call) (adapter.Finding, error) {
	if !h.capability.Observes {
		return adapter.Finding{Status: adapter.Unobservable}, nil
	}
	var found struct {
		Status string `json:"status"`
		Detail string `json:"detail"`
	}
	if err := h.read(ctx, "observe", &h.capability.Entry, h.input(call), &found); err != nil {
		return adapter.Finding{}, err
	}
	status, ok := statuses[found.Status]
	if !ok {
		return adapter.Finding{}, h.unavailable(fmt.Sprintf("observed %.20q, which is not done, underway, absent or unknown", found.Status))
	}
	return adapter.Finding{Status: status, Detail: card.Clip(found.Detail, maxPlanText), After: 500 * time.Millisecond}, nil
}
