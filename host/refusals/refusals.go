// Package refusals keeps refused requests as evidence. A token's first few in a
// minute are recorded one by one and the rest are counted, so that a client in a loop can
// neither fill the disk nor keep it busy with syncs.
package refusals

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	window = time.Minute
	// maxRecorded is how many of one token's refusals in a window get a record each.
	maxRecorded = 10
)

// Refusal is one refused request.
type Refusal struct {
	Principal string      `json:"-"`
	Code      action.Code `json:"code"`
	// By is the token's id.
	By      string      `json:"by"`
	Channel string      `json:"channel,omitempty"`
	Intent  card.Intent `json:"intent,omitempty"`
	Action  string      `json:"action,omitempty"`
}

type payload struct {
	Summary string `json:"summary"`
	Refusal
	// Repeats is set on a record that stands for that many refusals.
	Repeats int `json:"repeats,omitempty"`
}

// Recorder is safe for concurrent use.
type Recorder struct {
	log   *zeus.Log
	total atomic.Int64
	// flushing makes a Flush wait for one that the timer has begun.
	flushing sync.Mutex

	mu       sync.Mutex
	repeats  map[Refusal]int
	recorded map[string]int // by token
	timer    *time.Timer
}

// New returns a recorder that writes to log.
func New(log *zeus.Log) *Recorder { return &Recorder{log: log} }

// Total counts the refusals since New.
func (r *Recorder) Total() int64 { return r.total.Load() }

// Record notes a refusal, which stands whether or not it can be written.
func (r *Recorder) Record(refusal Refusal) {
	r.total.Add(1)
	if !r.counted(refusal) {
		r.write(payload{Summary: refusal.Principal + " was refused: " + string(refusal.Code), Refusal: refusal})
	}
}

// counted counts a refusal by its code, unless it is to get a record of its own.
func (r *Recorder) counted(refusal Refusal) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.repeats == nil {
		r.repeats, r.recorded, r.timer = map[Refusal]int{}, map[string]int{}, time.AfterFunc(window, r.Flush)
	}
	if r.recorded[refusal.By] < maxRecorded {
		r.recorded[refusal.By]++
		return false
	}
	r.repeats[Refusal{Principal: refusal.Principal, Code: refusal.Code, By: refusal.By}]++
	return true
}

// Flush records the counts so far, and starts a new window.
func (r *Recorder) Flush() {
	r.flushing.Lock()
	defer r.flushing.Unlock()
	r.mu.Lock()
	repeats := r.repeats
	if r.repeats = nil; repeats != nil {
		r.timer.Stop()
	}
	r.mu.Unlock()
	for refusal, n := range repeats {
		summary := fmt.Sprintf("%s was refused %s: %s", refusal.Principal, english.Plural(n, "more time", ""), refusal.Code)
		r.write(payload{Summary: summary, Refusal: refusal, Repeats: n})
	}
}

func (r *Recorder) write(p payload) {
	encoded, err := json.Marshal(p)
	if err == nil {
		err = r.log.Append(&zeus.Entry{Record: zeus.Record{Kind: zeus.KindRefusal, Prev: zeus.None, Payload: encoded}})
	}
	if err != nil {
		slog.Warn("a refusal could not be recorded", "error", err)
	}
}
