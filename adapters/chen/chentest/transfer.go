package chentest

import (
	"path/filepath"
	"strings"
	"time"
)

// Transfer is a torrent in the qBittorrent stand-in. A test may change any of it.
type Transfer struct {
	ID          string  `json:"hash"`
	HashV1      string  `json:"infohash_v1"`
	State       string  `json:"state"`
	Progress    float64 `json:"progress"`
	SavePath    string  `json:"save_path"`
	Tags        string  `json:"tags"`
	Ratio       float64 `json:"ratio"`
	Speed       int     `json:"dlspeed"`
	SeedingTime int     `json:"seeding_time"`
	CompletedAt int64   `json:"completion_on"`

	// Release is what it downloads.
	Release Release `json:"-"`
	// Frozen keeps it from moving on by itself.
	Frozen bool `json:"-"`

	stopAtMetadata bool
	written        bool
	// unlimited is set if it is exempt from the share limits.
	unlimited bool
	since     time.Time
}

// Finish makes the transfer complete and seeding.
func (t *Transfer) Finish() {
	t.State, t.Progress, t.Speed, t.CompletedAt, t.since = "stalledUP", 1, 0, time.Now().Unix(), time.Now()
}

// advance moves a transfer on, as time would have.
func (q *QBittorrent) advance(t *Transfer) {
	if t.State == "downloading" && !t.written {
		// As with preallocation, the files have their full size from the start.
		t.written = true
		if t.Release.Write(filepath.Join(q.downloads, strings.TrimPrefix(t.SavePath, q.seenAs))) != nil {
			t.State = "error"
		}
	}
	elapsed := time.Since(t.since)
	switch {
	case t.Frozen:
	case t.State == "metaDL" && t.stopAtMetadata:
		t.State = "checkingResumeData" // it lists its files before it shows as stopped
	case t.State == "checkingResumeData":
		t.State = q.stopped() + "DL"
	case t.State == "metaDL":
		t.State, t.since = "downloading", time.Now()
	case t.State == "downloading" && elapsed < q.duration:
		t.Progress = float64(elapsed) / float64(q.duration)
		t.Speed = int(float64(t.Release.size()) / q.duration.Seconds())
	case t.State == "downloading":
		t.Finish()
	case t.State == "stalledUP":
		t.SeedingTime = int(elapsed.Seconds())
	}
}

func (q *QBittorrent) stopped() string {
	if q.version == "4.6" {
		return "paused"
	}
	return "stopped"
}

// SetDuration sets how long a download takes. At first it takes no time.
func (q *QBittorrent) SetDuration(d time.Duration) { q.locked(func() { q.duration = d }) }

// RemoveAtRatioZero sets the share limit of an owner who does not seed: a finished torrent is removed.
func (q *QBittorrent) RemoveAtRatioZero() { q.locked(func() { q.removeAtRatioZero = true }) }

// OnAdd changes each transfer as it is added.
func (q *QBittorrent) OnAdd(change func(*Transfer)) { q.locked(func() { q.onAdd = change }) }

// Change changes every transfer.
func (q *QBittorrent) Change(change func(*Transfer)) {
	q.locked(func() {
		for _, t := range q.transfers {
			change(t)
		}
	})
}

// Transfers returns a copy of every transfer, oldest first.
func (q *QBittorrent) Transfers() (all []Transfer) {
	q.Change(func(t *Transfer) { all = append(all, *t) })
	return all
}

// AddByHand adds a seeding torrent, as its owner would.
func (q *QBittorrent) AddByHand(r Release) {
	t := &Transfer{ID: r.Hash(), HashV1: r.Hash(), Release: r, SavePath: q.seenAs, Frozen: true}
	t.Finish()
	q.locked(func() { q.transfers = append(q.transfers, t) })
}

// RemoveAll forgets every transfer.
func (q *QBittorrent) RemoveAll() { q.locked(func() { q.transfers = nil }) }

// ExpireSessions logs everyone out, as a restart does.
func (q *QBittorrent) ExpireSessions() { q.locked(func() { q.session++ }) }
