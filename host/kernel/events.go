package kernel

import "github.com/ancientos/ancient/host/feed"

// Subscribe starts the session's feed, and returns the latest seq. With since
// at zero or more, the stored events after it come first. wake, which must not
// block, is called when a drained feed has more. A consumer that falls too far
// behind ends the session with CodeSlow.
func (s *Session) Subscribe(since int64, wake func()) (*feed.Feed, int64) {
	return s.k.hub.Subscribe(feed.Subscriber{Caller: s.caller, Session: s.ctx, Wake: wake, TooSlow: func() { s.cancel(errSlow) }}, since)
}

// Seq returns the latest seq, for a session that wants no events.
func (s *Session) Seq() int64 { return s.k.hub.Seq() }

// Watch calls watch with every stored event of every channel, without bindings.
// watch must not block or call the kernel.
func (k *Kernel) Watch(watch func(*feed.Event)) (stop func()) { return k.hub.Watch(watch, true) }

// WatchNotices is Watch for notices alone, which spares each commit the rendering of its cards.
func (k *Kernel) WatchNotices(watch func(*feed.Event)) (stop func()) {
	return k.hub.Watch(watch, false)
}
