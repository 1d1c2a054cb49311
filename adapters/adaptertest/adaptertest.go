// Package adaptertest is the suite that every adapter's handlers pass, with
// helpers that drive a handler as Meepo does.
package adaptertest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Requests is how many different requests the suite asks a Fixture for.
const Requests = 16

// Fixture is a handler in a world of its own.
type Fixture struct {
	Handler adapter.Handler
	// Params returns the JSON of request i. Each has an effect of its own.
	Params func(i int) string
	// Effects counts the effects that have landed. It is nil for a handler that only reads.
	Effects func() int
	// Break makes every later Run fail without effect.
	Break func()
}

// Run runs the suite, with a new fixture for each case.
func Run(t *testing.T, setUp func(*testing.T) Fixture) {
	for name, test := range map[string]func(*testing.T, Fixture){
		"planning changes nothing":      planningChangesNothing,
		"a cancelled call does nothing": cancelledCallDoesNothing,
		"a failure is an error":         failureIsAnError,
		"each call has one effect":      eachCallHasOneEffect,
		"calls may overlap":             callsMayOverlap,
		"bad parameters are refused":    badParametersAreRefused,
	} {
		t.Run(name, func(t *testing.T) { test(t, setUp(t)) })
	}
}

func (f Fixture) wantEffects(t *testing.T, want int) {
	t.Helper()
	if f.Effects != nil && f.Effects() != want {
		t.Errorf("%d effects landed, want %d", f.Effects(), want)
	}
}

func planningChangesNothing(t *testing.T, f Fixture) {
	if checker, ok := f.Handler.(adapter.Checker); ok && checker.Ready() != nil {
		t.Errorf("not ready: %v", checker.Ready())
	}
	first, second := Plan(t, f.Handler, f.Params(0)), Plan(t, f.Handler, f.Params(0))
	if first.Step.Summary == "" || !reflect.DeepEqual(first.Step, second.Step) {
		t.Errorf("planned %+v, and then %+v", first.Step, second.Step)
	}
	f.wantEffects(t, 0)
}

func cancelledCallDoesNothing(t *testing.T, f Fixture) {
	call := Plan(t, f.Handler, f.Params(0))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := f.Handler.Run(ctx, call); !errors.Is(err, context.Canceled) || errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("Run returned %v, want a plain cancellation", err)
	}
	f.wantEffects(t, 0)
}

func failureIsAnError(t *testing.T, f Fixture) {
	call := Plan(t, f.Handler, f.Params(0))
	f.Break()
	if _, err := f.Handler.Run(t.Context(), call); err == nil || errors.Is(err, adapter.ErrUnknown) {
		t.Errorf("Run returned %v, want a plain failure", err)
	}
	f.wantEffects(t, 0)
}

func eachCallHasOneEffect(t *testing.T, f Fixture) {
	for i := range 3 {
		call := Plan(t, f.Handler, f.Params(i))
		if _, err := f.Handler.Run(t.Context(), call); err != nil {
			t.Fatal(err)
		}
		if observer, ok := f.Handler.(adapter.Observer); ok {
			for _, call.Recovering = range []bool{false, true} {
				if finding, err := observer.Observe(t.Context(), call); err != nil || finding.Status != adapter.Done {
					t.Errorf("observed %+v, %v", finding, err)
				}
			}
		}
		f.wantEffects(t, i+1)
	}
}

func callsMayOverlap(t *testing.T, f Fixture) {
	var calls sync.WaitGroup
	for i := range Requests {
		calls.Go(func() {
			if _, err := Do(t.Context(), f.Handler, f.Params(i)); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	f.wantEffects(t, Requests)
}

func badParametersAreRefused(t *testing.T, f Fixture) {
	if _, err := Do(t.Context(), f.Handler, `["not", "an object"]`); err == nil {
		t.Error("a list was taken for parameters")
	}
	f.wantEffects(t, 0)
}

// Plan returns the call of a request that takes one step.
func Plan(t testing.TB, handler adapter.Handler, params string) adapter.Call {
	t.Helper()
	request := adapter.Request{Params: json.RawMessage(params)}
	steps, err := handler.Plan(t.Context(), request)
	if err != nil || len(steps) != 1 {
		t.Fatalf("planning %s: %d steps, %v", card.Clip(params, 200), len(steps), err)
	}
	return adapter.Call{Request: request, Action: NewAction(), Step: steps[0]}
}

// NewAction returns an id that no other action has.
func NewAction() string { return "act_" + rand.Text() }

// Do plans a request, runs its steps and returns the last one's text.
func Do(ctx context.Context, handler adapter.Handler, params string) (string, error) {
	request := adapter.Request{Params: json.RawMessage(params)}
	steps, err := handler.Plan(ctx, request)
	var result adapter.Result
	action := NewAction()
	for i := 0; err == nil && i < len(steps); i++ {
		result, err = handler.Run(ctx, adapter.Call{Request: request, Action: action, Index: i, Step: steps[i]})
	}
	return result.Text, err
}

// Params returns the JSON object of these names and string values.
func Params(pairs ...string) string {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(values) // strings always encode
	return string(encoded)
}

// WantUnavailable requires err to lack this requirement, to say so in these
// words, and to offer a remedy.
func WantUnavailable(t testing.TB, err error, requirement card.Requirement, words string) {
	t.Helper()
	u, ok := errors.AsType[*adapter.Unavailable](err)
	if !ok || u.Requirement != requirement || !strings.Contains(u.Error(), words) || u.Remediation == "" {
		t.Errorf("got %#v, want a lacking %s with %q and a remedy", err, requirement, words)
	}
}

// WantError requires err to hold these words.
func WantError(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}
