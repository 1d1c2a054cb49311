package socket

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Hold keeps short messages back until every hold has been released, so that
// they share one system call. It never blocks, and does nothing on a client's side.
func (c *Conn) Hold() {
	if c.network != nil {
		c.network.holds.Add(1)
	}
}

// Release ends one Hold. The last sends what was kept back, as Send would.
func (c *Conn) Release() {
	if c.network == nil || c.network.holds.Add(-1) > 0 {
		return
	}
	defer time.AfterFunc(stallAfter, c.Abort).Stop()
	if _, err := c.network.Write(nil); err != nil {
		c.Abort()
	}
}

// heldConn is the connection beneath the library, which flushes after every frame.
type heldConn struct {
	net.Conn
	holds atomic.Int32

	mu   sync.Mutex
	held []byte
}

func (h *heldConn) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.holds.Load() > 0 && len(h.held)+len(p) <= maxHeld {
		h.held = append(h.held, p...)
		return len(p), nil
	}
	if len(h.held) > 0 {
		_, err := h.Conn.Write(h.held)
		if h.held = h.held[:0]; err != nil {
			return 0, err
		}
	}
	if len(p) == 0 {
		return 0, nil
	}
	return h.Conn.Write(p)
}
