package plugin

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ancientos/ancient/host/action"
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
		a.Body = action.Hash(ask.Body)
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
