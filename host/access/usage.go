package access

import (
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/home"
)

// usage holds when each token was last used. It is a convenience and not
// evidence, so a use costs no write.
type usage struct {
	seconds sync.Map // token id to *atomic.Int64
	unsaved atomic.Bool
}

func (u *usage) set(id string, at int64) {
	slot, known := u.seconds.Load(id)
	if !known {
		slot, _ = u.seconds.LoadOrStore(id, new(atomic.Int64))
	}
	if last := slot.(*atomic.Int64); last.Load() != at {
		last.Store(at)
		u.unsaved.Store(true)
	}
}

func (u *usage) last(id string) time.Time {
	if slot, known := u.seconds.Load(id); known {
		return time.Unix(slot.(*atomic.Int64).Load(), 0).UTC()
	}
	return time.Time{}
}

// Touch notes that the token with this id is being used.
func (t *Tokens) Touch(id string) { t.usage.set(id, t.now().Unix()) }

// LoadUsage reads what SaveUsage wrote. Without that file, no use is known.
func (t *Tokens) LoadUsage(path string) {
	var seconds map[string]int64
	if saved, err := os.ReadFile(path); err == nil && json.Unmarshal(saved, &seconds) == nil {
		for id, at := range seconds {
			t.usage.set(id, at)
		}
	}
	t.usage.unsaved.Store(false)
}

// SaveUsage writes the last use of each live token, if any has changed.
func (t *Tokens) SaveUsage(path string) error {
	if !t.usage.unsaved.Swap(false) {
		return nil
	}
	seconds := map[string]int64{}
	for _, token := range t.List() {
		if !token.LastUsed.IsZero() {
			seconds[token.ID] = token.LastUsed.Unix()
		}
	}
	encoded, err := json.Marshal(seconds)
	if err != nil {
		return err
	}
	return home.WriteFile(path, encoded)
}
