package talk

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/terminal"
)

// reconnectTimeout is how long the server may stay away while an action is followed.
const reconnectTimeout = 5 * time.Minute

// printOrFollow prints the first reply if that is all there is to do, and
// otherwise follows its action.
func (c *call) printOrFollow(ctx context.Context, first *card.Reply, mayRun bool) error {
	action := card.Find[*card.Action](first.Cards)
	if c.changed == nil || action == nil || !action.State.Open() || answerStatus(first) != statusOK {
		return c.finish(first, workStatus(first))
	}
	return c.follow(ctx, action.ID, first, mayRun)
}

// follower follows one action to its end. Only the last reply goes to standard
// output; reviews and progress go to standard error.
type follower struct {
	*call
	id     string
	mayRun bool
	// executed and mutated say what this command's own requests did.
	executed, mutated bool
	// latest is the action as last seen; review and progress, as last shown.
	latest           *card.Action
	review, progress string
}

func (c *call) follow(ctx context.Context, id string, first *card.Reply, mayRun bool) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	f := &follower{call: c, id: id, mayRun: mayRun}
	c.changed.setAction(id)
	if first != nil {
		f.note(first)
	}
	for {
		reply, done, err := f.advance(ctx)
		if done {
			reply.Executed, reply.Mutated = f.executed, f.mutated
			return c.finish(reply, workStatus(reply))
		}
		if err == nil || isDisconnection(err) {
			err = f.wait(ctx)
		}
		if ctx.Err() != nil {
			f.say("\nStopped waiting. The action stays as it is: " + c.program() + " status " + id)
		}
		if err != nil {
			return err
		}
	}
}

// advance asks where the action stands and runs it if it is approved. Sending
// execute again after a lost reply is safe: the server dispatches at most once.
func (f *follower) advance(ctx context.Context) (reply *card.Reply, done bool, err error) {
	if reply, err = f.host.Status(ctx, f.id); err != nil {
		return nil, false, err
	}
	action := f.note(reply)
	if action != nil && action.State == card.Approved && f.mayRun {
		if reply, err = f.host.Execute(ctx, f.id); err != nil {
			return nil, false, err
		}
		if action = f.note(reply); action != nil && action.State != card.Approved {
			// If someone else ran it first, the refusal says nothing of how it went.
			reply.Cards = slices.DeleteFunc(reply.Cards, func(c card.Card) bool { return c.Head().Kind == card.KindRefusal })
		} else if answerStatus(reply) != statusOK {
			return reply, true, nil
		}
	}
	return reply, action == nil || !action.State.Open(), nil
}

// wait shows progress until the action's state may have changed.
func (f *follower) wait(ctx context.Context) error {
	var giveUp <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-f.host.Done():
			return f.host.Err()
		case <-giveUp:
			return &exit{statusUnreachable, fmt.Sprintf("the server has been away for %v; later, try: %s status %s", reconnectTimeout, f.program(), f.id)}
		case <-f.changed.wake:
		}
		switch news := f.changed.take(); {
		case news.offline:
			if giveUp == nil && f.host.Err() == nil {
				f.say("The connection was lost. Reconnecting…")
				giveUp = time.After(reconnectTimeout)
			}
		case news.reconnected || f.latest == nil:
			return nil
		case news.action == nil || news.action.Revision < f.latest.Revision:
		case news.action.State != f.latest.State || news.action.Review != f.latest.Review:
			return nil
		default:
			f.showProgress(news.action)
		}
	}
}

// note shows what is new in a reply, and returns its action.
func (f *follower) note(reply *card.Reply) *card.Action {
	f.executed, f.mutated = f.executed || reply.Executed, f.mutated || reply.Mutated
	action := card.Find[*card.Action](reply.Cards)
	if action == nil {
		return nil
	}
	for _, c := range reply.Cards {
		if review, ok := c.(*card.Review); ok && review.State == card.ReviewPending && review.ID != f.review {
			f.review = review.ID
			f.say(f.style(f.cmd.ErrOrStderr()).Cards(review)...)
			f.say("", "Waiting: decide from another terminal or device. Ctrl+C leaves the review open.")
		}
	}
	f.showProgress(action)
	return action
}

func (f *follower) showProgress(action *card.Action) {
	f.latest = action
	line := f.progress
	switch {
	case action.State == card.Executing:
		line = "Running: " + terminal.Progress(action)
	case action.State == card.Approved && !f.mayRun:
		line = "Approved. Waiting for: " + f.program() + " run " + f.id
	}
	if line != f.progress {
		f.progress = line
		f.say(line)
	}
}

func (f *follower) say(lines ...string) {
	_ = writeLines(f.cmd.ErrOrStderr(), lines) // a closed stderr must not stop the action
}
