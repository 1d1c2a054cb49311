// Package trash records what changes to files have kept for an undo, and
// removes it when its time is up.
//
// The trash is a folder in the home, with a folder for each action. That holds
// the action's journal and the items that it kept. Items from another disk are
// in a store on that disk, which has the same layout without the journals.
package trash

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	day          = 24 * time.Hour
	defaultDays  = 30
	maxDays      = 36500
	defaultLimit = 10 << 30
	storePrefix  = ".ancient-trash"
)

// Settings is the [files.trash] table.
type Settings struct {
	// Days is how long an item is kept; 0 keeps nothing.
	Days  *uint `toml:"days"`
	Limit Size  `toml:"limit"`
}

// Size is a number of bytes in a setting. It is a struct so that a bare number,
// which has no unit, cannot pass for one.
type Size struct{ Bytes int64 }

// UnmarshalText parses a size such as "10 GiB".
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if s.Bytes = int64(bytes); err != nil || s.Bytes <= 0 {
		return fmt.Errorf(`%q is not a size such as "500 MB" or "10 GiB"`, text)
	}
	return nil
}

// Trash is the trash of one home. Its methods may be called concurrently.
type Trash struct {
	dir     string
	keepFor time.Duration
	limit   int64

	mu      sync.Mutex
	used    int64 // by the items that count towards the limit
	counted time.Time
}

// Open returns the trash in dir, which is created when it is first needed.
func Open(dir string, settings Settings) *Trash {
	t := &Trash{dir: dir, keepFor: defaultDays * day, limit: cmp.Or(settings.Limit.Bytes, defaultLimit)}
	if settings.Days != nil {
		t.keepFor = time.Duration(min(*settings.Days, maxDays)) * day
	}
	return t
}

// Limit is the most that is kept for the full time, in bytes.
func (t *Trash) Limit() int64 { return t.limit }

// Promise is what a review says of an item. Nothing is removed before its
// promised time, except by Empty.
type Promise struct {
	// For is zero if the trash is turned off.
	For  time.Duration `json:"for"`
	Size int64         `json:"size,omitempty"`
	// OverLimit items are kept for a day, and do not count towards the limit.
	OverLimit bool `json:"over_limit,omitempty"`
}

// Counted is how much of the limit the item takes.
func (p Promise) Counted() int64 {
	if p.OverLimit {
		return 0
	}
	return p.Size
}

// Promise says how long an item of this size can be kept, when the earlier
// steps of its plan take reserved bytes of the limit.
func (t *Trash) Promise(size, reserved int64) Promise {
	if t.keepFor == 0 || size == 0 || t.hasRoom(size+reserved) {
		return Promise{For: t.keepFor, Size: size}
	}
	return Promise{For: day, Size: size, OverLimit: true}
}

// hasRoom counts the items again only when the running total says no, since
// restoring and emptying can only have made that total too high.
func (t *Trash) hasRoom(size int64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counted.IsZero() || t.used+size > t.limit && time.Since(t.counted) > time.Second {
		items, _ := t.Items() // what cannot be read is not counted
		t.used = 0
		for _, item := range items {
			t.used += item.Counted()
		}
		t.counted = time.Now()
	}
	return t.used+size <= t.limit
}

// Store returns the folder of a store; "" stands for the trash's own.
func (t *Trash) Store(store string) string { return cmp.Or(store, t.dir) }

// StoreIn returns the store that this home has, or would have, in a folder on another disk.
func (t *Trash) StoreIn(folder string) string {
	id := sha256.Sum256([]byte(t.dir))
	return filepath.Join(folder, fmt.Sprintf("%s-%x", storePrefix, id[:4]))
}

// IsStore reports whether a file name is that of any home's store.
func IsStore(name string) bool {
	return len(name) >= len(storePrefix) && strings.EqualFold(name[:len(storePrefix)], storePrefix)
}

// ignoreFiles keep Jellyfin, Plex, Kodi and git out of a store.
var ignoreFiles = map[string]string{".ignore": "", ".plexignore": "*\n", ".nomedia": "", ".gitignore": "*\n"}

// Prepare creates an action's folder in a store. It returns the folders that
// got a new entry, which the caller has to sync.
func (t *Trash) Prepare(store, action string) (changed []string, err error) {
	store = t.Store(store)
	if !filepath.IsLocal(action) {
		return nil, fmt.Errorf("%q is not an action's id", action)
	}
	if err := os.Mkdir(store, 0o700); err == nil {
		changed = append(changed, filepath.Dir(store))
		for name, content := range ignoreFiles {
			if err := os.WriteFile(filepath.Join(store, name), []byte(content), 0o600); err != nil {
				return nil, err
			}
		}
	}
	if err := os.Mkdir(filepath.Join(store, action), 0o700); err == nil {
		changed = append(changed, store)
	} else if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return changed, nil
}
