package files_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/host/adapter"
)

// plan drives several steps as Meepo does: all are planned, and then each is rechecked, run and observed.
type plan struct {
	w       *world
	action  string
	earlier adapter.Earlier
	// ran is how many steps have finished; omitted says why an undo left steps out.
	ran     int
	omitted []error
}

type args = map[string]any

func (w *world) newPlan() *plan { return &plan{w: w, action: adaptertest.NewAction()} }

// act plans and runs one request.
func (w *world) act(verb string, params args) *plan {
	w.Helper()
	p := w.newPlan()
	w.must(p.add(verb, params))
	w.must(p.run())
	return p
}

func (p *plan) request(params args) adapter.Request {
	encoded, err := json.Marshal(params)
	p.w.must(err)
	return adapter.Request{Params: encoded, Earlier: &p.earlier}
}

func (p *plan) add(verb string, params args) error {
	request := p.request(params)
	steps, err := p.w.handler(verb).Plan(p.w.Context(), request)
	if err == nil {
		p.append(verb, request.Params, steps)
	}
	return err
}

func (p *plan) append(verb string, params json.RawMessage, steps []adapter.Step) {
	for _, step := range steps {
		p.earlier.Steps = append(p.earlier.Steps, adapter.Planned{Capability: verb, Params: params, Step: step})
	}
}

// see reads as a draft does, with the plan's steps laid over the disk.
func (p *plan) see(verb string, params args) (string, error) {
	result, err := p.w.handler(verb).Run(p.w.Context(), adapter.Call{Request: p.request(params)})
	return result.Text, err
}

func (p *plan) call(i int) adapter.Call {
	step := p.earlier.Steps[i]
	return adapter.Call{Request: adapter.Request{Params: step.Params}, Action: p.action, Index: i, Step: step.Step}
}

func (p *plan) recheck(i int, earlier *adapter.Earlier) error {
	call := p.call(i)
	call.Earlier = earlier
	now, err := p.w.handler(p.earlier.Steps[i].Capability).(adapter.Rechecker).Recheck(p.w.Context(), call)
	if err == nil && !reflect.DeepEqual(now, call.Step) {
		err = fmt.Errorf("%w: %q was planned with %v, and finds %v", adapter.ErrDrift, call.Step.Summary, call.Step.Facts, now.Facts)
	}
	return err
}

func (p *plan) run() error { return p.runTo(len(p.earlier.Steps)) }

func (p *plan) runTo(end int) error {
	var ahead adapter.Earlier
	for i := p.ran; i < len(p.earlier.Steps); i++ {
		if err := p.recheck(i, &ahead); err != nil {
			return err
		}
		ahead.Steps = append(ahead.Steps, p.earlier.Steps[i])
	}
	for ; p.ran < end; p.ran++ {
		verb, call := p.earlier.Steps[p.ran].Capability, p.call(p.ran)
		if err := p.recheck(p.ran, nil); err != nil {
			return err
		}
		if _, err := p.w.handler(verb).Run(p.w.Context(), call); err != nil {
			return fmt.Errorf("%s: %w", call.Step.Summary, err)
		}
		if p.w.observe(verb, call) != adapter.Done {
			return errors.New(call.Step.Summary + " was not observed")
		}
	}
	return nil
}

// reverse plans the undo of the steps that ran, and of the next as if it had been cut off.
func (p *plan) reverse() *plan {
	undo := p.w.newPlan()
	for i := range slices.Backward(p.earlier.Steps[:min(p.ran+1, len(p.earlier.Steps))]) {
		past := adapter.Past{Request: undo.request(nil), Action: p.action, Index: i, Step: p.earlier.Steps[i].Step, Finished: i < p.ran}
		steps, err := p.w.handler("restore").(adapter.Restorer).Reverse(p.w.Context(), past)
		if undo.append("restore", nil, steps); err != nil {
			undo.omitted = append(undo.omitted, err)
		}
	}
	return undo
}

// undo takes back all of the plan.
func (p *plan) undo() *plan {
	p.w.Helper()
	undo := p.reverse()
	p.w.must(errors.Join(errors.Join(undo.omitted...), undo.run()))
	return undo
}
