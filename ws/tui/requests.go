package tui

import (
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

type (
	// caughtUp holds the present state of every action that is or was open.
	caughtUp struct {
		cards   []card.Card
		lost    []string
		problem string
	}
	// fetched holds the whole of cards that came as partial events.
	fetched []card.Card
	delta   struct {
		entry *entry
		text  string
	}
	answered struct {
		entry *entry
		reply *card.Reply
		err   error
	}
	// acted is the result of a control.
	acted struct {
		id    string
		cards []card.Card
		err   error
	}
)

// catchUp runs at each connection. Missed events are replayed too, but a
// restored host has none to replay, and no card may stay stuck in progress.
func (m *model) catchUp() tea.Cmd {
	unsure := map[string]bool{}
	for _, j := range m.work.open() {
		unsure[j.id] = true
	}
	return func() tea.Msg {
		var result caughtUp
		for cursor, more := "", true; more; more = cursor != "" {
			reply, err := m.host.Inbox(m.ctx, cursor)
			if err != nil {
				result.problem = err.Error()
				return result
			}
			queue := card.Find[*card.Queue](reply.Cards)
			if queue == nil || !queue.Available {
				result.problem = "the store is unavailable, which is not the same as an empty inbox"
				return result
			}
			result.cards, cursor = append(result.cards, reply.Cards...), queue.Cursor
		}
		for _, c := range result.cards {
			if action, ok := c.(*card.Action); ok {
				delete(unsure, action.ID)
			}
		}
		for id := range unsure {
			reply, err := m.host.Status(m.ctx, id)
			switch {
			case err != nil:
				result.problem = err.Error()
			case card.Find[*card.Action](reply.Cards) != nil:
				result.cards = append(result.cards, reply.Cards...)
			case card.Find[*card.Refusal](reply.Cards) != nil:
				result.lost = append(result.lost, id)
			}
		}
		return result
	}
}

func (m *model) ask(text string, into *entry) tea.Cmd {
	return func() tea.Msg {
		reply, err := m.host.Ask(m.ctx, client.Question{Text: text, OnDelta: func(text string) { m.send(delta{into, text}) }})
		return answered{into, reply, err}
	}
}

// fetchRest asks, once, for what events left out of the action on the screen.
func (m *model) fetchRest() tea.Cmd {
	d, j := &m.detail, m.work.jobs[m.detail.id]
	if j == nil || j.action == nil || !j.partial() || !m.online || d.fetched == j.action.Revision {
		return nil
	}
	d.fetched = j.action.Revision
	return func() tea.Msg {
		reply, err := m.host.Record(m.ctx, j.id)
		if err != nil {
			return acted{id: j.id, err: err}
		}
		return fetched(reply.Cards)
	}
}

// perform sends the request of a control that was confirmed.
func (m *model) perform(c control, id string, review *card.Review) tea.Cmd {
	return func() tea.Msg {
		var reply *card.Reply
		var err error
		switch c {
		case approve:
			reply, err = m.host.Decide(m.ctx, review.ApproveBinding)
		case approveAndRun:
			reply, err = m.host.ApproveAndRun(m.ctx, review.ApproveBinding)
		case undo:
			reply, err = m.host.Undo(m.ctx, id)
		case decline:
			reply, err = m.host.Decide(m.ctx, review.DeclineBinding)
		case run:
			reply, err = m.host.Execute(m.ctx, id)
		case cancel:
			reply, err = m.host.Cancel(m.ctx, id)
		}
		if err != nil {
			return acted{id: id, err: err}
		}
		return acted{id: id, cards: reply.Cards}
	}
}

// trouble describes a failed request.
func trouble(err error) string {
	if lost, ok := errors.AsType[*client.Error](err); ok && lost.Code == client.CodeDisconnected {
		return "The connection was lost before the answer came. The inbox will show whether it took effect."
	}
	return "Not accepted: " + err.Error()
}
