package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// resultKept is how long the result of an action that ran waits for a retry.
	// After that, the same call is a new request.
	resultKept = 24 * time.Hour
	// declineKept is how long a decline answers a retry from another connection.
	declineKept = 10 * time.Minute
)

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

// refused reports whether the request lacked authority or something else that it needs.
func (s standing) refused() bool {
	return card.Find[*card.Refusal](s.reply.Cards) != nil || card.Find[*card.Unavailable](s.reply.Cards) != nil
}

func (s standing) ended() bool { return s.action != nil && !s.action.State.Open() }

// delivered reports whether the caller is about to hear how the action ended.
func (s standing) delivered(ctx context.Context) bool { return s.ended() && ctx.Err() == nil }

// onlyReads reports whether a call is harmless to repeat, and needs no review.
func onlyReads(c card.Capability) bool { return c.ReadOnly && c.Mode == card.AutoExecute }

// read always makes a new action, since an earlier one's result may be out of date.
func (x *exchange) read(ctx context.Context, in kernel.Invocation) (*result, error) {
	in.Named = x.progress.watch
	reply, err := x.session.Invoke(ctx, in)
	if err != nil {
		return nil, err
	}
	return x.result(x.follow(ctx, reply)), nil
}

// request makes an action, or joins the one that an earlier try of the same call made.
func (x *exchange) request(ctx context.Context, in kernel.Invocation, gated bool) (*result, error) {
	digest, err := fingerprint(x.session.Viewer(), in)
	if err != nil {
		return nil, err
	}
	c, retry, err := x.calls.claim(digest, x.connection, gated)
	if err != nil {
		return nil, err
	}
	in.Key, in.Named = c.Key, x.progress.watch
	reply, err := x.session.Invoke(ctx, in)
	if err != nil {
		x.calls.release(c, !retry && refusedOutright(err) || hasCode(err, kernel.CodeConflict))
		return nil, err
	}
	at := standingOf(reply)
	if at.action == nil {
		// Without evidence there is no telling whether the key has an action.
		lacks := card.Find[*card.Unavailable](reply.Cards)
		x.calls.release(c, lacks == nil || lacks.Requirement != card.NeedsEvidence)
		return x.result(at), nil
	}
	endedEarlier := retry && at.ended() && !reply.Executed
	if endedEarlier && !x.answersRetry(c, at.action) {
		x.calls.release(c, true)
		return x.request(ctx, in, gated)
	}
	if !at.delivered(ctx) {
		x.calls.setAction(c, at.action.ID)
	}
	at = x.follow(ctx, reply)
	x.calls.release(c, at.delivered(ctx))
	result := x.result(at)
	if endedEarlier {
		result.Content = append(result.Content, textContent{"text", fmt.Sprintf(
			"[Ancient: this is how your earlier, identical call (%s) ended at %s. Nothing ran now. The next such call is a new request.]",
			at.action.ID, at.action.UpdatedAt)})
	}
	return result, nil
}

// answersRetry reports whether an action that has ended is the answer to the same
// call now. One that may have had an effect is, so that the effect is not repeated.
// One that never ran is news only to the connection that asked for it.
func (x *exchange) answersRetry(c *call, a *card.Action) bool {
	ended, _ := time.Parse(time.RFC3339, a.UpdatedAt) // the host wrote it
	neverRan := a.StepsDone == 0 && !slices.ContainsFunc(a.Steps, func(step card.StepStatus) bool {
		return step.State != card.StepPending && step.State != card.StepSkipped
	})
	if !neverRan || x.connection != "" && x.connection == c.connection {
		return time.Since(ended) < resultKept
	}
	return declined(a) && time.Since(ended) < declineKept
}

func declined(a *card.Action) bool {
	return a.State == card.Declined && a.Outcome != card.OutcomeCancelled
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
func (x *exchange) follow(ctx context.Context, reply *card.Reply) standing {
	at := standingOf(reply)
	if at.action == nil || at.ended() {
		return at
	}
	waiting, cancel := context.WithTimeout(ctx, x.options.Wait)
	defer cancel()
	x.progress.watch(at.action.ID)
	for !at.ended() && ctx.Err() == nil {
		was := at.action
		var err error
		switch {
		case was.State == card.Approved:
			reply, err = x.session.Execute(ctx, was.ID)
		case waiting.Err() != nil:
			return at
		default:
			reply, err = x.session.Await(waiting, was.ID, func(now *card.Action) bool { return now.State != was.State })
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
		if was.State == card.Approved && at.action.State == card.Approved && (at.refused() || waiting.Err() != nil) {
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
