package client

// Error is an error frame from the host, or a request that could not reach it.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Message }

// The host's codes that a client acts on. docs/protocol.md lists them all.
const (
	CodeMalformed    = "malformed"
	CodeUnauthorized = "unauthorized"
	CodeForbidden    = "forbidden"
	CodeRevoked      = "revoked"
)

// CodeDisconnected is the client's own. A request that fails with it may have
// been carried out: ask for its status, or repeat it with the same key.
const CodeDisconnected = "disconnected"

var (
	errLost   = &Error{CodeDisconnected, "the connection to the host was lost"}
	errClosed = &Error{CodeDisconnected, "the client is closed"}
)
