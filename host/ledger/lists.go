package ledger

import (
	"cmp"
	"slices"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
)

// Open returns the open actions that match, in no order. It reads them all.
func (b *Board) Open(match func(*Row) bool) (rows []*Row) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, l := range b.lanes {
		for _, row := range l.queue {
			if match(row) {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// Count returns how many open actions are in a state, whether or not they have lapsed.
func (b *Board) Count(state card.State) (n int64) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for key, l := range b.lanes {
		if key.State == state {
			n += int64(len(l.queue))
		}
	}
	return n
}

// Page returns, of the matching lanes' actions that have not lapsed, up to limit
// that come after a position, how many there are in all, and whether any come
// after the page.
func (b *Board) Page(match func(Lane) bool, now action.Time, after Position, limit int) (page []*Row, total int, more bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for key, l := range b.lanes {
		if match(key) {
			total += l.live(now)
			page = appendLive(page, l.after(after), now, limit+1)
		}
	}
	slices.SortFunc(page, byPosition)
	return page[:min(len(page), limit)], total, len(page) > limit
}

// Selection is a page of the open actions that a search found.
type Selection struct {
	Rows  []*Row
	Total int
	More  bool
}

// Select is Page for a test of each row. It reads every open action.
func (b *Board) Select(match func(*Row) bool, now action.Time, after Position, limit int) Selection {
	rows := b.Open(func(row *Row) bool { return !row.Lapsed(now) && match(row) })
	s := Selection{Total: len(rows)}
	rows = slices.DeleteFunc(rows, func(row *Row) bool { return row.Position().compare(after) <= 0 })
	slices.SortFunc(rows, byPosition)
	s.Rows, s.More = rows[:min(len(rows), limit)], len(rows) > limit
	return s
}

// Expiring returns the limit actions of the matching lanes that will lapse first.
func (b *Board) Expiring(match func(Lane) bool, now action.Time, limit int) (rows []*Row) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for key, l := range b.lanes {
		if l.expiry[0].Waiting() && match(key) {
			rows = appendLive(rows, l.expiry, now, limit)
		}
	}
	slices.SortFunc(rows, byExpiry)
	return rows[:min(len(rows), limit)]
}

// NextExpiry returns the earliest expiry of any waiting action, or zero.
func (b *Board) NextExpiry() (next action.Time) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, l := range b.lanes {
		if first := l.expiry[0]; first.Waiting() {
			next = min(cmp.Or(next, first.Expires), first.Expires)
		}
	}
	return next
}

// Ended returns the latest ended actions that match, and the latest of those
// whose outcome is unknown, newest first.
func (b *Board) Ended(match func(Lane) bool) (ended, unknown []*Row) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return latest(b.ended, match), latest(b.unknown, match)
}

func latest(byRequester map[string][]*Row, match func(Lane) bool) (found []*Row) {
	for _, rows := range byRequester {
		for _, row := range rows {
			if match(row.Lane()) {
				found = append(found, row)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Row) int { return cmp.Compare(b.Record, a.Record) })
	return found
}
