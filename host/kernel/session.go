package kernel

import (
	"context"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/presence"
	"github.com/ancientos/ancient/wasm/card"
)

// Session is one token in one channel. It is safe for concurrent use, and must be closed.
type Session struct {
	k      *Kernel
	caller access.Caller
	visit  presence.Visit
	// zone is the time zone of days and times in questions and answers.
	zone *time.Location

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
	s := &Session{k: k, caller: access.Caller{Token: token, Channel: channel}, zone: time.Local}
	s.visit = presence.Visit{Caller: s.caller, Transport: transport, End: s.end}
	s.ctx, s.cancel = context.WithCancelCause(k.ctx)
	k.roster.Add(&s.visit)
	k.tokens.Touch(token.ID)
	// Checked after joining the roster, so that a revocation cannot fall in between.
	if !k.tokens.Live(token.ID) {
		s.end(ErrRevoked)
	}
	if s.ctx.Err() != nil {
		defer s.Close()
		return nil, context.Cause(s.ctx)
	}
	return s, nil
}

// Viewer says who the session is.
func (s *Session) Viewer() card.Viewer { return s.caller.Viewer() }

// TokenID identifies the session's token, however it was typed.
func (s *Session) TokenID() string { return s.caller.ID }

// SetTimeZone takes an IANA name. It must be called before the first request.
func (s *Session) SetTimeZone(name string) error {
	zone, err := time.LoadLocation(strings.TrimSpace(name))
	if err != nil {
		return errorf(CodeMalformed, "%q is not an IANA time zone, such as Europe/Berlin", card.Clip(name, 80))
	}
	s.zone = zone
	return nil
}

// Context ends with the session. Its cause is an *Error.
func (s *Session) Context() context.Context { return s.ctx }

// Close ends the session and its feed.
func (s *Session) Close() { s.end(errClosed) }

func (s *Session) end(cause error) {
	s.cancel(cause)
	s.k.roster.Remove(&s.visit)
}

// admit is the first step of every request.
func (s *Session) admit() error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	if !s.k.tokens.Live(s.caller.ID) {
		return ErrRevoked
	}
	s.k.tokens.Touch(s.caller.ID)
	if perSecond := s.k.tuning.Load().RequestsPerSecond; !s.k.rates.Allow(s.caller.ID, perSecond) {
		return errorf(CodeOverLimit, "this token may make %d requests a second ([limits] requests_per_second)", perSecond)
	}
	return nil
}

// Ping shows that the host answers and the session is live.
func (s *Session) Ping() (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		return &card.Reply{Route: structured(card.OperationalAwareness, "ping")}, nil
	})
}

// withinBudget refuses an agent that has added too much to the store lately.
func (s *Session) withinBudget() error {
	if s.caller.Role != card.Agent {
		return nil
	}
	budget := s.k.tuning.Load().AgentBytesPerDay
	if wait := s.k.stored.Wait(s.caller.Principal, budget, time.UnixMicro(int64(s.k.ledger.Now()))); wait > 0 {
		return errorf(CodeOverLimit, "%s has used its budget of %d MiB of stored requests and results a day ([limits] agent_mib_per_day): try again in %v",
			s.caller.Principal, budget>>20, wait.Truncate(time.Second)+time.Second)
	}
	return nil
}
