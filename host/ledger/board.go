package ledger

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// endedKept is how many ended actions, and how many with an unknown outcome,
	// the board keeps for each requester.
	endedKept = 8
	// UnknownFor is how long an unknown outcome stays in the reports.
	UnknownFor = 7 * 24 * time.Hour
)

// Board is the rows of the open actions and of the last few that ended, in
// memory, so that a question waits for no disk. Its exported methods only read.
type Board struct {
	version atomic.Int64

	mu       sync.RWMutex
	open     []*Row // in the queue's order
	byID     map[string]*Row
	reviews  map[string]*Row
	targets  map[string]int // how many open actions have each
	counts   map[string]int // of open and reserved actions, by requester
	reserved map[string]bool
	ended    map[string][]*Row
	unknown  map[string][]*Row
	progress map[string]action.Progress
	// contested is how many targets have more than one open action.
	contested int
}

func readBoard(db store.Reader, now action.Time) (*Board, error) {
	b := &Board{
		byID: map[string]*Row{}, reviews: map[string]*Row{}, targets: map[string]int{}, counts: map[string]int{},
		ended: map[string][]*Row{}, unknown: map[string][]*Row{}, progress: map[string]action.Progress{},
		reserved: map[string]bool{},
	}
	var rows []*Row
	err := store.Each(db, func(from *sql.Rows) error {
		rows = append(rows, new(Row))
		return rows[len(rows)-1].scan(from)
	}, `SELECT `+rowColumns+` FROM actions WHERE outcome = ''
	    UNION ALL SELECT * FROM (SELECT `+rowColumns+` FROM actions WHERE outcome = 'unknown' ORDER BY first DESC LIMIT 64)
	    UNION ALL SELECT * FROM (SELECT `+rowColumns+` FROM actions ORDER BY first DESC LIMIT 256)
	              WHERE outcome NOT IN ('', 'unknown')`)
	slices.SortFunc(rows, func(a, b *Row) int { return cmp.Compare(a.Record, b.Record) })
	for _, row := range rows {
		if row.Outcome != card.OutcomeUnknown || now.Sub(row.Updated) < UnknownFor {
			b.place(nil, row)
		}
	}
	return b, err
}

// Position is a place in the queue's order: by when the latest review was
// opened, then by its id.
type Position struct {
	Opened action.Time
	ID     string
}

// Position returns the row's place.
func (r *Row) Position() Position { return Position{r.Opened, cmp.Or(r.Review(), r.ID)} }

func (b *Board) search(p Position) (int, bool) {
	return slices.BinarySearchFunc(b.open, p, func(row *Row, p Position) int {
		if row.Opened != p.Opened {
			return cmp.Compare(row.Opened, p.Opened)
		}
		return strings.Compare(row.Position().ID, p.ID)
	})
}

func (b *Board) place(before, row *Row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.version.Add(1)
	b.release(row.Requester, row.ID)
	if before != nil {
		at, _ := b.search(before.Position())
		b.open = slices.Delete(b.open, at, at+1)
		delete(b.byID, before.ID)
		delete(b.reviews, before.Review())
		delete(b.progress, before.ID)
		b.count(before, -1)
	}
	if row.Outcome != "" {
		b.ended[row.Requester] = keepLast(b.ended[row.Requester], row)
		if row.Outcome == card.OutcomeUnknown {
			b.unknown[row.Requester] = keepLast(b.unknown[row.Requester], row)
		}
		return
	}
	at, _ := b.search(row.Position())
	b.open = slices.Insert(b.open, at, row)
	b.byID[row.ID] = row
	if row.Reviews != "" {
		b.reviews[row.Review()] = row
	}
	b.count(row, 1)
}

func (b *Board) count(row *Row, change int) {
	b.counts[row.Requester] += change
	for target := range row.EachTarget {
		before := b.targets[target]
		if b.targets[target] = before + change; before+change == 0 {
			delete(b.targets, target)
		} else if min(before, before+change) == 1 {
			b.contested += change
		}
	}
}

func (b *Board) release(requester, id string) {
	if b.reserved[id] {
		delete(b.reserved, id)
		b.counts[requester]--
	}
}

// EachTarget yields the row's targets.
func (r *Row) EachTarget(yield func(string) bool) {
	if r.Targets != "" {
		strings.SplitSeq(r.Targets, "\n")(yield)
	}
}

func keepLast(rows []*Row, row *Row) []*Row {
	return append(rows[max(0, len(rows)-endedKept+1):], row)
}

func (b *Board) setProgress(a *action.Action, progress action.Progress) (changed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if row := b.byID[a.ID]; row == nil || row.State != card.Executing || b.progress[a.ID] == progress {
		return false
	}
	b.progress[a.ID] = progress
	b.version.Add(1)
	return true
}

func (b *Board) row(id string) *Row {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.byID[id]
}

func (b *Board) byReview(id string) *Row {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.reviews[id]
}

// Version is different after every change to the board.
func (b *Board) Version() int64 { return b.version.Load() }

// Progress returns how far an executing action has come.
func (b *Board) Progress(id string) action.Progress {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.progress[id]
}

// OpenFor returns how many open actions a principal has requested.
func (b *Board) OpenFor(requester string) int {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.counts[requester]
}

// EachOpen calls visit for every open action, in the queue's order. contested
// says whether another has one of its targets. visit must not call the ledger.
func (b *Board) EachOpen(visit func(row *Row, contested bool)) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, row := range b.open {
		contested := false
		if b.contested > 0 {
			for target := range row.EachTarget {
				contested = contested || b.targets[target] > 1
			}
		}
		visit(row, contested)
	}
}

// Open returns the open actions that match, in the queue's order.
func (b *Board) Open(match func(*Row) bool) (rows []*Row) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	for _, row := range b.open {
		if match(row) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Page returns up to limit open actions that match and come after a position,
// how many match in all, and whether any come after the page.
func (b *Board) Page(match func(*Row) bool, after Position, limit int) (page []*Row, total int, more bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	start, found := b.search(after)
	if found {
		start++
	}
	for i, row := range b.open {
		if !match(row) {
			continue
		}
		if total++; i >= start && len(page) < limit {
			page = append(page, row)
		} else if i >= start {
			more = true
		}
	}
	return page, total, more
}

// Ended returns the latest ended actions that match, and the latest of those
// whose outcome is unknown, newest first.
func (b *Board) Ended(match func(*Row) bool) (ended, unknown []*Row) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return latest(b.ended, match), latest(b.unknown, match)
}

func latest(byRequester map[string][]*Row, match func(*Row) bool) (found []*Row) {
	for _, rows := range byRequester {
		for _, row := range rows {
			if match(row) {
				found = append(found, row)
			}
		}
	}
	slices.SortFunc(found, func(a, b *Row) int { return cmp.Compare(b.Record, a.Record) })
	return found
}
