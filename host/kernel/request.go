package kernel

import (
	"context"
	"encoding/json"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/meepo"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

const (
	// MaxParams bounds the JSON of a request's parameters, over all its steps.
	MaxParams = 4 << 20
	maxKey    = 256
	// replyWithin is how long a reply waits for the action to end.
	replyWithin = time.Second
)

// Step is one call of a multi-step plan.
type Step = rubick.Call

// Invocation is a structured request for an action.
type Invocation struct {
	Capability string
	Params     json.RawMessage
	// Steps make a plan of several capabilities, in place of Capability.
	Steps     []Step
	Objective string
	// Key makes the request safe to repeat: the same principal's same key
	// returns the same action.
	Key string
	// Named, if set, is told a new action's id before anything runs.
	Named func(action string)
}

// Invoke requests an action. A gated one waits for its review; any other runs.
func (s *Session) Invoke(ctx context.Context, in Invocation) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		calls, err := in.calls()
		if err != nil {
			return nil, err
		}
		r := structured(card.ExecutionRequest, "invoke")
		for _, call := range calls {
			if entry, err := s.k.registry.Snapshot().Lookup(call.Capability); err != nil || !entry.ReadOnly {
				r = structured(card.MutationRequest, "invoke")
			}
		}
		request := request{Request: meepo.Request{Calls: calls, Objective: in.Objective}, route: r, named: in.Named}
		if in.Key != "" {
			return s.invokeOnce(ctx, request, in.Key)
		}
		return s.invoke(ctx, request)
	})
}

func (in Invocation) calls() ([]rubick.Call, error) {
	calls := in.Steps
	switch {
	case len(calls) > 0 && (in.Capability != "" || len(in.Params) > 0):
		return nil, errorf(CodeMalformed, "give either a capability with its params, or steps")
	case len(calls) > meepo.MaxSteps:
		return nil, errorf(CodeOverLimit, "a plan has at most %d steps", meepo.MaxSteps)
	case len(in.Key) > maxKey || len(in.Objective) > route.MaxText:
		return nil, errorf(CodeOverLimit, "a key has at most %d bytes, and an objective %d", maxKey, route.MaxText)
	case len(calls) == 0:
		calls = []rubick.Call{{Capability: in.Capability, Params: in.Params}}
	}
	size := 0
	for _, call := range calls {
		if call.Capability == "" {
			return nil, errorf(CodeMalformed, "the capability is missing")
		}
		if size += len(call.Params); size > MaxParams {
			return nil, errorf(CodeOverLimit, "the parameters are larger than the limit of %d MiB", MaxParams>>20)
		}
		if !utf8.Valid(call.Params) || !utf8.ValidString(in.Key) {
			return nil, errorf(CodeMalformed, "the parameters or the key are not valid UTF-8")
		}
	}
	return calls, nil
}

// request is one action on its way to being stored.
type request struct {
	meepo.Request
	route       card.Route
	routing     *ledger.Routing
	key, digest string
	named       func(action string)
}

// invokeOnce stores only the digest of a key, which may be a secret.
func (s *Session) invokeOnce(ctx context.Context, r request, key string) (*card.Reply, error) {
	canonical, err := rubick.Canonical(r.Calls)
	if err != nil {
		return nil, errorf(CodeMalformed, "the parameters are not JSON: %v", err)
	}
	r.key, r.digest = "sha256:"+action.Hash([]byte(key)), action.Hash(canonical)
	defer s.k.requesting.Lock(s.caller.Principal + "\n" + key)()
	if err := s.k.ledger.Check(); err != nil {
		return s.outcome(r.route, nil, err)
	}
	a, err := s.k.ledger.ByKey(s.caller.Principal, r.key)
	if errors.Is(err, ledger.ErrNotFound) { // format 1 holds keys as they were given
		a, err = s.k.ledger.ByKey(s.caller.Principal, key)
	}
	if errors.Is(err, ledger.ErrNotFound) {
		return s.invoke(ctx, r)
	}
	if err == nil && a.Pruned {
		return nil, errorf(CodeConflict, "this key was used for %s, which has ended and is too old to compare with this request", a.ID)
	}
	if err == nil && (a.Request != r.digest || !s.sees(a)) {
		return nil, errorf(CodeConflict, "this key was used for a different request, %s", a.ID)
	}
	return s.outcome(r.route, s.k.expireIfDue(a), err)
}

func (s *Session) request(ctx context.Context, r request) (*card.Reply, error) {
	if err := s.mayRequest(r.Calls); err != nil {
		return nil, err
	}
	r.Caller = s.caller
	return s.submit(ctx, r, action.NewID(action.Prefix), func() (*action.Plan, error) { return s.k.meepo.Plan(ctx, r.Request) })
}

// submit plans a new action with this id, and starts it or opens its review.
func (s *Session) submit(ctx context.Context, r request, id string, plan func() (*action.Plan, error)) (*card.Reply, error) {
	k := s.k
	if err := s.reserve(id); err != nil {
		return nil, err
	}
	defer k.ledger.Release(s.caller.Principal, id)
	if err := k.ledger.Check(); err != nil {
		return s.outcome(r.route, nil, err)
	}
	k.requests.Add(1)
	planned, err := plan()
	if err == nil && r.routing != nil {
		err = k.recordPolicy(r.routing)
	}
	if err != nil {
		return s.outcome(r.route, nil, err)
	}
	a, err := action.New(id, planned, s.caller.ID, k.ledger.Now())
	if err != nil {
		return nil, err
	}
	a.Key, a.Request = r.key, r.digest
	if r.named != nil {
		r.named(id)
	}
	if planned.Mode == card.AutoExecute {
		return s.run(ctx, r.route, a, meepo.Origin{By: s.caller.ID, Routing: r.routing, Draft: r.Draft})
	}
	a, err = k.lich.Submit(a, r.routing)
	return s.outcome(r.route, k.expireIfDue(a), err) // the token may have been revoked meanwhile
}

func (s *Session) mayRequest(calls []rubick.Call) error {
	if s.caller.Role == card.Observer {
		return errorf(CodeForbidden, "an observer cannot request actions")
	}
	for _, call := range calls {
		if !s.caller.MayUse(call.Capability) {
			return errorf(CodeForbidden, "this token is not good for the capability %q", card.Clip(call.Capability, 200))
		}
	}
	return s.withinBudget()
}

// reserve holds a place among the principal's open actions while a request is
// planned, so that requests made side by side cannot pass the limit together.
func (s *Session) reserve(id string) error {
	tuning := s.k.tuning.Load()
	limit, setting := tuning.OpenActions, "open_actions"
	if s.caller.Role == card.Agent {
		limit, setting = tuning.AgentOpenActions, "agent_open_actions"
	}
	if !s.k.ledger.Reserve(s.caller.Principal, id, limit) {
		return errorf(CodeOverLimit, "%s has reached the limit of %d open actions ([limits] %s): decide, run or cancel some first",
			s.caller.Principal, limit, setting)
	}
	return nil
}

// run starts an action, or joins it if it is running, and waits a moment for its end.
func (s *Session) run(ctx context.Context, r card.Route, a *action.Action, origin meepo.Origin) (*card.Reply, error) {
	job, started, err := s.k.meepo.Start(a, origin)
	if err != nil {
		return s.outcome(r, a, err)
	}
	return s.jobReply(r, job.Wait(ctx, replyWithin), started)
}

// jobReply shows where a job stands. started is false if this request only joined it.
func (s *Session) jobReply(r card.Route, status meepo.Status, started bool) (*card.Reply, error) {
	reply, err := s.outcome(r, status.Action, status.Err)
	if err != nil {
		return nil, err
	}
	if status.Err == nil && status.Action.State == card.Approved {
		view.MarkRechecking(reply)
	}
	if started {
		reply.Executed, reply.Mutated = status.Executed, status.Mutated
		if status.Executed && status.Err != nil {
			reply.Narration = "A step was dispatched, but what followed could not be recorded."
		}
	}
	return reply, nil
}
