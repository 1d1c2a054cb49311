package trial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/manifest"
)

// maxObservations is how often a step that is underway is observed.
const maxObservations = 20

// Run runs one case, and checks what it wants.
func (b *Bench) Run(ctx context.Context, c Case) Outcome {
	if (c.Capability == "") == (c.Read == "") {
		return Outcome{Failure: errors.New("a case names either a capability or a read")}
	}
	params, err := c.arguments()
	if err = errors.Join(err, b.resetFolders(c.Files)); err != nil {
		return Outcome{Failure: err}
	}
	b.manager.Configure(b.secrets, []plugin.Observation{{Plugin: b.Info.Name, Name: c.Read, Pin: b.Info.Hash, Params: params}})
	set := b.standIn.begin(c.Replies)
	if c.Read != "" {
		err = b.read(ctx, set.Observations[0])
	} else {
		err = b.act(ctx, set, c.Capability, adapter.Request{Params: params})
	}
	if lacking, ok := errors.AsType[*adapter.Unavailable](err); ok {
		err = errors.New(lacking.Missing)
	}
	transcript := b.standIn.transcript()
	return Outcome{Transcript: transcript, Failure: b.checkWants(c, transcript, err)}
}

func (b *Bench) read(ctx context.Context, observation adapter.Observation) error {
	reading, err := observation.Read(ctx)
	if err != nil {
		return err
	}
	b.standIn.note("summary: %s", reading.Summary)
	for _, row := range reading.Rows {
		b.standIn.note("row: %s: %s", row.Label, row.Value)
	}
	return nil
}

// act takes a capability through what Meepo would: plan, recheck, run, observe.
func (b *Bench) act(ctx context.Context, set adapter.Set, name string, request adapter.Request) error {
	i := slices.IndexFunc(b.Manifest.Capabilities, func(c manifest.Capability) bool { return c.Name == name })
	if i < 0 {
		return fmt.Errorf("the plugin has no capability %q", name)
	}
	if err := b.Manifest.Capabilities[i].Params.Validate(request.Params); err != nil {
		return fmt.Errorf("arguments: %w", err)
	}
	handler := set.Capabilities[i].Handler
	steps, err := handler.Plan(ctx, request)
	if err != nil {
		return err
	}
	b.standIn.note("plan: %s", steps[0].Summary)
	for _, fact := range steps[0].Facts {
		_, subject, _ := strings.Cut(fact.Subject, ": ")
		b.standIn.note("fact: %s = %s", subject, fact.Value)
	}
	if again, err := handler.Plan(ctx, request); err != nil {
		return err
	} else if !reflect.DeepEqual(again, steps) {
		return fmt.Errorf("the plan drifted at the recheck, so the action would not run: %+v", again[0])
	}
	call := adapter.Call{Request: request, Action: "act_000000000000", Step: steps[0]}
	result, err := handler.Run(ctx, call)
	if err != nil {
		return err
	}
	b.standIn.note("result: %s", result.Text)
	return b.observe(ctx, handler.(adapter.Observer), call)
}

func (b *Bench) observe(ctx context.Context, observer adapter.Observer, call adapter.Call) error {
	words := map[adapter.Status]string{
		adapter.Unobservable: "unknown", adapter.Done: "done", adapter.Underway: "underway", adapter.Absent: "absent",
	}
	for range maxObservations {
		finding, err := observer.Observe(ctx, call)
		if err != nil {
			return err
		}
		b.standIn.note("%s", strings.TrimSuffix("observed: "+words[finding.Status]+": "+finding.Detail, ": "))
		if finding.Status == adapter.Absent {
			return errors.New("the effect is absent: " + finding.Detail)
		} else if finding.Status != adapter.Underway {
			return nil
		}
	}
	return fmt.Errorf("the step is still underway after %d observations", maxObservations)
}

func (b *Bench) checkWants(c Case, transcript string, err error) error {
	var failures []error
	switch {
	case err == nil && c.WantError != "":
		failures = append(failures, fmt.Errorf("it succeeded, and should fail with %q", c.WantError))
	case err != nil && (c.WantError == "" || !strings.Contains(err.Error(), c.WantError)):
		failures = append(failures, err)
	}
	for _, want := range c.Want {
		if !strings.Contains(transcript, want) {
			failures = append(failures, fmt.Errorf("the transcript lacks %q", want))
		}
	}
	for name, want := range c.WantFiles {
		if got, err := os.ReadFile(b.path(name)); err != nil {
			failures = append(failures, fmt.Errorf("there is no file %s", name))
		} else if string(got) != want {
			failures = append(failures, fmt.Errorf("%s holds %q, not %q", name, got, want))
		}
	}
	return errors.Join(failures...)
}
