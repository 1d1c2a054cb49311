package socket

import (
	"bufio"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"nhooyr.io/websocket" //nolint:staticcheck // as below
)

// These take the place of net/http's 4 KiB buffers, which an idle connection
// would hold for good. The library writes only control frames.
const (
	readBufferSize    = 1024
	controlBufferSize = 256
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
	return newConn(ws, hijacker.link), nil
}

func agrees(r *http.Request, subprotocols []string) bool {
	offered := strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ",")
	return offered == "" || slices.ContainsFunc(strings.Split(offered, ","), func(name string) bool {
		return slices.Contains(subprotocols, strings.TrimSpace(name))
	})
}

// hijacker puts a link between the library and the network.
type hijacker struct {
	http.ResponseWriter
	link *link
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	if err := conn.SetDeadline(time.Time{}); err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	h.link = newLink(conn)
	reader := buffers.Reader
	if reader.Buffered() == 0 {
		reader = bufio.NewReaderSize(conn, readBufferSize)
	}
	return h.link, bufio.NewReadWriter(reader, bufio.NewWriterSize(h.link, controlBufferSize)), nil
}
