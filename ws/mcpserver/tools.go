package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The gateway's own tools.
const (
	toolAsk          = "ancient_ask"
	toolCheck        = "ancient_check_action"
	toolCancel       = "ancient_cancel_action"
	toolPlan         = "ancient_submit_plan"
	toolOpenDraft    = "ancient_open_draft"
	toolSubmitDraft  = "ancient_submit_draft"
	toolDiscardDraft = "ancient_discard_draft"
)

const instructions = `These tools act through Ancient, which asks the operator before a gated call runs. Each request interrupts a person.
For any job with more than one change, first call ` + toolOpenDraft + `, then work as usual, and end with ` + toolSubmitDraft + `:
the operator reviews the whole job once. Nothing in a draft has happened until it is approved.
A call may answer "pending" with an action's id. That call has not finished: tell the user, and later use ` + toolCheck + `,
which runs the action once it is approved. You cannot approve. Do not work around a decline.`

const (
	noSchema     = `{"type":"object","additionalProperties":false,"properties":{}}`
	actionSchema = `{"type":"object","additionalProperties":false,"required":["action"],
		"properties":{"action":{"type":"string","description":"The action's id: act_ and hex digits"}}}`
)

// What the gateway's own tools can do. Those that run an action can do whatever it does.
var (
	reads         = &mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	changesState  = &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	dropsState    = &mcp.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(true), OpenWorldHint: new(false)}
	runsAnAction  = &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
	runsItOneTime = &mcp.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(true), OpenWorldHint: new(true)}
)

var ownTools = byName(&mcp.Tool{
	Name: toolAsk, Annotations: reads,
	Description: "Ask Ancient a question about its state: what is blocked, what is pending, which capabilities exist, " +
		"what changed. It only reads, whatever the text says.",
	InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["text"],
		"properties":{"text":{"type":"string","description":"The question"}}}`),
}, &mcp.Tool{
	Name: toolCheck, Annotations: runsItOneTime, InputSchema: json.RawMessage(actionSchema),
	Description: "Check the status of an action that was pending. It waits a while for the operator's decision, " +
		"runs the action if it is approved, and returns the result.",
}, &mcp.Tool{
	Name: toolCancel, Annotations: dropsState, InputSchema: json.RawMessage(actionSchema),
	Description: "Cancel one of your actions. One that has begun is stopped, and may have taken effect.",
}, &mcp.Tool{
	Name: toolPlan, Annotations: runsAnAction,
	Description: "Request several tool calls as one plan, which the operator reviews once. The steps run in order " +
		"and stop at the first failure. A step cannot use the result of another. To read between changes, use " + toolOpenDraft + ".",
	InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["objective","steps"],"properties":{
		"objective":{"type":"string","description":"Why, in a sentence for the operator"},
		"steps":{"type":"array","minItems":1,"items":{"type":"object","additionalProperties":false,"required":["tool"],"properties":{
			"tool":{"type":"string","description":"The name of a tool"},
			"arguments":{"type":"object","description":"That tool's arguments"}}}}}}`),
}, &mcp.Tool{
	Name: toolOpenDraft, Annotations: changesState,
	Description: "Call this first for any job that makes more than one change, such as editing, moving or deleting files and " +
		"then committing. Until " + toolSubmitDraft + ", each call that changes something or needs approval joins the draft " +
		"and returns at once, and nothing runs. files_read, files_list and files_search show the files as the draft will " +
		"leave them; other tools do not. The operator then approves the whole job once, not each call.",
	InputSchema: json.RawMessage(`{"type":"object","additionalProperties":false,"required":["objective"],
		"properties":{"objective":{"type":"string","description":"What the job is for, in a sentence for the operator"}}}`),
}, &mcp.Tool{
	Name: toolSubmitDraft, Annotations: runsAnAction, InputSchema: json.RawMessage(noSchema),
	Description: "End the open draft, and send all its steps to the operator as one review. It waits a while for the " +
		"decision, runs the steps in order if they are approved, and returns how each went.",
}, &mcp.Tool{
	Name: toolDiscardDraft, Annotations: dropsState, InputSchema: json.RawMessage(noSchema),
	Description: "Throw away the open draft. None of its steps has run, so nothing else changes.",
})

func ownToolList() []*mcp.Tool { return slices.Collect(maps.Values(ownTools)) }

func byName(tools ...*mcp.Tool) map[string]*mcp.Tool {
	named := map[string]*mcp.Tool{}
	for _, tool := range tools {
		named[tool.Name] = tool
	}
	return named
}
