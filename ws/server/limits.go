package server

import (
	"fmt"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/ws/protocol"
)

// The limits that docs/protocol.md states.
const (
	// MaxFrame has room for the largest parameters, even when much is escaped.
	MaxFrame = 2 * kernel.MaxParams
	// MaxHello bounds what is read before a client has signed in.
	MaxHello = 4 << 10
	// MaxInFlight and MaxBytesInFlight bound one connection's unanswered requests.
	MaxInFlight      = 64
	MaxBytesInFlight = 2 * MaxFrame
	// MaxLarge is how many large frames a token may have unanswered, over all its
	// connections. A further one is not read until its turn.
	MaxLarge = 4
	// DefaultMaxConnections bounds the signed-in connections, and MaxUnauthenticated
	// those that have yet to say hello.
	DefaultMaxConnections = 4096
	MaxUnauthenticated    = 1024

	helloWithin = 10 * time.Second
	// closeWithin is how long a dismissed connection has to take its last frames.
	closeWithin = 3 * time.Second
	// overtakeAfter is how long a request may keep those behind it from starting.
	overtakeAfter = 10 * time.Millisecond
)

var (
	errShutdown = failure(kernel.CodeShutdown, "the host is shutting down")
	errInternal = failure(kernel.CodeInternal, "the host failed to answer; its log has the cause")
	errNoHello  = failure(kernel.CodeUnauthorized, `the first frame must be {"type":"hello","token":…}`)
	// A hello that is late says nothing about its token, so the client may try again.
	errLateHello = failure(kernel.CodeSlow, "no hello came within %v", helloWithin)
	errCrowded   = failure(kernel.CodeOverLimit, "more than %d connections are waiting to sign in", MaxUnauthenticated)
	errTooLate   = failure(protocol.CodeTooLate, "the request arrived after its not_after time, so nothing was done")
	errInFlight  = failure(kernel.CodeOverLimit,
		"a connection may have %d requests, of %d MiB together, unanswered; wait for a reply", MaxInFlight, MaxBytesInFlight>>20)
)

func failure(code, format string, args ...any) *kernel.Error {
	return &kernel.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
