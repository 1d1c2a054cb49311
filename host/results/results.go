// Package results holds what reads returned, for as long as a client may need to
// fetch it. The evidence has only a result's digest and size: the content stays
// in memory, and is gone after a restart.
package results

import (
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Lapsed is what a client is told in place of a result that is gone.
const Lapsed = "The result is no longer kept: Ancient holds what a read returned only for a while. Request it again."

// How long a result is kept. An agent may come back for a reviewed one much later.
const (
	KeepAutomatic = 10 * time.Minute
	KeepReviewed  = 7 * 24 * time.Hour
)

// Each kind has its own bounds, so that a busy agent cannot push out a reviewed result.
const (
	maxBytes   = 32 << 20
	maxResults = 8192
)

// Store is safe for concurrent use.
type Store struct {
	now func() time.Time

	mu                  sync.Mutex
	automatic, reviewed *queue
	sweep               *time.Timer // set while anything is kept
}

// New returns an empty store.
func New(now func() time.Time) *Store {
	return &Store{now: now, automatic: newQueue(KeepAutomatic), reviewed: newQueue(KeepReviewed)}
}

// Put keeps text, once however often it is read, and returns its SHA-256 in hex.
// reviewed says that the read waited for an approval.
func (s *Store) Put(text string, reviewed bool) (digest string) {
	sum := sha256.Sum256([]byte(text))
	digest = hex.EncodeToString(sum[:])
	s.mu.Lock()
	defer s.mu.Unlock()
	if reviewed {
		s.reviewed.put(digest, text, s.now())
	} else {
		s.automatic.put(digest, text, s.now())
	}
	if s.sweep == nil {
		s.sweep = time.AfterFunc(KeepAutomatic, s.dropLapsed)
	}
	return digest
}

// Get returns the text with a digest, unless it has lapsed.
func (s *Store) Get(digest string) (text string, kept bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range [...]*queue{s.automatic, s.reviewed} {
		if r, ok := q.Peek(digest); ok && s.now().Before(r.expires) {
			return r.text, true
		}
	}
	return "", false
}

func (s *Store) dropLapsed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.automatic.trim(s.now())
	s.reviewed.trim(s.now())
	if s.automatic.Len()+s.reviewed.Len() > 0 {
		s.sweep.Reset(KeepAutomatic)
	} else {
		s.sweep = nil
	}
}

type result struct {
	text    string
	expires time.Time
}

// queue holds results in the order in which they lapse.
type queue struct {
	*simplelru.LRU[string, result]
	keep  time.Duration
	bytes int
}

func newQueue(keep time.Duration) *queue {
	q := &queue{keep: keep}
	q.LRU, _ = simplelru.NewLRU(maxResults, func(_ string, r result) { q.bytes -= len(r.text) }) // the size is positive
	return q
}

func (q *queue) put(digest, text string, now time.Time) {
	q.Remove(digest)
	q.Add(digest, result{text, now.Add(q.keep)})
	q.bytes += len(text)
	q.trim(now)
}

func (q *queue) trim(now time.Time) {
	for _, oldest, ok := q.GetOldest(); ok && (q.bytes > maxBytes || !now.Before(oldest.expires)); _, oldest, ok = q.GetOldest() {
		q.RemoveOldest()
	}
}
