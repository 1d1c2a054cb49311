// Package feed hands each durable change to the clients that may see it. Events
// are not stored: a client that returns is given them from the evidence log.
package feed

import (
	"sync"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/host/zeus"
)

// Hub publishes changes, and never waits for a subscriber. It is safe for concurrent use.
type Hub struct {
	ledger *ledger.Ledger
	log    *zeus.Log
	db     *store.DB
	cards  *view.Cards

	mu sync.Mutex
	// size is one past the last record that has been published.
	size     int64
	rooms    map[room]map[*Feed]struct{}
	watchers map[*watcher]struct{}
	waiters  map[string]map[chan struct{}]struct{} // by action
}

// room is one operator's share of one channel.
type room struct{ owner, channel string }

// NewHub returns a hub whose first live event is the log's next record.
func NewHub(db *store.DB, log *zeus.Log, actions *ledger.Ledger, cards *view.Cards) *Hub {
	return &Hub{
		ledger: actions, log: log, db: db, cards: cards, size: log.Size(),
		rooms: map[room]map[*Feed]struct{}{}, watchers: map[*watcher]struct{}{}, waiters: map[string]map[chan struct{}]struct{}{},
	}
}

// Changed publishes a durable state of an action.
func (h *Hub) Changed(a *action.Action) { h.publish(&update{record: a.Record, action: a}) }

// Progressed publishes how far a running action has come.
func (h *Hub) Progressed(a *action.Action, progress action.Progress) {
	h.publish(&update{action: a, progress: &progress})
}

// Noticed publishes a notice to everyone.
func (h *Hub) Noticed(record *zeus.Record) { h.publish(noticeUpdate(record)) }

func (h *Hub) publish(u *update) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if u.progress == nil {
		h.size = u.record + 1
		for w := range h.watchers {
			if w.actions || u.action == nil {
				for _, event := range h.events(u, view.Requester) {
					w.watch(event)
				}
			}
		}
	}
	if u.action == nil {
		for _, feeds := range h.rooms {
			for feed := range feeds {
				feed.offer(u)
			}
		}
		return
	}
	for feed := range h.rooms[room{u.action.Plan.Owner, u.action.Plan.Channel}] {
		if view.Sees(feed.Caller, u.action) {
			feed.offer(u)
		}
	}
	for changed := range h.waiters[u.action.ID] {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// Seq returns the latest seq.
func (h *Hub) Seq() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.size * seqsPerRecord
}

// Watch calls watch with every stored event of every channel, without bindings,
// or with notices alone unless actions is set. watch must not block or call the kernel.
func (h *Hub) Watch(watch func(*Event), actions bool) (stop func()) {
	w := &watcher{watch, actions}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watchers[w] = struct{}{}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers, w)
	}
}

type watcher struct {
	watch   func(*Event)
	actions bool
}

// Await returns a channel that is signalled after each change to an action.
func (h *Hub) Await(id string) (changed chan struct{}, stop func()) {
	changed = make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	join(h.waiters, id, changed)
	return changed, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		leave(h.waiters, id, changed)
	}
}

func join[G, K comparable](groups map[G]map[K]struct{}, group G, member K) {
	if groups[group] == nil {
		groups[group] = map[K]struct{}{}
	}
	groups[group][member] = struct{}{}
}

func leave[G, K comparable](groups map[G]map[K]struct{}, group G, member K) {
	if delete(groups[group], member); len(groups[group]) == 0 {
		delete(groups, group)
	}
}
