package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// exchange is one call of a tool, from its arrival to its answer.
type exchange struct {
	*endpoint
	session *kernel.Session
	// connection tells one run of a client from another. A stateless client has none.
	connection string
	// progress is nil unless the client asked for it.
	progress *progress
}

func (x *exchange) callTool(ctx context.Context, name string, arguments json.RawMessage) *result {
	defer x.progress.stop()
	result, err := x.dispatch(ctx, name, arguments)
	if err != nil {
		return failure(err.Error()) // the model can read this, and a protocol error it may not
	}
	return result
}

func (x *exchange) dispatch(ctx context.Context, name string, arguments json.RawMessage) (*result, error) {
	switch name {
	case toolAsk:
		return x.ask(ctx, arguments)
	case toolCheck:
		return x.check(ctx, arguments)
	case toolCancel:
		return x.cancel(ctx, arguments)
	case toolPlan:
		return x.plan(ctx, arguments)
	case toolOpenDraft:
		return x.openDraft(ctx, arguments)
	case toolSubmitDraft:
		return x.submitDraft(ctx)
	case toolDiscardDraft:
		return draftResult(x.session.DiscardDraft(ctx))
	}
	c, ok := x.catalog.Load().find(name)
	if !ok {
		return nil, fmt.Errorf("unknown tool %q", card.Clip(name, 200))
	}
	in := kernel.Invocation{Capability: c.Name, Params: arguments}
	if onlyReads(c) {
		return x.read(ctx, in)
	}
	return x.request(ctx, in, c.Mode != card.AutoExecute)
}

func decode[T any](arguments json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil && len(arguments) > 0 {
		return value, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return value, nil
}

func (x *exchange) ask(ctx context.Context, arguments json.RawMessage) (*result, error) {
	in, err := decode[struct{ Text string }](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := x.session.Report(ctx, kernel.Question{Text: in.Text})
	if err != nil {
		return nil, err
	}
	return text(replyText(reply)), nil
}

type reference struct{ Action string }

func (x *exchange) check(ctx context.Context, arguments json.RawMessage) (*result, error) {
	in, err := decode[reference](arguments)
	if err != nil {
		return nil, err
	}
	return x.checkAction(ctx, in.Action)
}

func (x *exchange) checkAction(ctx context.Context, action string) (*result, error) {
	reply, err := x.session.Status(ctx, action)
	if err != nil {
		return nil, err
	}
	at := x.follow(ctx, reply)
	if at.delivered(ctx) {
		x.calls.forget(at.action.ID)
	}
	return x.result(at), nil
}

func (x *exchange) cancel(ctx context.Context, arguments json.RawMessage) (*result, error) {
	in, err := decode[reference](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := x.session.Cancel(ctx, in.Action)
	if err != nil {
		return nil, err
	}
	at := standingOf(reply)
	result := text(replyText(reply))
	result.IsError = at.action == nil || at.refused()
	if !result.IsError && at.delivered(ctx) {
		x.calls.forget(at.action.ID)
	}
	return result, nil
}

func (x *exchange) plan(ctx context.Context, arguments json.RawMessage) (*result, error) {
	in, err := decode[struct {
		Objective string
		Steps     []struct {
			Tool      string
			Arguments json.RawMessage
		}
	}](arguments)
	if err != nil {
		return nil, err
	}
	if len(in.Steps) == 0 {
		return nil, errors.New("a plan needs at least one step")
	}
	known, steps := x.catalog.Load(), make([]kernel.Step, len(in.Steps))
	for i, step := range in.Steps {
		steps[i] = kernel.Step{Capability: step.Tool, Params: step.Arguments}
		if c, ok := known.find(step.Tool); ok {
			steps[i].Capability = c.Name
		}
	}
	gated := slices.ContainsFunc(steps, func(step kernel.Step) bool { return known.byName[step.Capability].Mode != card.AutoExecute })
	return x.request(ctx, kernel.Invocation{Steps: steps, Objective: in.Objective}, gated)
}
