package ledger

import (
	"cmp"
	"database/sql"
	"slices"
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
// memory. Every report counts the open actions, which takes SQLite about 1 ms for
// 10,000 even with a covering index, and the board 1 µs. Its exported methods only read.
type Board struct {
	version atomic.Int64

	mu       sync.RWMutex
	lanes    map[Lane]*lane
	byID     map[string]*Row
	reviews  map[string]*Row
	targets  targets
	counts   map[string]int // of open and reserved actions, by requester
	reserved map[string]bool
	ended    map[string][]*Row
	unknown  map[string][]*Row
	progress map[string]action.Progress
}

func readBoard(db store.Reader, now action.Time) (*Board, error) {
	b := &Board{
		byID: map[string]*Row{}, reviews: map[string]*Row{}, counts: map[string]int{},
		ended: map[string][]*Row{}, unknown: map[string][]*Row{}, progress: map[string]action.Progress{},
		reserved: map[string]bool{}, lanes: map[Lane]*lane{}, targets: targets{claims: map[string]*claim{}},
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

func (b *Board) place(before, row *Row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.version.Add(1)
	b.release(row.Requester, row.ID)
	if before != nil {
		b.remove(before)
	}
	if row.Outcome != "" {
		b.ended[row.Requester] = keepLast(b.ended[row.Requester], row)
		if row.Outcome == card.OutcomeUnknown {
			b.unknown[row.Requester] = keepLast(b.unknown[row.Requester], row)
		}
		return
	}
	l := b.lanes[row.Lane()]
	if l == nil {
		l = new(lane)
		b.lanes[row.Lane()] = l
	}
	l.add(row)
	b.targets.add(row)
	b.byID[row.ID] = row
	if row.Reviews != "" {
		b.reviews[row.Review()] = row
	}
	b.counts[row.Requester]++
}

func (b *Board) remove(row *Row) {
	l := b.lanes[row.Lane()]
	if l.remove(row); len(l.queue) == 0 {
		delete(b.lanes, row.Lane())
	}
	b.targets.remove(row)
	delete(b.byID, row.ID)
	delete(b.reviews, row.Review())
	delete(b.progress, row.ID)
	b.counts[row.Requester]--
}

func (b *Board) release(requester, id string) {
	if b.reserved[id] {
		delete(b.reserved, id)
		b.counts[requester]--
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
