package kernel

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// MaxDeclined is how many reviews one request may decline.
const MaxDeclined = 1000

// InboxFilter selects open actions. Its fields combine, and an empty one selects all.
type InboxFilter struct {
	// Search is an id, or words that must all occur in the title, names or objective.
	Search, Requester, Capability string
	State                         card.State
	// Group asks for the totals by requester.
	Group bool
	// Brief leaves out the reviews, which can be large.
	Brief bool
}

// SearchInbox lists the open actions that match a filter, oldest first, each with its review.
func (s *Session) SearchInbox(_ context.Context, filter InboxFilter, cursor string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		if filter.State != "" && !filter.State.Open() {
			return nil, errorf(CodeMalformed, "the state of an open action is %s, %s or %s", card.AwaitingLich, card.Approved, card.Executing)
		}
		if len(filter.Search) > maxSearch {
			return nil, errorf(CodeOverLimit, "a search has at most %d bytes", maxSearch)
		}
		p, requesters, err := s.inboxPage(filter, cursor)
		reply, err := queueReply(structured(card.WorkflowStateAnalysis, "inbox"), "Open actions", "open action", p, err)
		if err != nil {
			return nil, err
		}
		card.Find[*card.Queue](reply.Cards).Requesters = requesters
		for _, a := range p.actions {
			if filter.Brief {
				reply.Cards = append(reply.Cards, s.k.cards.Action(a, s.k.ledger.Progress(a.ID), view.AudienceOf(s.caller, a)))
			} else {
				reply.Cards = append(reply.Cards, s.cards(a, true)...)
			}
		}
		return reply, nil
	})
}

const maxSearch = 1000

func (s *Session) inboxPage(filter InboxFilter, cursor string) (p page, requesters []card.Requester, err error) {
	if filter == (InboxFilter{Brief: filter.Brief}) {
		p, err = s.page(cursor, card.State.Open)
		return p, nil, err
	}
	after, err := s.pageStart(cursor)
	if err != nil {
		return p, nil, err
	}
	match, err := s.inboxMatch(filter)
	if err != nil {
		return p, nil, err
	}
	now := s.k.ledger.Now()
	if filter.Group && s.caller.Role != card.Observer {
		requesters = s.byRequester(s.k.ledger.Select(match, now, ledger.Position{}, math.MaxInt).Rows)
	}
	found := s.k.ledger.Select(match, now, after, pageSize)
	p, err = s.loadPage(found.Rows, found.Total, found.More, card.State.Open)
	return p, requesters, err
}

func (s *Session) inboxMatch(filter InboxFilter) (match func(*ledger.Row) bool, err error) {
	var found map[string]bool
	if words := history.Terms(filter.Search); len(words) > 0 {
		if s.caller.Role == card.Observer { // a search would reveal what their cards leave out
			return nil, errorf(CodeForbidden, "an observer cannot search")
		}
		if found, err = s.k.history.Open(history.Filter{Scope: history.Scope{Owner: s.caller.Owner}, Words: words}); err != nil {
			return nil, err
		}
	}
	passes := func(wanted, value string) bool {
		return wanted == "" || strings.EqualFold(strings.TrimSpace(wanted), value)
	}
	id := normalID(filter.Search)
	return func(row *ledger.Row) bool {
		return s.caller.Sees(row.Owner, row.Requester, row.Channel) && (found == nil || found[row.ID] || id == row.ID || id == row.Review()) &&
			passes(filter.Requester, row.Requester) && passes(filter.Capability, row.Capability) && passes(string(filter.State), string(row.State))
	}, nil
}

func (s *Session) byRequester(rows []*ledger.Row) (requesters []card.Requester) {
	index, listed := map[string]int{}, 0
	for _, row := range rows {
		if _, known := index[row.Requester]; !known {
			index[row.Requester], requesters = len(requesters), append(requesters, card.Requester{Name: row.Requester})
		}
		r := &requesters[index[row.Requester]]
		r.Count++
		if row.State == card.AwaitingLich && row.Channel == s.caller.Channel && s.caller.Role == card.Operator && listed < MaxDeclined {
			r.Reviews, listed = append(r.Reviews, row.Review()), listed+1
		}
	}
	return requesters
}

// DeclineMany declines reviews by their ids, with one reason. Each is a decision
// of its own. The reply has a refusal card for each that could not be declined.
func (s *Session) DeclineMany(_ context.Context, reviews []string, reason string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		if len(reviews) == 0 || len(reviews) > MaxDeclined {
			return nil, errorf(CodeMalformed, "give from 1 to %d reviews", MaxDeclined)
		}
		reviews, reason = slices.Compact(slices.Sorted(slices.Values(reviews))), s.reason(reason)
		r, failures := structured(card.LichDecision, "decline"), make([][]card.Card, len(reviews))
		var declining errgroup.Group // side by side, so that they share commits
		declining.SetLimit(64)
		for i, id := range reviews {
			declining.Go(func() error {
				a, err := s.k.lich.DeclineBecause(s.caller, normalID(card.Clip(id, 80)), reason)
				if err == nil {
					s.k.decisions.Add(1)
					return nil
				}
				failure, err := s.outcome(r, a, err)
				if err == nil {
					failures[i] = failure.Cards[:1]
				}
				return err
			})
		}
		if err := declining.Wait(); err != nil {
			return nil, err
		}
		cards := slices.Concat(failures...)
		narration := "Declined " + english.Plural(len(reviews)-len(cards), "request", "") + "."
		if len(cards) > 0 {
			narration += " " + english.Plural(len(cards), "other", "") + " could not be declined."
		}
		return &card.Reply{Route: r, Narration: narration, Cards: cards}, nil
	})
}

// Record is Status, and for an action that has ended adds what was reviewed and what has undone it.
func (s *Session) Record(_ context.Context, id string) (*card.Reply, error) {
	return s.serve(func() (*card.Reply, error) {
		reply, err := s.status(id)
		if err != nil || s.caller.Role == card.Observer {
			return reply, err
		}
		shown := card.Find[*card.Action](reply.Cards)
		if shown == nil || shown.State.Open() {
			return reply, nil
		}
		if page, err := s.k.history.Find(history.Filter{Scope: s.asker().Scope, ID: shown.ID}, "", 1); err == nil && len(page.Rows) > 0 {
			view.MarkUndone(shown, page.Rows[0].UndoneBy)
		}
		if a, err := s.find(id); err == nil && !a.Pruned && a.Review() != nil {
			reply.Cards = append(reply.Cards, s.reviewCard(a))
		}
		return reply, nil
	})
}
