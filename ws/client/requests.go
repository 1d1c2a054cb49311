package client

import (
	"context"
	"encoding/json"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// Question is one message, as a person would type it.
type Question struct {
	Text string
	// Cursor, from a queue card, asks for the next page.
	Cursor string
	// OnDelta gets a model's answer as it comes, on the caller's goroutine. It
	// must not make requests.
	OnDelta func(string)
}

// Step is one capability of a plan, with its parameters as a JSON object.
type Step = protocol.Step

// Invocation requests a capability, or else a plan of several steps.
type Invocation struct {
	Capability string
	Params     json.RawMessage
	Steps      []Step
	Objective  string
	// Key makes a retry safe: the same key returns the same action.
	Key string
}

// Ask sends a message. A refusal is a card of the reply, not an error.
func (c *Client) Ask(ctx context.Context, q Question) (*card.Reply, error) {
	request := protocol.Request{Type: protocol.TypeAsk, Text: q.Text, Cursor: q.Cursor}
	return c.current.Load().request(ctx, request, q.OnDelta)
}

// Invoke requests an action.
func (c *Client) Invoke(ctx context.Context, i Invocation) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{
		Type: protocol.TypeInvoke, Step: Step{Capability: i.Capability, Params: i.Params},
		Steps: i.Steps, Objective: i.Objective, Key: i.Key,
	})
}

// Decide approves or declines a review, by one of its two bindings.
func (c *Client) Decide(ctx context.Context, binding string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeDecide, Binding: binding})
}

// ApproveAndRun approves a review and starts its action, in one request. It returns as Execute does.
func (c *Client) ApproveAndRun(ctx context.Context, binding string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeDecide, Binding: binding, Run: true})
}

// Undo requests the inverse of an action. It returns as Invoke does.
func (c *Client) Undo(ctx context.Context, action string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeUndo, Action: action})
}

// Record is Status with the review of an action that has ended too.
func (c *Client) Record(ctx context.Context, action string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeStatus, Action: action, Full: true})
}

// History returns one card.HistoryPage.
func (c *Client) History(ctx context.Context, f card.HistoryFilter, cursor string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{
		Type: protocol.TypeHistory, Cursor: cursor, Search: f.Text, Target: f.Target, Step: Step{Capability: f.Capability},
		Requester: f.Requester, Decider: f.Decider, Outcome: f.Outcome, From: f.Since, Until: f.Until, Changes: f.Changes, Limit: new(int64(f.Limit)),
	})
}

// Send makes any request of the protocol, and sets its id.
func (c *Client) Send(ctx context.Context, request protocol.Request) (*card.Reply, error) {
	return c.current.Load().request(ctx, request, nil)
}

// Execute runs an approved action. It returns at its end, or after a second.
func (c *Client) Execute(ctx context.Context, action string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeExecute, Action: action})
}

// Status returns an action's card, and its review while that is open.
func (c *Client) Status(ctx context.Context, action string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeStatus, Action: action})
}

// Cancel withdraws or stops an action.
func (c *Client) Cancel(ctx context.Context, action string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeCancel, Action: action})
}

// Catalog returns one card.Catalog.
func (c *Client) Catalog(ctx context.Context) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeCatalog})
}

// Inbox returns a queue card, then a page of open actions with their reviews.
func (c *Client) Inbox(ctx context.Context, cursor string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeInbox, Cursor: cursor})
}

// Timeline returns one card.Timeline, to an operator.
func (c *Client) Timeline(ctx context.Context, cursor string) (*card.Reply, error) {
	return c.Send(ctx, protocol.Request{Type: protocol.TypeTimeline, Cursor: cursor})
}

// JSON returns a reply as its frame, in JSON.
func JSON(reply *card.Reply) []byte {
	return protocol.Append(nil, &protocol.Reply{Type: protocol.TypeReply, ID: "1", Reply: *reply}, false)
}
