package client_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
)

// network is a proxy that can drop its connections and refuse new ones.
type network struct {
	url string

	mu   sync.Mutex
	up   context.Context
	drop context.CancelFunc
}

func newNetwork(t *testing.T, host string) *network {
	upstream, err := url.Parse(host)
	if err != nil {
		t.Fatal(err)
	}
	n := new(network)
	n.up, n.drop = context.WithCancel(context.Background())
	proxy := httputil.NewSingleHostReverseProxy(upstream)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n.mu.Lock()
		up := n.up
		n.mu.Unlock()
		proxy.ServeHTTP(w, r.WithContext(up))
	}))
	t.Cleanup(web.Close)
	t.Cleanup(func() { n.set(false) })
	n.url = web.URL
	return n
}

func (n *network) set(online bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !online {
		n.drop()
	} else if n.up.Err() != nil {
		n.up, n.drop = context.WithCancel(context.Background())
	}
}
