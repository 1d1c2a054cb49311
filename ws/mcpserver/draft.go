package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const howToEndDraft = "When the job is complete, call " + toolSubmitDraft + "; until then nothing runs."

// drafted reports whether a call joined the token's draft.
func (s standing) drafted() bool {
	return s.action == nil && !s.refused() && slices.ContainsFunc(s.reply.Cards, func(c card.Card) bool { return c.Head().Kind == card.KindDraft })
}

// draftedResult leaves out the draft's card, which would repeat the earlier steps at every call.
func draftedResult(reply *card.Reply) *result {
	told := status{Status: "drafted", Message: "Status: drafted. " + reply.Narration + " " + howToEndDraft}
	result := text(told.Message)
	result.Structured = told
	return result
}

func draftResult(reply *card.Reply, err error) (*result, error) {
	if err != nil {
		return nil, err
	}
	if standingOf(reply).refused() {
		return failure(replyText(reply)), nil
	}
	return text(reply.Narration), nil
}

func (x *exchange) openDraft(ctx context.Context, arguments json.RawMessage) (*result, error) {
	in, err := decode[struct{ Objective string }](arguments)
	if err != nil {
		return nil, err
	}
	reply, err := x.session.OpenDraft(ctx, in.Objective)
	if hasCode(err, kernel.CodeConflict) { // an earlier run of the agent may have left it
		if open, statusErr := x.session.DraftStatus(ctx); statusErr == nil {
			return nil, fmt.Errorf("%w. Go on with it and call %s, or call %s and open another.\n\n%s",
				err, toolSubmitDraft, toolDiscardDraft, replyText(open))
		}
	}
	if err == nil && !standingOf(reply).refused() {
		return text(reply.Narration + " " + howToEndDraft), nil
	}
	return draftResult(reply, err)
}

// submitDraft answers as a gated call does. Repeated, it joins the action that the draft became.
func (x *exchange) submitDraft(ctx context.Context) (*result, error) {
	digest, err := fingerprint(x.session.Viewer(), kernel.Invocation{Capability: toolSubmitDraft + " " + x.session.TokenID()})
	if err != nil {
		return nil, err
	}
	reply, err := x.session.SubmitDraft(ctx)
	earlier := x.calls.actionOf(digest)
	if hasCode(err, kernel.CodeConflict) && earlier != "" {
		return x.checkAction(ctx, earlier)
	} else if err != nil {
		return nil, err
	}
	at := standingOf(reply)
	if at.action == nil {
		return failure(replyText(reply)), nil
	}
	x.calls.forget(earlier)
	if c, _, err := x.calls.claim(digest, x.connection, true); err == nil { // otherwise the action's id still works
		x.calls.setAction(c, at.action.ID)
		defer func() { x.calls.release(c, at.delivered(ctx)) }()
	}
	at = x.follow(ctx, reply)
	return x.result(at), nil
}
