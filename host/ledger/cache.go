package ledger

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ancientos/ancient/host/action"
)

const (
	// The cache holds this many actions, of up to this many bytes each.
	cachedActions = 1024
	cachedSize    = 16 << 10
	// cachedLong is how many more it holds that have long plans, which are slow to decode.
	cachedLong = 2
)

// cache holds the current states of the actions last used.
type cache struct {
	small, long *lru.Cache[string, *action.Action]
}

func newCache() (c cache) {
	c.small, _ = lru.New[string, *action.Action](cachedActions) // the sizes are positive
	c.long, _ = lru.New[string, *action.Action](cachedLong)
	return c
}

func (c cache) get(id string) (*action.Action, bool) {
	if a, ok := c.small.Get(id); ok {
		return a, true
	}
	return c.long.Get(id)
}

func (c cache) put(a *action.Action) {
	switch {
	case a.Plan.Long():
		c.long.Add(a.ID, a)
	case a.Size <= cachedSize:
		c.small.Add(a.ID, a)
	default:
		c.small.Remove(a.ID)
	}
}

// Purge empties the cache.
func (c cache) Purge() {
	c.small.Purge()
	c.long.Purge()
}
