package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// trace holds all that decided an execution, and what came of it. The guest's
// clock follows from the times here, and its randomness from the origin's seed.
type trace struct {
	Module    string         `json:"module"`
	Export    string         `json:"export"`
	Input     string         `json:"input"`
	At        int64          `json:"at,string"`
	Origin    *worker.Origin `json:"origin"`
	Exchanges []exchange     `json:"exchanges"`
	Ending    ending         `json:"ending"`
}

type exchange struct {
	Ask    asked         `json:"ask"`
	Answer worker.Answer `json:"answer"`
}

// asked is an ask as evidence. A replay makes the body again, so its hash will do.
type asked struct {
	Op      worker.Op `json:"op"`
	Request string    `json:"request"`
	Body    string    `json:"body_sha256,omitempty"`
}

type ending struct {
	Output  string `json:"output"`
	Error   string `json:"error,omitempty"`
	Crash   string `json:"crash,omitempty"`
	Stopped bool   `json:"stopped,omitempty"`
}

func newTrace(hash string, call worker.Call) *trace {
	return &trace{Module: hash, Export: call.Export, Input: string(call.Input), At: call.At}
}

// valid returns text as JSON will keep it.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func askedOf(ask worker.Ask) asked {
	const most = 32 << 10 // twice what the host accepts
	a := asked{Op: ask.Op, Request: valid(ask.Request[:min(len(ask.Request), most)])}
	if len(ask.Body) > 0 {
		a.Body = hashOf(ask.Body)
	}
	return a
}

func endingOf(r worker.Result) ending {
	return ending{Output: valid(string(r.Output)), Error: valid(r.Error), Crash: valid(r.Crash), Stopped: r.Stopped}
}

func (t *trace) record(host worker.Host) worker.Host {
	return func(ctx context.Context, ask worker.Ask) worker.Answer {
		answer := host(ctx, ask)
		t.Exchanges = append(t.Exchanges, exchange{Ask: askedOf(ask), Answer: answer})
		return answer
	}
}

// TraceModule returns the hash of the module that a trace is of, or "".
func TraceModule(recorded json.RawMessage) string {
	var t struct {
		Module string `json:"module"`
	}
	if json.Unmarshal(recorded, &t) != nil {
		return ""
	}
	return t.Module
}

// Replay runs a recorded execution again, answering the plugin from the trace
// alone, and returns an error that names the first difference. One that the
// host had stopped is followed as far as its last request.
func Replay(ctx context.Context, module []byte, recorded json.RawMessage) error {
	var t trace
	if err := json.Unmarshal(recorded, &t); err != nil || t.Origin == nil {
		return errors.Join(errors.New("this is not the trace of a plugin's call"), err)
	}
	if err := checkHash(module, t.Module); err != nil {
		return err
	}
	if t.Ending.Stopped && len(t.Exchanges) == 0 {
		return nil
	}
	pool := worker.NewPool(func() ([]byte, error) { return module, nil }, "")
	defer pool.Retire()
	var difference error
	next := 0
	call := worker.Call{
		Export: t.Export, Input: []byte(t.Input), At: t.At,
		Limit: manifest.MaxSeconds * time.Second, Fresh: true, Origin: t.Origin,
	}
	result, err := pool.Call(ctx, call, func(_ context.Context, ask worker.Ask) worker.Answer {
		switch got := askedOf(ask); {
		case next == len(t.Exchanges):
			difference = fmt.Errorf("the plugin made a request that was not recorded: %q", got)
		case got != t.Exchanges[next].Ask:
			difference = fmt.Errorf("request %d was %q, and is now %q", next+1, t.Exchanges[next].Ask, got)
		default:
			if next++; next < len(t.Exchanges) || !t.Ending.Stopped {
				return t.Exchanges[next-1].Answer
			}
		}
		return worker.Answer{Fault: "came to the end of its replay"}
	})
	switch got := endingOf(result); {
	case err != nil:
		return fmt.Errorf("the plugin %w", err)
	case difference != nil:
		return difference
	case got.Stopped:
		return errors.New("the plugin " + got.Crash)
	case next < len(t.Exchanges):
		return fmt.Errorf("the plugin made %d of the %d recorded requests", next, len(t.Exchanges))
	case got != t.Ending && !t.Ending.Stopped:
		return fmt.Errorf("the call ended with %s, and now ends with %s", t.Ending, got)
	}
	return nil
}

func (e ending) String() string {
	if failure := e.Crash + e.Error; failure != "" {
		return fmt.Sprintf("the failure %.300q", failure)
	}
	return fmt.Sprintf("the output %.300q", e.Output)
}
