package kernel

import (
	"context"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/wasm/card"
)

// Session is one token in one channel. It is safe for concurrent use, and must be closed.
type Session struct {
	k         *Kernel
	caller    access.Caller
	transport string
	since     time.Time

	ctx    context.Context
	cancel context.CancelCauseFunc
}

// Connect opens a session for a token. transport names the client in the reports.
func (k *Kernel) Connect(token, channel, transport string) (*Session, error) {
	holder := k.tokens.Authenticate(token)
	if holder == nil {
		return nil, errorf(CodeUnauthorized, "the token is not known, or has been revoked")
	}
	return k.connect(holder, channel, transport)
}

// ConnectAs opens a session for a principal whom the transport itself has
// identified, by a mapping that the operator wrote.
func (k *Kernel) ConnectAs(principal, channel, transport string) (*Session, error) {
	holder := k.tokens.Principal(principal)
	if holder == nil {
		return nil, errorf(CodeUnauthorized, "there is no principal %q: create one with `ancient token new`", principal)
	}
	return k.connect(holder, channel, transport)
}

func (k *Kernel) connect(token *access.Token, channel, transport string) (*Session, error) {
	channel, err := access.Channel(channel)
	if err != nil {
		return nil, errorf(CodeMalformed, "%v", err)
	}
	if !token.MayJoin(channel) {
		return nil, errorf(CodeForbidden, "this token is not good for the channel %q", channel)
	}
	if transport, err = access.Name(transport); err != nil {
		transport = "websocket"
	}
	s := &Session{k: k, caller: access.Caller{Token: token, Channel: channel}, transport: transport, since: time.Now()}
	s.ctx, s.cancel = context.WithCancelCause(k.ctx)
	k.roster.add(s)
	// Checked after joining the roster, so that a revocation cannot fall in between.
	if !k.tokens.Live(token.ID) {
		s.end(errRevoked)
	}
	if s.ctx.Err() != nil {
		defer s.Close()
		return nil, context.Cause(s.ctx)
	}
	return s, nil
}

// Viewer says who the session is.
func (s *Session) Viewer() card.Viewer { return s.caller.Viewer() }

// Context ends with the session. Its cause is an *Error.
func (s *Session) Context() context.Context { return s.ctx }

// Close ends the session and its feed.
func (s *Session) Close() { s.end(errClosed) }

func (s *Session) end(cause error) {
	s.cancel(cause)
	s.k.roster.remove(s)
	s.k.hub.unsubscribe(s)
}

// admit is the first step of every request.
func (s *Session) admit() error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if !s.k.tokens.Live(s.caller.ID) {
		return errRevoked
	}
	perSecond := s.k.tuning.Load().RequestsPerSecond
	if perSecond == 0 {
		return nil
	}
	if !s.k.roster.limiter(s.caller.ID, perSecond).Allow() {
		return errorf(CodeOverLimit, "this token may make %d requests a second ([limits] requests_per_second)", perSecond)
	}
	return nil
}
