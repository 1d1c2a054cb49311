package inquiry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// The size of a page of history, and the length of a filter's field.
const (
	defaultPage = 50
	largestPage = 200
	longestText = 1000
)

// ErrNames is the error for an observer who filters by a name.
var ErrNames = errors.New("an observer is told no names, and cannot search by one")

// BadFilter says what is wrong with a filter.
type BadFilter struct{ error }

var standings = []card.Standing{
	card.Succeeded, card.WentWrong, card.WasDeclined, card.WasApproved, card.WasExpired,
	card.Waiting, card.Running, card.Cancelled, card.Unasked, card.WasUndone,
}

// List returns a page of the history.
func (d *Desk) List(asker *Asker, typed card.HistoryFilter, cursor string) (*oracle.Answer, error) {
	if asker.Role == card.Observer && typed.Text+typed.Target+typed.Requester+typed.Decider != "" {
		return nil, ErrNames
	}
	s := d.newSearch(asker)
	filter, err := s.parseFilter(typed)
	if err != nil {
		return nil, BadFilter{err}
	}
	page, err := s.History.Find(filter, cursor, cmp.Or(typed.Limit, defaultPage))
	if errors.Is(err, history.ErrCursor) {
		return nil, BadFilter{err}
	} else if err != nil {
		return nil, err
	}
	f := oracle.Findings{Listing: true, Total: page.Total, Cursor: page.Cursor}
	for i := range page.Rows {
		e := s.event(&page.Rows[i], &filter)
		e.Steps = nil // a row shows its title
		f.Events = append(f.Events, e)
	}
	if len(filter.Names)+len(filter.Words) > 0 && page.PrunedUntil > filter.Since {
		f.PrunedUntil = s.local(page.PrunedUntil).Format(readableTime)
	}
	return s.Oracle(&oracle.Inquiry{Viewer: asker.Viewer, History: f})
}

func (s *search) parseFilter(typed card.HistoryFilter) (filter history.Filter, err error) {
	if len(typed.Text)+len(typed.Target) > longestText {
		return filter, fmt.Errorf("a search has at most %d bytes", longestText)
	}
	if typed.Limit < 0 || typed.Limit > largestPage {
		return filter, fmt.Errorf("the limit is from 1 to %d", largestPage)
	}
	filter = history.Filter{
		Scope: s.asker.Scope, Words: history.Terms(typed.Text), Names: history.Terms(typed.Target), Changes: typed.Changes,
		Requester: s.typedPrincipal(typed.Requester), Decider: s.typedPrincipal(typed.Decider),
	}
	if name := strings.TrimSpace(typed.Capability); name != "" {
		filter.Capabilities = []string{name} // it may no longer be registered
		prefix, wild := strings.CutSuffix(strings.ToLower(name), "*")
		for _, c := range s.Registry.Vocabulary().Capabilities {
			if known := strings.ToLower(c.Name); known == prefix || wild && strings.HasPrefix(known, prefix) {
				filter.Capabilities = append(filter.Capabilities, c.Name)
			}
		}
	}
	if filter.Standing, err = parseStanding(typed.Outcome); err != nil {
		return filter, err
	}
	since, err := parseSpan(typed.Since, s.now)
	if err != nil {
		return filter, err
	}
	until, err := parseSpan(typed.Until, s.now)
	filter.Since, filter.Until = span{since.from, until.until}.micros()
	return filter, err
}

func (s *search) typedPrincipal(name string) string {
	if name = strings.TrimSpace(name); strings.EqualFold(name, "me") {
		name = card.Self
	}
	return s.principal(name)
}

// parseStanding also takes the name of a state.
func parseStanding(typed string) (card.Standing, error) {
	word := strings.ToLower(strings.TrimSpace(typed))
	switch state := card.State(word); {
	case word == "" || slices.Contains(standings, card.Standing(word)):
		return card.Standing(word), nil
	case slices.Contains([]card.State{card.Completed, card.AwaitingLich, card.Executing, card.StateUnavailable}, state):
		return card.StandingOf(state), nil
	}
	return "", fmt.Errorf("%q is not an outcome: use one of %v", card.Clip(typed, 80), standings)
}
