package server

import (
	"fmt"
	"math"
	"runtime/debug"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// perform hands one request to the kernel.
func (c *connection) perform(r *protocol.Request) (reply *card.Reply, err error) {
	// As net/http would: one request's fault must not stop actions that are running.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	if r.NotAfter != nil && time.Now().UnixMilli() > *r.NotAfter {
		return nil, errTooLate
	}
	switch r.Type {
	case protocol.TypePing:
		return c.session.Ping()
	case protocol.TypeAsk:
		id := r.ID
		return c.session.Ask(c.life, kernel.Question{Text: r.Text, Cursor: r.Cursor, OnDelta: func(text string) {
			c.send(&protocol.Delta{Type: protocol.TypeDelta, ID: id, Text: text})
		}})
	case protocol.TypeInvoke:
		return c.session.Invoke(c.life, invocation(r))
	case protocol.TypeDecide:
		return c.session.Decide(c.life, kernel.Decision{Binding: r.Binding, Run: r.Run, Reason: r.Reason})
	case protocol.TypeDecline:
		return c.session.DeclineMany(c.life, r.Reviews, r.Reason)
	case protocol.TypeConsistency:
		return c.session.Consistency(r.Checkpoint)
	case protocol.TypeHealth:
		return c.session.Health(c.life)
	case protocol.TypeSession:
		return c.session.Describe()
	case protocol.TypeDevices:
		return c.session.Devices()
	case protocol.TypeRevoke:
		return c.session.Revoke(r.Name)
	case protocol.TypeHistory:
		return c.session.History(c.life, historyFilter(r), r.Cursor)
	case protocol.TypeUndo:
		return c.session.Undo(c.life, r.Action)
	case protocol.TypeOpenDraft:
		return c.session.OpenDraft(c.life, r.Objective)
	case protocol.TypeDraft:
		return c.session.DraftStatus(c.life)
	case protocol.TypeSubmitDraft:
		return c.session.SubmitDraft(c.life)
	case protocol.TypeDiscardDraft:
		return c.session.DiscardDraft(c.life)
	case protocol.TypeExecute:
		return c.session.Execute(c.life, r.Action)
	case protocol.TypeStatus:
		if r.Full {
			return c.session.Record(c.life, r.Action)
		}
		return c.session.Status(c.life, r.Action)
	case protocol.TypeCancel:
		return c.session.Cancel(c.life, r.Action)
	case protocol.TypeCatalog:
		return c.session.Catalog(c.life)
	case protocol.TypeInbox:
		return c.session.SearchInbox(c.life, kernel.InboxFilter{
			Search: r.Search, Requester: r.Requester, Capability: r.Capability, State: card.State(r.State), Group: r.Group, Brief: r.Brief,
		}, r.Cursor)
	case protocol.TypeTimeline:
		return c.session.Timeline(c.life, r.Cursor)
	}
	return nil, failure(kernel.CodeMalformed, "this connection has already said hello")
}

func invocation(r *protocol.Request) kernel.Invocation {
	i := kernel.Invocation{Capability: r.Capability, Params: r.Params, Objective: r.Objective, Key: r.Key}
	for _, step := range r.Steps {
		i.Steps = append(i.Steps, kernel.Step{Capability: step.Capability, Params: step.Params})
	}
	return i
}

func historyFilter(r *protocol.Request) card.HistoryFilter {
	filter := card.HistoryFilter{
		Text: r.Search, Target: r.Target, Capability: r.Capability, Requester: r.Requester, Decider: r.Decider,
		Outcome: r.Outcome, Since: r.From, Until: r.Until, Changes: r.Changes,
	}
	if r.Limit != nil {
		filter.Limit = int(min(*r.Limit, math.MaxInt32))
	}
	return filter
}
