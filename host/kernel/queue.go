package kernel

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// A page holds this many actions, or fewer if their plans pass this many bytes.
const (
	pageSize  = 50
	pageBytes = 4 << 20
)

// page is a part of the queue.
type page struct {
	actions []*action.Action
	total   int
	cursor  string
}

func (s *Session) page(cursor string, match func(card.State) bool) (p page, err error) {
	after, err := s.pageStart(cursor)
	if err != nil {
		return p, err
	}
	rows, total, more := s.k.ledger.Page(func(lane ledger.Lane) bool {
		return match(lane.State) && s.caller.Sees(lane.Owner, lane.Requester, lane.Channel)
	}, s.k.ledger.Now(), after, pageSize)
	return s.loadPage(rows, total, more, match)
}

// pageStart reads a cursor, and checks that the queue can be read.
func (s *Session) pageStart(cursor string) (after ledger.Position, err error) {
	if cursor != "" {
		opened, id, _ := strings.Cut(cursor, ".")
		micros, err := strconv.ParseInt(opened, 36, 64)
		if err != nil || id == "" {
			return after, errorf(CodeMalformed, "the cursor is not one from a queue card")
		}
		after = ledger.Position{Opened: action.Time(micros), ID: id}
	}
	return after, s.k.ledger.Check()
}

func (s *Session) loadPage(rows []*ledger.Row, total int, more bool, match func(card.State) bool) (page, error) {
	var after ledger.Position
	p, size := page{total: total}, 0
	for i, row := range rows {
		a, err := s.k.ledger.Get(row.ID)
		if err != nil {
			return page{}, err
		}
		if size += a.Size; size > pageBytes && i > 0 {
			more = true
			break
		}
		if after = row.Position(); match(a.State) { // it may have moved on meanwhile
			p.actions = append(p.actions, a)
		}
	}
	if more {
		p.cursor = strconv.FormatInt(int64(after.Opened), 36) + "." + after.ID
	}
	return p, nil
}

// queueReply begins the reply for a page, or for the error in reading it.
func queueReply(r card.Route, title, thing string, p page, err error) (*card.Reply, error) {
	if lacks := lacking(err); lacks != nil {
		queue := view.UnreadableQueue(title)
		return &card.Reply{Route: r, Narration: queue.Text, Cards: []card.Card{queue, lacks.Card()}}, nil
	} else if err != nil {
		return nil, err
	}
	queue, narration := view.Queue(title, thing, p.total, p.cursor)
	return &card.Reply{Route: r, Narration: narration, Cards: []card.Card{queue}}, nil
}

// pendingApprovals is the authoritative Lich queue, with whatever else the question asked.
func (s *Session) pendingApprovals(ctx context.Context, r card.Route, cursor string) (*card.Reply, error) {
	p, err := s.page(cursor, func(state card.State) bool { return state == card.AwaitingLich })
	if s.caller.Role == card.Observer {
		p.actions, p.cursor = nil, ""
	}
	reply, err := queueReply(r, "Pending approvals", "pending review", p, err)
	if err != nil {
		return nil, err
	}
	for _, a := range p.actions {
		reply.Cards = append(reply.Cards, s.reviewCard(a))
	}
	if cursor != "" {
		return reply, nil
	}
	if len(r.Also)+len(r.Observations) > 0 {
		rest, err := s.inquire(ctx, inquiry.Question{Route: r})
		if err != nil {
			return nil, err
		}
		reply.Narration, reply.Cards = rest.Narration, slices.Concat(reply.Cards, rest.Cards)
		return reply, nil
	}
	// Approved work that nobody has run is not in the queue, and waits all the same.
	waiting, err := s.k.desk.Waiting(s.asker(), &r)
	if err == nil && waiting != "" {
		reply.Narration += " " + waiting
	}
	return reply, err
}
