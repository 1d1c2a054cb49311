package call

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"time"
)

// Dial returns a provider's probe that connects to server and sends nothing.
func Dial(server *url.URL) func(context.Context) error {
	address := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), server.Scheme))
	return func(ctx context.Context) error {
		dialer := net.Dialer{Timeout: 2 * time.Second}
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
