package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/wasm/card"
)

// richPrefix begins a result that the MCP adapter kept as the protocol's JSON.
const richPrefix = `{"content":[`

// status is the structured content of every answer that is not the tool's own.
type status struct {
	// Status is "pending" while the action is open, and then its last state.
	Status  string       `json:"status"`
	Action  string       `json:"action"`
	State   card.State   `json:"state"`
	Outcome card.Outcome `json:"outcome,omitempty"`
	Review  string       `json:"review,omitempty"`
	// Message repeats the text, since some clients show a model only one of the two.
	Message string `json:"message"`
}

func text(words string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: words}}}
}

func failure(words string) *mcp.CallToolResult {
	result := text(words)
	result.IsError = true
	return result
}

func replyText(reply *card.Reply) string {
	parts := []string{reply.Narration}
	for _, c := range reply.Cards {
		parts = append(parts, c.Head().Title+"\n"+c.Head().Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// result is what the agent is told.
func (e *endpoint) result(at standing) *mcp.CallToolResult {
	a := at.action
	if a == nil {
		return failure(replyText(at.reply))
	}
	var result *mcp.CallToolResult
	capability := e.catalog.Load().byName[a.Capability]
	toolFailed := a.Outcome == card.OutcomeError && capability.Adapter == "mcp" && a.Result != ""
	if a.State == card.Completed || toolFailed {
		result = toolResult(a, capability)
		result.IsError = toolFailed
	} else {
		told := status{Status: string(a.State), Action: a.ID, State: a.State, Outcome: a.Outcome, Review: a.Review, Message: explain(at, capability)}
		if a.State.Open() {
			told.Status = "pending"
		}
		result = text(told.Message)
		result.StructuredContent, result.IsError = told, at.ended() || at.hindered() || at.err != nil
	}
	result.Meta = mcp.Meta{"ancient/action": a.ID}
	return result
}

// toolResult gives an action's result as the tool gave it. A plan has no one
// capability, and gets its card, which has every step's report.
func toolResult(a *card.Action, capability card.Capability) *mcp.CallToolResult {
	// Only the MCP adapter writes this form. From any other it is a file's text.
	if capability.Adapter == "mcp" && strings.HasPrefix(a.Result, richPrefix) {
		if result := new(mcp.CallToolResult); json.Unmarshal([]byte(a.Result), result) == nil {
			return result
		}
	}
	if capability.Name != "" && len(a.Steps) == 1 && (a.Result != "" || capability.ReadOnly) {
		return text(a.Result)
	}
	return text(a.Text)
}

func explain(at standing, capability card.Capability) string {
	a := at.action
	next := fmt.Sprintf(`Call %s with {"action":%q} later, or repeat this call; either joins the same action.`, toolCheck, a.ID)
	if onlyReads(capability) {
		next = fmt.Sprintf(`Call %s with {"action":%q} later.`, toolCheck, a.ID)
	}
	switch {
	case at.err != nil:
		return fmt.Sprintf("The action %s is still open, but %v. %s", a.ID, at.err, next)
	case a.State == card.Declined && a.Outcome != card.OutcomeCancelled:
		return fmt.Sprintf("The operator declined %s. Do not try it another way.\n\n%s", a.ID, a.Text)
	case at.hindered():
		return replyText(at.reply)
	case at.ended():
		return a.Text
	case a.State == card.AwaitingLich:
		return fmt.Sprintf("Status: pending. The action %s waits for the operator's decision on %s. %s %s It then runs if it is approved.",
			a.ID, a.Review, cmp.Or(a.Detail, "Nothing has run."), next)
	}
	return fmt.Sprintf("Status: pending. The action %s is under way and has not finished. %s\n\n%s", a.ID, next, a.Text)
}
