package talk

import (
	"sync"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

// watch keeps the latest news of one action and of the connection. It never
// makes the client wait, however slowly the output is read.
type watch struct {
	// wake holds a token while there is something to take.
	wake chan struct{}

	mu   sync.Mutex
	id   string
	news news
}

type news struct {
	action  *card.Action
	offline bool
	// reconnected says that a connection was made since the last take.
	reconnected bool
}

func newWatch() *watch { return &watch{wake: make(chan struct{}, 1)} }

// setAction chooses the action to watch. Its earlier events are lost, so fetch its status next.
func (w *watch) setAction(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.id = id
}

func (w *watch) event(event client.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	action, ok := event.Card.(*card.Action)
	if ok && action.ID == w.id && (w.news.action == nil || action.Revision >= w.news.action.Revision) {
		w.news.action = action
		w.signal()
	}
}

func (w *watch) link(connected bool, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.news.offline, w.news.reconnected = !connected, connected
	w.signal()
}

func (w *watch) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *watch) take() news {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.news
	w.news = news{offline: taken.offline}
	return taken
}
