package inquiry

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/ancientos/ancient/host/history"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

const (
	// firstRows are read for every question. A list then has about listedRows,
	// shared among at most maxGroups groups of similar actions.
	firstRows  = 12
	listedRows = 30
	maxGroups  = 12
	// maxScanned is how many actions are compared with an exact file name or a device.
	maxScanned = 200
	// maxSteps is how many of an action's steps are worded.
	maxSteps = 3
	maxText  = 300
)

// search is the reading of the sources for one question.
type search struct {
	*Sources
	desk  *Desk
	asker *Asker
	now   time.Time

	// wanted is how many of the latest or earliest actions the question asks for.
	wanted int
	// err is the first failure to read the history.
	err         error
	prunedUntil int64
	// calls are those of the actions that were read, by id, for the focus.
	calls map[string]card.Call
}

func (d *Desk) newSearch(asker *Asker) *search {
	return &search{Sources: &d.sources, desk: d, asker: asker, now: d.sources.Runtime.Now().In(asker.Zone)}
}

func (s *search) principal(name string) string {
	if name == card.Self {
		return s.asker.Principal
	}
	return strings.ToLower(name)
}

func (s *search) signature(capability string) *card.Signature {
	all := s.Registry.Vocabulary().Capabilities
	for i := range all {
		if all[i].Name == capability {
			return &all[i]
		}
	}
	return nil
}

func (s *search) page(filter history.Filter, limit int) history.Page {
	page, err := s.History.Find(filter, "", limit)
	s.err, s.prunedUntil = cmp.Or(s.err, err), max(s.prunedUntil, page.PrunedUntil)
	return page
}

// matches are the actions that any of several filters selects.
type matches struct {
	events []match
	groups []history.Group
	total  int
}

type match struct {
	history.Row
	filter *history.Filter
	mended bool
}

// collect reads the latest matches, and some of each group that those leave out.
// Of the first filter's matches it keeps only those that keep, if set, accepts.
func (s *search) collect(filters []history.Filter, keep func(*history.Row) bool, list bool) (m matches) {
	for i := range filters {
		filter := &filters[i]
		page := s.page(*filter, max(firstRows, s.wanted))
		if keep != nil && i == 0 {
			page = s.sift(keep, *filter, page)
		}
		before := len(m.events)
		m.total += page.Total - (len(page.Rows) - m.add(page.Rows, filter))
		if page.Total > len(page.Rows) {
			s.addGroups(&m, filter, list)
		} else {
			for _, e := range m.events[before:] {
				m.count(history.Group{Capability: e.Capability, Requester: e.Requester, State: e.State, Count: 1})
			}
		}
		s.markMended(m.events[before:], *filter)
	}
	slices.SortStableFunc(m.events, func(a, b match) int { return cmp.Compare(b.Updated, a.Updated) })
	if len(m.events) > 2*listedRows && filters[0].OldestFirst {
		m.events = m.events[len(m.events)-2*listedRows:]
	}
	m.events = m.events[:min(len(m.events), 2*listedRows)]
	return m
}

// sift applies a test that the index cannot. It reads on only if the first page has a row that fails it.
func (s *search) sift(keep func(*history.Row) bool, filter history.Filter, page history.Page) history.Page {
	inexact := func(row history.Row) bool { return !keep(&row) }
	if page.Total > len(page.Rows) && slices.ContainsFunc(page.Rows, inexact) {
		page = s.page(filter, maxScanned)
	}
	read := len(page.Rows)
	page.Rows = slices.DeleteFunc(page.Rows, inexact)
	page.Total -= read - len(page.Rows)
	return page
}

// add returns how many of the rows are new.
func (m *matches) add(rows []history.Row, filter *history.Filter) (added int) {
	for _, row := range rows {
		if !slices.ContainsFunc(m.events, func(e match) bool { return e.ID == row.ID }) {
			m.events, added = append(m.events, match{Row: row, filter: filter}), added+1
		}
	}
	return added
}

func (m *matches) count(group history.Group) {
	for i, g := range m.groups {
		if g.Count = group.Count; g == group {
			m.groups[i].Count += group.Count
			return
		}
	}
	m.groups = append(m.groups, group)
}

func (s *search) addGroups(m *matches, filter *history.Filter, list bool) {
	groups, err := s.History.Tally(*filter)
	s.err = cmp.Or(s.err, err)
	for _, group := range groups {
		m.count(group)
	}
	// The small groups are those that a long run would hide.
	groups = groups[max(len(groups)-maxGroups, 0):]
	share := 1
	if list && len(groups) > 0 {
		share = max(listedRows/len(groups), 3)
	}
	for _, group := range groups {
		have := 0
		for _, e := range m.events {
			if e.Capability == group.Capability && e.Requester == group.Requester && e.State == group.State {
				have++
			}
		}
		if have >= min(group.Count, share) {
			continue
		}
		narrow := *filter
		narrow.Requester = group.Requester
		if len(filter.Capabilities) == 0 || slices.Contains(filter.Capabilities, group.Capability) {
			narrow.Capabilities = []string{group.Capability}
		}
		narrow.Standing = cmp.Or(filter.Standing, card.StandingOf(group.State))
		m.add(s.page(narrow, share).Rows, filter)
	}
}

// markMended finds the failures after which the same call has succeeded.
func (s *search) markMended(events []match, filter history.Filter) {
	failed := func(e match) bool { return e.Outcome == card.OutcomeError || e.State == card.StateUnavailable }
	if !slices.ContainsFunc(events, failed) {
		return
	}
	filter.Unmended = true
	unmended := s.page(filter, 2*listedRows)
	for i := range events {
		events[i].mended = failed(events[i]) && !events[i].Pruned && s.err == nil && unmended.Total == len(unmended.Rows) &&
			!slices.ContainsFunc(unmended.Rows, func(row history.Row) bool { return row.ID == events[i].ID })
	}
}

// isFileName tells "lease.txt" from "lease" and ".txt".
func isFileName(target string) bool {
	extension := path.Ext(target)
	return len(extension) > 1 && len(extension) < len(path.Base(target)) && !strings.ContainsAny(target, " *")
}

// onFile tests whether an action names exactly that file, in any folder or root:
// "notes/a.txt" has all the words of "notes.txt". It is nil for any other target.
func onFile(file string) func(*history.Row) bool {
	if !isFileName(file) {
		return nil
	}
	return func(row *history.Row) bool {
		return slices.ContainsFunc(row.Steps, func(step history.Step) bool {
			return slices.ContainsFunc(callOf(step).Params, func(p card.Param) bool { return isCalled(p.Value, file) })
		})
	}
}

func isCalled(name, file string) bool {
	fold := func(s string) string { return strings.ToLower(norm.NFC.String(strings.TrimPrefix(s, "./"))) }
	folder, ok := strings.CutSuffix(fold(name), fold(file))
	return ok && (folder == "" || strings.ContainsAny(folder[len(folder)-1:], "/: "))
}

// findings turns matches into what the Oracle may see of them.
func (s *search) findings(m matches) oracle.Findings {
	if s.err != nil {
		return oracle.Findings{Problem: s.err.Error()}
	}
	f := oracle.Findings{Total: m.total, Events: make([]oracle.Event, len(m.events))}
	for i := range m.events {
		f.Events[i] = s.event(&m.events[i].Row, m.events[i].filter)
		f.Events[i].Mended = m.events[i].mended
	}
	var groups matches
	for _, group := range m.groups {
		if s.asker.Role == card.Observer {
			group.Requester = ""
		}
		groups.count(group)
	}
	for _, group := range groups.groups {
		f.Groups = append(f.Groups, oracle.Group(group))
	}
	return f
}
