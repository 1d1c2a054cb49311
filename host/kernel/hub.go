package kernel

import (
	"sync"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/zeus"
)

// hub hands each durable change to those who may see it. It never waits for them.
type hub struct {
	mu sync.Mutex
	// size is one past the last record that has been published.
	size     int64
	rooms    map[room]map[*Session]*Feed
	watchers map[*watcher]struct{}
	waiters  map[string]map[chan struct{}]struct{} // by action
}

// room is one operator's share of one channel.
type room struct{ owner, channel string }

func (s *Session) room() room { return room{s.caller.Owner, s.caller.Channel} }

func (k *Kernel) publishChange(a *action.Action) {
	if a.Waiting() {
		k.meepo.ExpireBy(a.Review().Expires)
	}
	k.publish(&update{record: a.Record, action: a})
}

func (k *Kernel) publishProgress(a *action.Action, progress action.Progress) {
	k.publish(&update{action: a, progress: &progress})
}

func (k *Kernel) publishNotice(record *zeus.Record) { k.publish(noticeUpdate(record)) }

func (k *Kernel) publish(u *update) {
	h := &k.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	if u.progress == nil {
		h.size = u.record + 1
		for w := range h.watchers {
			if w.actions || u.action == nil {
				for _, event := range u.events(k, readers) {
					w.watch(event)
				}
			}
		}
	}
	if u.action == nil {
		for _, feeds := range h.rooms {
			for _, feed := range feeds {
				feed.offer(u)
			}
		}
		return
	}
	for session, feed := range h.rooms[room{u.action.Plan.Owner, u.action.Plan.Channel}] {
		if session.sees(u.action) {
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

// Watch calls watch with every stored event of every channel, without bindings.
// watch must not block or call the kernel.
func (k *Kernel) Watch(watch func(*Event)) (stop func()) { return k.hub.watch(&watcher{watch, true}) }

// WatchNotices is Watch for notices alone, which spares each commit the rendering of its cards.
func (k *Kernel) WatchNotices(watch func(*Event)) (stop func()) {
	return k.hub.watch(&watcher{watch: watch})
}

type watcher struct {
	watch   func(*Event)
	actions bool
}

func (h *hub) watch(w *watcher) (stop func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = map[*watcher]struct{}{}
	}
	h.watchers[w] = struct{}{}
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.watchers, w)
	}
}

func (h *hub) await(id string) (changed chan struct{}, stop func()) {
	changed = make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	join(&h.waiters, id, changed, struct{}{})
	return changed, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		leave(h.waiters, id, changed)
	}
}

// subscribe returns the first record that the feed will be offered.
func (h *hub) subscribe(feed *Feed) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if feed.session.ctx.Err() == nil {
		join(&h.rooms, feed.session.room(), feed.session, feed)
	}
	feed.liveFrom = h.size
	return h.size
}

func (h *hub) unsubscribe(s *Session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	leave(h.rooms, s.room(), s)
}

func join[G, K comparable, V any](groups *map[G]map[K]V, group G, member K, value V) {
	if *groups == nil {
		*groups = map[G]map[K]V{}
	}
	if (*groups)[group] == nil {
		(*groups)[group] = map[K]V{}
	}
	(*groups)[group][member] = value
}

func leave[G, K comparable, V any](groups map[G]map[K]V, group G, member K) {
	if delete(groups[group], member); len(groups[group]) == 0 {
		delete(groups, group)
	}
}
