package socket

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"nhooyr.io/websocket" //nolint:staticcheck // as below
)

// Accept upgrades a request whose Origin the caller has checked, or answers it
// with the reason why not. The client may offer no subprotocol at all.
func Accept(w http.ResponseWriter, r *http.Request, subprotocols ...string) (*Conn, error) {
	if !agrees(r, subprotocols) {
		err := errors.New("unknown subprotocol; use " + strings.Join(subprotocols, " or "))
		http.Error(w, err.Error(), http.StatusBadRequest)
		return nil, err
	}
	hijacker := &hijacker{ResponseWriter: w}
	//nolint:staticcheck // The library marks all of itself deprecated, having moved to another import path.
	ws, err := websocket.Accept(hijacker, r, &websocket.AcceptOptions{Subprotocols: subprotocols, InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	return newConn(ws, hijacker.network), nil
}

func agrees(r *http.Request, subprotocols []string) bool {
	offered := strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ",")
	return offered == "" || slices.ContainsFunc(strings.Split(offered, ","), func(name string) bool {
		return slices.Contains(subprotocols, strings.TrimSpace(name))
	})
}

// hijacker gives the library a connection whose writes can be held.
type hijacker struct {
	http.ResponseWriter
	network *heldConn
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	h.network = &heldConn{Conn: conn}
	err = buffers.Flush()
	buffers.Writer.Reset(h.network)
	return h.network, buffers, err
}
