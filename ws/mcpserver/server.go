// Package mcpserver is the gateway through which outside agents reach
// capabilities, over MCP. Only an agent's token is let in, so nothing here can
// approve: a gated call waits for a person, and runs once they have said yes.
package mcpserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ancientos/ancient/host/feed"
	"github.com/ancientos/ancient/host/kernel"
)

// maxEndpoints bounds the pairs of token and options that are kept ready.
const maxEndpoints = 1024

// Upstream is what the servers behind the MCP capabilities say that cards do not carry.
type Upstream interface {
	// Tool returns a new copy of a tool's title, annotations and schema (a json.RawMessage), or nil.
	Tool(server, capability string) *mcp.Tool
	Instructions(server string) string
	// AwaitStart waits for the servers that started less than patience ago.
	AwaitStart(ctx context.Context, patience time.Duration)
	// Progress and WholeResult are asked only about actions that the caller may see.
	Progress(action string) []mcp.ProgressNotificationParams
	WholeResult(action string) string
}

// Server is the http.Handler for /mcp. Whoever mounts it checks Host and Origin.
type Server struct {
	kernel   *kernel.Kernel
	upstream Upstream
	calls    *calls
	unwatch  func()

	mu        sync.Mutex
	endpoints map[endpointKey]*endpoint // nil once closed
}

type endpointKey struct {
	token   [sha256.Size]byte
	options Options
}

// New returns a gateway.
func New(k *kernel.Kernel, upstream Upstream) *Server {
	s := &Server{kernel: k, upstream: upstream, calls: &calls{table: k.UndeliveredCalls()}, endpoints: map[endpointKey]*endpoint{}}
	s.unwatch = k.WatchNotices(func(*feed.Event) { go s.Refresh() })
	return s
}

// Refresh tells agents of any change to their tools. It does not block.
func (s *Server) Refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.endpoints {
		e.markStale()
	}
}

// Close ends every agent's session. Their actions are not affected.
func (s *Server) Close() {
	s.unwatch()
	s.mu.Lock()
	for _, e := range s.endpoints {
		e.close()
	}
	s.endpoints = nil
	s.mu.Unlock()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e, session, err := s.admit(r)
	if err == nil {
		defer e.leave()
		e.serve(w, r, session)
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

func (s *Server) admit(r *http.Request) (*endpoint, *kernel.Session, error) {
	credential := strings.Fields(r.Header.Get("Authorization"))
	if len(credential) != 2 || !strings.EqualFold(credential[0], "Bearer") {
		return nil, nil, &kernel.Error{Code: kernel.CodeUnauthorized, Message: "send an agent's token as the bearer; " + howToGetToken}
	}
	options, err := parseOptions(r.URL.Query())
	if err != nil {
		return nil, nil, err
	}
	key := endpointKey{sha256.Sum256([]byte(credential[1])), options}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.endpoints == nil {
		return nil, nil, &kernel.Error{Code: kernel.CodeShutdown, Message: "the host is shutting down"}
	}
	e, known := s.endpoints[key]
	if !known {
		e = newEndpoint(s, options)
	}
	session, err := e.enter(credential[1])
	if err != nil {
		if known { // its token has been revoked
			e.close()
			delete(s.endpoints, key)
		}
		return nil, nil, err
	}
	if !known && len(s.endpoints) >= maxEndpoints {
		s.evict()
	}
	s.endpoints[key] = e
	return e, session, nil
}

func (s *Server) evict() {
	var oldest endpointKey
	for key, e := range s.endpoints {
		if known := s.endpoints[oldest]; known == nil || e.used.Before(known.used) {
			oldest = key
		}
	}
	s.endpoints[oldest].close()
	delete(s.endpoints, oldest)
}
