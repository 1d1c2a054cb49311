package ledger

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/wasm/card"
)

// Lane holds the fields that decide who sees an action and which lists it is in.
// The board groups rows by lane, so a page takes the same time however many
// actions are open.
type Lane struct {
	Requester, Owner, Channel string
	State                     card.State
}

// Lane returns the row's lane.
func (r *Row) Lane() Lane { return Lane{r.Requester, r.Owner, r.Channel, r.State} }

// Position is a place in the queue's order: by when the latest review was
// opened, then by its id.
type Position struct {
	Opened action.Time
	ID     string
}

// Position returns the row's place.
func (r *Row) Position() Position { return Position{r.Opened, cmp.Or(r.Review(), r.ID)} }

func (p Position) compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Opened, q.Opened), strings.Compare(p.ID, q.ID))
}

func byPosition(a, b *Row) int {
	if a.Opened != b.Opened {
		return cmp.Compare(a.Opened, b.Opened)
	}
	return a.Position().compare(b.Position())
}

func byExpiry(a, b *Row) int {
	if a.Expires != b.Expires {
		return cmp.Compare(a.Expires, b.Expires)
	}
	return byPosition(a, b)
}

// lane holds its rows in both orders.
type lane struct{ queue, expiry []*Row }

func (l *lane) add(row *Row) {
	l.queue, l.expiry = insert(l.queue, row, byPosition), insert(l.expiry, row, byExpiry)
}

func (l *lane) remove(row *Row) {
	l.queue, l.expiry = remove(l.queue, row, byPosition), remove(l.expiry, row, byExpiry)
}

func insert(rows []*Row, row *Row, order func(a, b *Row) int) []*Row {
	at, _ := slices.BinarySearchFunc(rows, row, order)
	return slices.Insert(rows, at, row)
}

func remove(rows []*Row, row *Row, order func(a, b *Row) int) []*Row {
	at, _ := slices.BinarySearchFunc(rows, row, order)
	return slices.Delete(rows, at, at+1)
}

// live counts the rows that have not lapsed. Those that have are at the start of
// one order, or, if the clock was set back, at the end of the other.
func (l *lane) live(now action.Time) int {
	if !l.expiry[0].Lapsed(now) && !l.queue[len(l.queue)-1].Lapsed(now) {
		return len(l.queue)
	}
	n := 0
	for _, row := range l.queue {
		if !row.Lapsed(now) {
			n++
		}
	}
	return n
}

// after returns the rows that come after a position.
func (l *lane) after(p Position) []*Row {
	return l.queue[sort.Search(len(l.queue), func(i int) bool { return l.queue[i].Position().compare(p) > 0 }):]
}

// appendLive appends the first limit of rows that have not lapsed.
func appendLive(list, rows []*Row, now action.Time, limit int) []*Row {
	for _, row := range rows {
		if limit == 0 {
			break
		}
		if !row.Lapsed(now) {
			list, limit = append(list, row), limit-1
		}
	}
	return list
}
