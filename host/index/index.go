// Package index searches the history of actions.
//
// The index is kept in memory only. It is built from the log once the log has
// been audited, and follows it by a watermark that each search catches up to. So
// a commit does no work for it, and there is no stored copy to tamper with, to
// migrate or to prune. The rows that a search returns are read from the log.
package index

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	// followEvery is how often the index catches up by itself. It leaves the CPU
	// to a burst of more than burst records in that time, unless it is searched.
	followEvery = time.Second
	burst       = 1000
	// Building is logged for a log of more than noticeableSize records.
	noticeableSize = 100_000
)

// Options are what an index reads.
type Options struct {
	Ledger *ledger.Ledger
	// Audited is closed once the whole log has been checked.
	Audited <-chan struct{}
}

// Index is a history.Reader. It is safe for concurrent use.
type Index struct {
	Options
	ctx context.Context

	mu sync.Mutex
	*tables
}

// New returns an index that reads nothing until it is searched or followed.
func New(ctx context.Context, options Options) *Index {
	return &Index{Options: options, ctx: ctx, tables: newTables()}
}

// Follow keeps the index near the end of the log, until its context ends.
func (x *Index) Follow() {
	ticker := time.NewTicker(followEvery)
	defer ticker.Stop()
	for {
		before := x.Ledger.Size()
		select {
		case <-x.ctx.Done():
			return
		case <-ticker.C:
		}
		if x.Ledger.Size()-before <= burst {
			_ = x.read(func() {}) // the next search reports a failure
		}
	}
}

// Forget empties the index after a prune. It is built again from what is left.
func (x *Index) Forget() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.tables = newTables()
}

// read calls use with the tables locked and holding every durable change.
func (x *Index) read(use func()) error {
	select {
	case <-x.Audited:
	case <-x.ctx.Done():
		return context.Cause(x.ctx)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if size := x.Ledger.Size(); size > x.watermark {
		if err := x.catchUp(size); err != nil {
			return err
		}
	}
	use()
	return nil
}

func (x *Index) catchUp(size int64) error {
	if err := x.Ledger.Check(); err != nil {
		return err
	}
	if behind, began := size-x.watermark, time.Now(); behind > noticeableSize {
		slog.Info("indexing the history; questions about it wait", "records", behind)
		defer func() {
			slog.Info("indexed the history", "actions", len(x.byID), "took", time.Since(began).Round(time.Millisecond))
		}()
	}
	if err := x.Ledger.Outlines(x.ctx, x.watermark, x.changed, x.add); err != nil {
		return err
	}
	x.watermark = size
	return nil
}

// changed leaves out the steps of a running plan, which alter nothing that is indexed.
func (t *tables) changed(row *ledger.Row) bool {
	n, known := t.byID[parseID(row.ID)]
	stillRunning := known && row.State == card.Executing && t.with(key{byState, string(card.Executing)}).Contains(n)
	return !known || t.entries[n].record < row.Record && !stillRunning
}
