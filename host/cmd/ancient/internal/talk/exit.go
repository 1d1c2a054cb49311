package talk

import (
	"context"
	"errors"
	"net/url"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// The exit statuses, which scripts rely on.
const (
	statusOK          = 0
	statusError       = 1
	statusRefused     = 2
	statusUnavailable = 3
	statusFailed      = 4
	statusDeclined    = 5
	statusUnreachable = 6
	statusInterrupted = 130
)

const statusHelp = `
Exit status:
  0    answered, review opened, decision recorded, or work completed
  1    bad arguments, or any other error
  2    refused: no authority for it, or the token is not accepted
  3    unavailable: something that it needs is missing
  4    the action failed, or its outcome is unknown
  5    the action was declined or cancelled, or expired
  6    the server cannot be reached
  130  interrupted; the action stays as it was`

// exit is an error with a status. It has no message when the cards have said why.
type exit struct {
	status  int
	message string
}

func (e *exit) Error() string { return card.Visible(e.message) }
func (e *exit) ExitCode() int { return e.status }

func exitWith(status int) error {
	if status == statusOK {
		return nil
	}
	return &exit{status: status}
}

func withStatus(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*exit](err); ok {
		return known
	}
	if errors.Is(err, context.Canceled) {
		return exitWith(statusInterrupted)
	}
	status := statusError
	if _, ok := errors.AsType[*url.Error](err); ok || isDisconnection(err) {
		status = statusUnreachable
	} else if frame, ok := errors.AsType[*client.Error](err); ok {
		switch frame.Code {
		case client.CodeUnauthorized, client.CodeForbidden, client.CodeRevoked:
			status = statusRefused
		}
	}
	return &exit{status, err.Error()}
}

// unreachable marks a failure to connect, unless the server itself answered.
func unreachable(err error) error {
	if _, answered := errors.AsType[*client.Error](err); err == nil || answered || errors.Is(err, context.Canceled) {
		return err
	}
	return &exit{statusUnreachable, err.Error()}
}

func isDisconnection(err error) bool {
	frame, ok := errors.AsType[*client.Error](err)
	return ok && (frame.Code == client.CodeDisconnected || frame.Code == "shutting_down" || frame.Code == "too_slow")
}

// answerStatus says whether the request itself was met.
func answerStatus(reply *card.Reply) int {
	queue := card.Find[*card.Queue](reply.Cards)
	switch {
	case card.Find[*card.Refusal](reply.Cards) != nil, reply.Route.Intent == card.LichSyntaxHelp:
		return statusRefused
	case card.Find[*card.Unavailable](reply.Cards) != nil, queue != nil && !queue.Available:
		return statusUnavailable
	case reply.Route.Intent.IsAction() && card.Find[*card.Action](reply.Cards) == nil: // a preview
		return statusUnavailable
	}
	return statusOK
}

// workStatus also says how the reply's action ended, if it has.
func workStatus(reply *card.Reply) int {
	action := card.Find[*card.Action](reply.Cards)
	if status := answerStatus(reply); status != statusOK || action == nil {
		return status
	}
	switch action.State {
	case card.StateUnavailable:
		return statusUnavailable
	case card.Declined, card.Expired:
		return statusDeclined
	case card.Failed:
		return statusFailed
	}
	return statusOK
}

// messageStatus is for a message, which may be a question, a request or a decision.
func messageStatus(reply *card.Reply) int {
	switch status := workStatus(reply); {
	case reply.Route.Intent.IsAction():
		return status
	case reply.Route.Intent == card.LichDecision && status != statusDeclined: // approval may start the work
		return status
	}
	return answerStatus(reply)
}
