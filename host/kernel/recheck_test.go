package kernel_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
)

// slowRecheck plans at once the first time, and after that only when proceed is closed.
type slowRecheck struct {
	planned atomic.Bool
	proceed chan struct{}
}

func (h *slowRecheck) Plan(ctx context.Context, _ adapter.Request) ([]adapter.Step, error) {
	if h.planned.Swap(true) {
		select {
		case <-h.proceed:
		case <-ctx.Done():
		}
	}
	return []adapter.Step{{Summary: "Sort the shelf"}}, ctx.Err()
}

func (*slowRecheck) Run(context.Context, adapter.Call) (adapter.Result, error) {
	return adapter.Result{}, nil
}

func TestAReplyDuringALongRecheckAsksForNoSecondRun(t *testing.T) {
	t.Parallel()
	handler := &slowRecheck{proceed: make(chan struct{})}
	user := stage.New(t, rubick.Config{Set: adapter.Set{Capabilities: []adapter.Capability{
		{Name: "sort", Adapter: "test", Mode: card.RequireLich, Handler: handler},
	}}}).Operator()
	review := user.Invoke("sort", `{}`).Review
	decided, err := user.Session.Decide(t.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: true})
	must(t, err)
	for _, reply := range []apptest.Reply{apptest.Pick(decided), user.Execute(review.Action)} {
		wantState(t, reply, card.Approved)
		if wantText(t, reply, "being rechecked"); reply.Action.RunCommand != "" || strings.Contains(reply.Action.Text, "Run action") {
			t.Errorf("the reply asks for a Run:\n%s", reply.Text())
		}
	}
	close(handler.proceed)
	wantState(t, user.Settled(review.Action), card.Completed)
}
