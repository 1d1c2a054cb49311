package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// resultKept is how long the result of an ended action waits for a retry. The
// same call after that is taken for a new wish.
const resultKept = 24 * time.Hour

// standing is the latest reply about an action.
type standing struct {
	reply *card.Reply
	// action is nil if the request made none.
	action *card.Action
	// err is why the action could be followed no further.
	err error
}

func standingOf(reply *card.Reply) standing {
	return standing{reply: reply, action: card.Find[*card.Action](reply.Cards)}
}

func (s standing) hindered() bool {
	return card.Find[*card.Refusal](s.reply.Cards) != nil || card.Find[*card.Unavailable](s.reply.Cards) != nil
}

func (s standing) ended() bool { return s.action != nil && !s.action.State.Open() }

// delivered reports whether the caller is about to hear how the action ended.
func (s standing) delivered(ctx context.Context) bool { return s.ended() && ctx.Err() == nil }

// onlyReads reports whether a call is harmless to repeat, and troubles nobody.
func onlyReads(c card.Capability) bool { return c.ReadOnly && c.Mode == card.AutoExecute }

// read always makes a new action, since an earlier one's result may be out of date.
func (e *endpoint) read(ctx context.Context, in kernel.Invocation) (*mcp.CallToolResult, error) {
	reply, err := e.session.Invoke(ctx, in)
	if err != nil {
		return nil, err
	}
	return e.result(e.follow(ctx, reply)), nil
}

// request makes an action, or joins the one that an earlier try of the same call made.
func (e *endpoint) request(ctx context.Context, in kernel.Invocation, gated bool) (*mcp.CallToolResult, error) {
	digest, err := fingerprint(e.session.Viewer(), in)
	if err != nil {
		return nil, err
	}
	c, retry, err := e.calls.claim(digest, gated)
	if err != nil {
		return nil, err
	}
	in.Key = c.key
	reply, err := e.session.Invoke(ctx, in)
	if err != nil {
		e.calls.leave(c, !retry && refusedOutright(err) || hasCode(err, kernel.CodeConflict))
		return nil, err
	}
	at := standingOf(reply)
	if at.action == nil {
		// Without evidence there is no telling whether the key has an action.
		lacks := card.Find[*card.Unavailable](reply.Cards)
		e.calls.leave(c, lacks == nil || lacks.Requirement != card.NeedsEvidence)
		return e.result(at), nil
	}
	endedEarlier := retry && at.ended() && !reply.Executed
	if ended, err := time.Parse(time.RFC3339, at.action.UpdatedAt); endedEarlier && err == nil && time.Since(ended) > resultKept {
		e.calls.leave(c, true)
		return e.request(ctx, in, gated)
	}
	if !at.delivered(ctx) {
		e.calls.name(c, at.action.ID)
	}
	at = e.follow(ctx, reply)
	e.calls.leave(c, at.delivered(ctx))
	result := e.result(at)
	if endedEarlier {
		result.Content = append(result.Content, &mcp.TextContent{Text: fmt.Sprintf(
			"[Ancient: this is how your earlier, identical call (%s) ended at %s. Nothing ran now. The next such call is a new request.]",
			at.action.ID, at.action.UpdatedAt)})
	}
	return result, nil
}

func hasCode(err error, code string) bool {
	refusal, ok := errors.AsType[*kernel.Error](err)
	return ok && refusal.Code == code
}

func refusedOutright(err error) bool {
	return hasCode(err, kernel.CodeMalformed) || hasCode(err, kernel.CodeForbidden) || hasCode(err, kernel.CodeOverLimit)
}

// follow waits for the decision, runs what is approved and waits for its end,
// all within the endpoint's wait. For a caller that has gone it starts nothing.
func (e *endpoint) follow(ctx context.Context, reply *card.Reply) standing {
	at := standingOf(reply)
	if at.action == nil || at.ended() {
		return at
	}
	waiting, cancel := context.WithTimeout(ctx, e.options.Wait)
	defer cancel()
	for !at.ended() && ctx.Err() == nil {
		was := at.action
		var err error
		switch {
		case was.State == card.Approved:
			reply, err = e.session.Execute(ctx, was.ID)
		case waiting.Err() != nil:
			return at
		default:
			reply, err = e.session.Await(waiting, was.ID, func(now *card.Action) bool { return now.State != was.State })
		}
		if hasCode(err, kernel.CodeOverLimit) && pause(waiting, 100*time.Millisecond) {
			continue
		}
		if err != nil {
			at.err = err
			return at
		}
		if at = standingOf(reply); at.action == nil {
			at.action = was
			return at
		}
		if was.State == card.Approved && at.action.State == card.Approved && (at.hindered() || waiting.Err() != nil) {
			return at
		}
	}
	return at
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
