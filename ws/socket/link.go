package socket

import (
	"net"
	"slices"
	"sync"
	"time"
)

// A peer that takes in less than one chunk in stallAfter has stalled.
const (
	chunk      = 64 << 10
	stallAfter = 30 * time.Second
)

// link is the network under an accepted connection. Each Write is whole frames.
// Small ones that come while another is on its way leave together after it, so
// a pong never waits for a large message to a slow peer.
type link struct {
	net.Conn

	mu      sync.Mutex
	room    sync.Cond
	busy    bool
	waiting []byte
	err     error
}

func newLink(conn net.Conn) *link {
	l := &link{Conn: conn}
	l.room.L = &l.mu
	return l
}

func (l *link) Write(frames []byte) (int, error) {
	size := len(frames)
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.busy && len(l.waiting)+size > chunk {
		l.room.Wait()
	}
	if l.busy {
		l.waiting = append(l.waiting, frames...)
		return size, nil
	}
	l.busy = true
	for l.err == nil && len(frames) > 0 {
		l.mu.Unlock()
		err := l.transmit(frames)
		l.mu.Lock()
		frames, l.waiting, l.err = l.waiting, nil, err
		l.room.Broadcast()
	}
	l.busy = false
	if l.err != nil {
		return 0, l.err
	}
	return size, nil
}

func (l *link) transmit(frames []byte) error {
	for part := range slices.Chunk(frames, chunk) {
		if err := l.SetWriteDeadline(time.Now().Add(stallAfter)); err != nil {
			return err
		}
		if _, err := l.Conn.Write(part); err != nil {
			return err
		}
	}
	return nil
}
