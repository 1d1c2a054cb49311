package quota

import (
	"sync"
	"time"
)

const day = 24 * time.Hour

// Bytes tracks how much each principal has added to the store. What they have
// used drains away at the rate of their daily budget. The zero value is ready,
// and safe for concurrent use.
type Bytes struct {
	mu   sync.Mutex
	used map[string]usage
}

type usage struct {
	bytes float64
	at    time.Time
}

// Spend adds to what a principal has used.
func (b *Bytes) Spend(principal string, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if u, limited := b.used[principal]; limited {
		b.used[principal] = usage{u.bytes + float64(bytes), u.at}
	}
}

// Wait returns how long a principal must wait until they are under their budget
// again, and from then on tracks what they spend. A perDay of zero is no limit.
func (b *Bytes) Wait(principal string, perDay int64, now time.Time) time.Duration {
	if perDay == 0 {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.used == nil {
		b.used = map[string]usage{}
	}
	u, budget := b.used[principal], float64(perDay)
	u = usage{max(0, u.bytes-budget*max(0, now.Sub(u.at).Seconds())/day.Seconds()), now}
	b.used[principal] = u
	return time.Duration(max(0, u.bytes-budget) / budget * float64(day))
}
