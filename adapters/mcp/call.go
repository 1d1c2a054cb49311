package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// handler calls one tool, in one version of its definition.
type handler struct {
	server *server
	// name is the tool's part of the capability's name.
	name string
	tool tool
}

func (h *handler) Ready() error {
	_, err := h.server.connection()
	return err
}

func (h *handler) Plan(ctx context.Context, request adapter.Request) ([]adapter.Step, error) {
	step, err := h.Recheck(ctx, adapter.Call{Request: request})
	return []adapter.Step{step}, err
}

// Recheck pins the files that the call may change, where it can tell which those are.
func (h *handler) Recheck(ctx context.Context, call adapter.Call) (adapter.Step, error) {
	s, policy := h.server, h.server.currentPolicy()
	step := adapter.Step{
		Summary: fmt.Sprintf("Call %s on the MCP server %s", h.tool.Name, s.name),
		// The call's own timeout comes first, and explains itself.
		Deadline: 2*s.timeout() + 2*listTimeout,
		Unpinned: !h.isIn(policy.ReadOnly),
	}
	touches, err := s.settings.touches(h.tool.Name, call.Params)
	switch err = cmp.Or(h.Ready(), err); {
	case err != nil || policy.Files == nil || len(touches) == 0:
	case step.Unpinned && !h.tool.claimsReadOnly():
		err = policy.Files.Pin(ctx, call, &step, touches)
	default: // a read is not pinned: that of a growing log would drift at every try
		err = policy.Files.CheckReach(touches)
	}
	return step, err
}

func (h *handler) isIn(tools []string) bool { return slices.Contains(tools, strings.ToLower(h.name)) }

func (h *handler) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	s, policy := h.server, h.server.currentPolicy()
	l, err := s.connection()
	if err == nil && !h.isIn(policy.Automatic) {
		// A review can wait for a day, and not every server announces changes.
		l, err = s.confirm(ctx)
	}
	if err != nil {
		return adapter.Result{}, err
	}
	if s.listed().byName[h.name].pin != h.tool.pin {
		return adapter.Result{}, adapter.ErrDrift
	}
	if policy.Files == nil || call.Step.Data == nil {
		return h.send(ctx, l, call)
	}
	return policy.Files.Keep(ctx, call, func() (adapter.Result, error) { return h.send(ctx, l, call) })
}

func (h *handler) send(ctx context.Context, l *link, call adapter.Call) (adapter.Result, error) {
	s := h.server
	s.manager.recent.forget(call.Action) // what an earlier step of the plan left
	result, err := s.call(ctx, l, h.tool, call.Params, func(progress sdk.ProgressNotificationParams) { s.report(call, progress) })
	if err != nil {
		return adapter.Result{}, err
	}
	text, err := s.keep(call.Action, result)
	if result.IsError {
		err = s.toolError(result)
	}
	return adapter.Result{Text: text}, err
}

// report passes a tool's progress to the action's card and to the agent.
func (s *server) report(call adapter.Call, progress sdk.ProgressNotificationParams) {
	progress.Meta, progress.Message = nil, card.Clip(s.redact(progress.Message), 500)
	s.manager.recent.report(call.Action, progress)
	text, percent := fmt.Sprint(progress.Progress), 0
	if progress.Total > 0 {
		text, percent = fmt.Sprint(progress.Progress, " of ", progress.Total), int(100*progress.Progress/progress.Total)
	}
	if call.Progress != nil {
		call.Progress(cmp.Or(progress.Message, text), percent)
	}
}

func (s *server) toolError(result *result) error {
	return errors.New("the tool reported an error: " + card.Clip(s.redact(result.plainText()), 2000))
}

// call sends one tools/call, once.
func (s *server) call(ctx context.Context, l *link, t tool, arguments json.RawMessage, progress func(sdk.ProgressNotificationParams)) (*result, error) {
	if err := ctx.Err(); err != nil {
		return nil, s.unavailable(err)
	}
	if !l.calls.TryRLock() {
		return nil, s.unavailable(errors.New("it is stopping"))
	}
	defer l.calls.RUnlock()
	ctx, cancel := context.WithTimeout(ctx, s.timeout())
	defer cancel()
	defer context.AfterFunc(s.manager.ctx, cancel)()
	// A server that has stopped reading would block the write past any deadline.
	returned := make(chan struct{})
	defer close(returned)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-returned:
		case <-time.After(5 * time.Second):
			l.drop(errors.New("it stopped reading requests"))
		}
	})()

	ctx, posts := countPosts(ctx)
	var result *result
	answer, err := l.callTool(ctx, t, arguments, progress)
	if err == nil {
		result, err = decodeResult(answer)
	}
	switch {
	case err == nil && result.Type == "input_required":
		return nil, errors.New("the tool asked for further input, which an approved call cannot give")
	case err == nil:
		return result, nil
	case l.process == nil && posts.Load() == 0:
		l.drop(err)
		return nil, s.unavailable(err)
	case refused(err):
		return nil, errors.New("the server answered with an error: " + s.explain(err))
	}
	l.markStale()
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it did not answer in time ([mcp.%s] timeout is %s)", s.name, s.timeout())
	}
	return nil, fmt.Errorf("%w: the call was sent to the MCP server %q, but %s", adapter.ErrUnknown, s.name, s.explain(err))
}

// refused reports whether the error is the server's own answer. The SDKs, in a
// proxy or here, word a lost connection or a timeout as a JSON-RPC error too.
func refused(err error) bool {
	const connectionClosed, timedOut, clientClosing, serverClosing, rejectedByTransport = -32000, -32001, -32003, -32004, -32005
	answer, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && !slices.Contains([]int64{connectionClosed, timedOut, clientClosing, serverClosing, rejectedByTransport}, answer.Code)
}
