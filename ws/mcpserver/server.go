// Package mcpserver is the gateway through which outside agents reach
// capabilities, over MCP. Only an agent's token is let in, so nothing here can
// approve: a gated call waits for a person, and runs once they have said yes.
package mcpserver

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// maxEndpoints bounds the pairs of token and options that are kept ready.
const maxEndpoints = 1024

// Server is the http.Handler for /mcp. Whoever mounts it checks Host and Origin.
type Server struct {
	kernel  *kernel.Kernel
	calls   *calls
	unwatch func()
	work    sync.WaitGroup

	mu        sync.Mutex
	endpoints map[endpointKey]*endpoint // nil once closed
}

type endpointKey struct {
	token   [sha256.Size]byte
	options Options
}

// New returns a gateway. It matches retries to their actions only until it is
// closed, unless Remember gives it a file.
func New(k *kernel.Kernel) *Server {
	s := &Server{kernel: k, calls: newCalls(), endpoints: map[endpointKey]*endpoint{}}
	s.unwatch = k.WatchNotices(func(*feed.Event) { go s.Refresh() })
	return s
}

// Remember keeps the undelivered calls in a file, so that a retry joins its
// action after a restart. Call it before serving.
func (s *Server) Remember(path string) error { return s.calls.open(path) }

// Refresh tells agents of any change to their tools. It does not block.
func (s *Server) Refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.endpoints {
		e.doubt()
	}
}

// Close ends every agent's session. Their actions are not affected.
func (s *Server) Close() {
	s.unwatch()
	s.mu.Lock()
	endpoints := s.endpoints
	s.endpoints = nil
	s.mu.Unlock()
	for _, e := range endpoints {
		e.session.Close()
	}
	s.work.Wait()
	s.calls.close()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e, err := s.admit(r)
	if err == nil {
		e.ServeHTTP(w, r)
		return
	}
	status := http.StatusBadRequest
	if refusal, ok := errors.AsType[*kernel.Error](err); ok {
		switch refusal.Code {
		case kernel.CodeUnauthorized, kernel.CodeRevoked:
			status = http.StatusUnauthorized
			w.Header().Set("WWW-Authenticate", `Bearer realm="ancient"`)
		case kernel.CodeForbidden:
			status = http.StatusForbidden
		case kernel.CodeShutdown:
			status = http.StatusServiceUnavailable
		}
	}
	http.Error(w, err.Error(), status)
}

const howToGetToken = "make one with `ancient token new NAME --role agent`"

func (s *Server) admit(r *http.Request) (*endpoint, error) {
	credential := strings.Fields(r.Header.Get("Authorization"))
	if len(credential) != 2 || !strings.EqualFold(credential[0], "Bearer") {
		return nil, &kernel.Error{Code: kernel.CodeUnauthorized, Message: "send an agent's token as the bearer; " + howToGetToken}
	}
	options, err := parseOptions(r.URL.Query())
	if err != nil {
		return nil, err
	}
	key := endpointKey{sha256.Sum256([]byte(credential[1])), options}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endpoints == nil {
		return nil, &kernel.Error{Code: kernel.CodeShutdown, Message: "the host is shutting down"}
	}
	e := s.endpoints[key]
	if e == nil || e.session.Context().Err() != nil {
		session, err := s.kernel.Connect(credential[1], options.Channel, "mcp")
		if err != nil {
			return nil, err
		}
		if session.Viewer().Role != card.Agent {
			session.Close()
			return nil, &kernel.Error{Code: kernel.CodeForbidden, Message: "MCP takes only an agent's token, which cannot approve; " + howToGetToken}
		}
		e = s.open(key, session)
	}
	e.used = time.Now()
	return e, nil
}

func (s *Server) open(key endpointKey, session *kernel.Session) *endpoint {
	if len(s.endpoints) >= maxEndpoints {
		s.evict()
	}
	e := newEndpoint(session, key.options, s.calls)
	s.endpoints[key] = e
	s.work.Go(func() {
		e.run()
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.endpoints[key] == e {
			delete(s.endpoints, key)
		}
	})
	return e
}

func (s *Server) evict() {
	var oldest endpointKey
	for key, e := range s.endpoints {
		if known := s.endpoints[oldest]; known == nil || e.used.Before(known.used) {
			oldest = key
		}
	}
	s.endpoints[oldest].session.Close()
	delete(s.endpoints, oldest)
}
