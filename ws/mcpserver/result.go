package mcpserver

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/wasm/card"
)

// How the MCP adapter begins a result that is not plain text.
const (
	// richPrefix begins one that it kept as the protocol's JSON.
	richPrefix = `{"content":[`
	// partialPrefix begins what it kept of one that is too large for an action.
	partialPrefix = "[The result has "
)

// result is the answer to a call of a tool.
type result struct {
	Meta struct {
		Action string `json:"ancient/action,omitzero"`
	} `json:"_meta,omitzero"`
	// Content holds textContent, and a server's own parts as jsontext.Value.
	Content    []any  `json:"content"`
	Structured any    `json:"structuredContent,omitzero"`
	IsError    bool   `json:"isError,omitzero"`
	Type       string `json:"resultType,omitzero"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (r *result) forSDK() (*mcp.CallToolResult, error) {
	encoded, err := json.Marshal(r, lenient)
	if err != nil {
		return nil, err
	}
	converted := new(mcp.CallToolResult)
	return converted, stdjson.Unmarshal(encoded, converted)
}

// status is the structured content of every answer that is not the tool's own.
type status struct {
	// Status is "drafted", "pending" while the action is open, or its last state.
	Status  string       `json:"status"`
	Action  string       `json:"action,omitempty"`
	State   card.State   `json:"state,omitempty"`
	Outcome card.Outcome `json:"outcome,omitempty"`
	Review  string       `json:"review,omitempty"`
	// Reason is the operator's, for a decline.
	Reason string `json:"reason,omitempty"`
	// Message repeats the text, since some clients show a model only one of the two.
	Message string `json:"message"`
}

func text(words string) *result { return &result{Content: []any{textContent{"text", words}}} }

func failure(words string) *result {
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
func (x *exchange) result(at standing) *result {
	a := at.action
	if at.drafted() {
		return draftedResult(at.reply)
	} else if a == nil {
		return failure(replyText(at.reply))
	}
	var result *result
	capability := x.catalog.Load().byName[a.Capability]
	toolFailed := a.Outcome == card.OutcomeError && capability.Adapter == "mcp" && a.Result != ""
	if a.State == card.Completed || toolFailed {
		result = x.toolResult(a, capability)
		result.IsError = result.IsError || toolFailed
	} else {
		told := status{string(a.State), a.ID, a.State, a.Outcome, a.Review, a.Reason, explain(at, capability)}
		if a.State.Open() {
			told.Status = "pending"
		}
		result = text(told.Message)
		result.Structured, result.IsError = told, at.ended() || at.refused() || at.err != nil
	}
	result.Meta.Action = a.ID
	return result
}

// toolResult gives an action's result as the tool gave it. A plan has no one
// capability, and gets its card, which has every step's report.
func (x *exchange) toolResult(a *card.Action, capability card.Capability) *result {
	// Only the MCP adapter writes these forms. From any other they are a file's text.
	if capability.Adapter == "mcp" && (strings.HasPrefix(a.Result, richPrefix) || strings.HasPrefix(a.Result, partialPrefix)) {
		if result := decodeRich(cmp.Or(x.upstream.WholeResult(a.ID), a.Result)); result != nil {
			return result
		}
		return failure("The call ran, but Ancient no longer holds its whole result. This is what it kept:\n" + a.Result)
	}
	switch {
	case capability.Name == "" || a.StepCount != 1:
		return text(a.Text)
	case a.Result == "" && capability.ReadOnly && a.Detail != "": // the result has lapsed
		return failure(a.Detail)
	case a.Result != "" || capability.ReadOnly || capability.Adapter == "mcp":
		return text(a.Result)
	}
	return text(a.Text)
}

// decodeRich returns nil for what is not a result in the protocol's JSON.
func decodeRich(encoded string) *result {
	var parts struct {
		Content    []jsontext.Value `json:"content"`
		Structured jsontext.Value   `json:"structuredContent"`
	}
	if json.UnmarshalRead(strings.NewReader(encoded), &parts, lenient) != nil {
		return nil
	}
	result := new(result)
	for _, part := range parts.Content {
		result.Content = append(result.Content, part)
	}
	if parts.Structured != nil {
		result.Structured = parts.Structured
	}
	return result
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
	case declined(a) && a.Reason != "":
		return fmt.Sprintf("The operator declined %s, and said: %s\nFollow that, and do not try the same thing another way.", a.ID, a.Reason)
	case declined(a):
		return fmt.Sprintf("The operator declined %s. Do not try it another way.\n\n%s", a.ID, a.Text)
	case at.refused():
		return replyText(at.reply)
	case at.ended():
		return a.Text
	case a.State == card.AwaitingLich:
		return fmt.Sprintf("Status: pending. The action %s waits for the operator's decision on %s. %s %s It then runs if it is approved.",
			a.ID, a.Review, cmp.Or(a.Detail, "Nothing has run."), next)
	}
	return fmt.Sprintf("Status: pending. The action %s is under way and has not finished. %s\n\n%s", a.ID, next, a.Text)
}
