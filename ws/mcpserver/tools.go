package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// The gateway's own tools.
const (
	toolAsk    = "ancient_ask"
	toolCheck  = "ancient_check_action"
	toolCancel = "ancient_cancel_action"
	toolPlan   = "ancient_submit_plan"
)

var actionSchema = json.RawMessage(`{"type":"object","additionalProperties":false,"required":["action"],
	"properties":{"action":{"type":"string","description":"The action's id: act_ and hex digits"}}}`)

var ownTools = []*mcp.Tool{{
	Name: toolAsk,
	Description: "Ask Ancient a question about its state: what is blocked, what is pending, which capabilities exist, " +
		"what changed. It only reads, whatever the text says.",
	InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["text"],
		"properties":{"text":{"type":"string","description":"The question"}}}`),
	Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
}, {
	Name: toolCheck,
	Description: "Check the status of an action that was pending. It waits a while for the operator's decision, " +
		"runs the action if it is approved, and returns the result.",
	InputSchema: actionSchema,
}, {
	Name:        toolCancel,
	Description: "Cancel one of your actions. One that has begun is stopped, and may have taken effect.",
	InputSchema: actionSchema,
}, {
	Name: toolPlan,
	Description: "Request several tool calls as one plan, which the operator reviews once. The steps run in order " +
		"and stop at the first failure. A step cannot use the result of another.",
	InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["objective","steps"],"properties":{
		"objective":{"type":"string","description":"Why, in a sentence for the operator"},
		"steps":{"type":"array","minItems":1,"items":{"type":"object","additionalProperties":false,"required":["tool"],"properties":{
			"tool":{"type":"string","description":"The name of a tool"},
			"arguments":{"type":"object","description":"That tool's arguments"}}}}}}`),
}}

func (e *endpoint) callTool(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	ctx, cancel := whileHeard(ctx, request)
	defer cancel()
	result, err := e.dispatch(ctx, request.Params.Name, request.Params.Arguments)
	if err != nil {
		return failure(err.Error()), nil // the model can read this, and a protocol error it may not
	}
	return result, nil
}

func (e *endpoint) dispatch(ctx context.Context, name string, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	switch name {
	case toolAsk:
		return e.ask(ctx, arguments)
	case toolCheck:
		return e.check(ctx, arguments)
	case toolCancel:
		return e.cancel(ctx, arguments)
	case toolPlan:
		return e.plan(ctx, arguments)
	}
	c, ok := e.catalog.Load().byTool[name]
	if !ok {
		return nil, fmt.Errorf("the tool %q has just been removed", name)
	}
	in := kernel.Invocation{Capability: c.Name, Params: arguments}
	if onlyReads(c) {
		return e.read(ctx, in)
	}
	return e.request(ctx, in, c.Mode != card.AutoExecute)
}

func decode[T any](arguments json.RawMessage) (value T, err error) {
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
	}
	return value, nil
}

func (e *endpoint) ask(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	in, err := decode[struct{ Text string }](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := e.session.Report(ctx, kernel.Question{Text: in.Text})
	if err != nil {
		return nil, err
	}
	return text(replyText(reply)), nil
}

type reference struct{ Action string }

func (e *endpoint) check(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	in, err := decode[reference](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := e.session.Status(ctx, in.Action)
	if err != nil {
		return nil, err
	}
	at := e.follow(ctx, reply)
	if at.delivered(ctx) {
		e.calls.forget(at.action.ID)
	}
	return e.result(at), nil
}

func (e *endpoint) cancel(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	in, err := decode[reference](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := e.session.Cancel(ctx, in.Action)
	if err != nil {
		return nil, err
	}
	at := standingOf(reply)
	result := text(replyText(reply))
	result.IsError = at.action == nil || at.hindered()
	if !result.IsError && at.delivered(ctx) {
		e.calls.forget(at.action.ID)
	}
	return result, nil
}

func (e *endpoint) plan(ctx context.Context, arguments json.RawMessage) (*mcp.CallToolResult, error) {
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
	known, steps := e.catalog.Load(), make([]kernel.Step, len(in.Steps))
	for i, step := range in.Steps {
		steps[i] = kernel.Step{Capability: step.Tool, Params: step.Arguments}
		if c, ok := known.byTool[step.Tool]; ok {
			steps[i].Capability = c.Name
		}
	}
	gated := slices.ContainsFunc(steps, func(step kernel.Step) bool { return known.byName[step.Capability].Mode != card.AutoExecute })
	return e.request(ctx, kernel.Invocation{Steps: steps, Objective: in.Objective}, gated)
}
