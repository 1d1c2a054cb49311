package kernel

import "fmt"

// The codes of an Error.
const (
	CodeMalformed    = "malformed"
	CodeUnauthorized = "unauthorized"
	CodeForbidden    = "forbidden"
	CodeOverLimit    = "over_limit"
	CodeConflict     = "conflict"
	CodeRevoked      = "revoked"
	CodeSlow         = "too_slow"
	CodeShutdown     = "shutting_down"
	CodeInternal     = "internal"
)

// Error rejects a request or ends a session. A refusal or a missing requirement
// is not an Error: it is a reply, with a card.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

func errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// The causes with which the host ends sessions.
var (
	ErrShutdown = errorf(CodeShutdown, "the host is shutting down")
	ErrRevoked  = errorf(CodeRevoked, "this token has been revoked")
)

var (
	errClosed = errorf(CodeShutdown, "the session is closed")
	errSlow   = errorf(CodeSlow, "events were not read in time: reconnect with since to catch up")
)
