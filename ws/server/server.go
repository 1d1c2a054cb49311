// Package server is the host's HTTP face: the WebSocket protocol at /ws, health,
// pairing and metrics, with Host and Origin checks in front of every route. It
// relays requests to the kernel and decides nothing about them.
package server

import (
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/ws/protocol"
	"github.com/ancientos/ancient/ws/socket"
)

// Options are fixed for the life of a server.
type Options struct {
	// Listen is the address being served. A name in it is an allowed Host.
	Listen string
	// Routes are further handlers, by http.ServeMux pattern.
	Routes map[string]http.Handler
}

// Settings may change while serving. They apply to new requests and connections.
type Settings struct {
	PublicURL string
	// Hosts are further names under which the server may be reached.
	Hosts []string
	// Origins are further web pages that may connect, such as https://luna.example.
	Origins []string
	// MaxConnections bounds the signed-in WebSockets; 0 means DefaultMaxConnections.
	MaxConnections int
}

// Server is an http.Handler.
type Server struct {
	kernel *kernel.Kernel
	listen string
	mux    *http.ServeMux
	guard  atomic.Pointer[guard]
	roster *roster
}

// New returns a server with the default settings.
func New(k *kernel.Kernel, options Options) *Server {
	s := &Server{kernel: k, listen: options.Listen, mux: http.NewServeMux(), roster: newRoster()}
	s.Configure(Settings{})
	s.mux.HandleFunc("/ws", s.serveSocket)
	s.mux.HandleFunc("/healthz", s.serveHealth)
	s.mux.HandleFunc("/pair", s.servePair)
	s.mux.Handle("/metrics", s.withToken(sync.OnceValue(s.metricsHandler)))
	for pattern, handler := range options.Routes {
		s.mux.Handle(pattern, handler)
	}
	return s
}

// Configure replaces the settings.
func (s *Server) Configure(settings Settings) {
	s.guard.Store(newGuard(s.listen, settings))
	s.roster.setLimit(settings.MaxConnections)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.guard.Load().check(r); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Close tells each WebSocket that the host is shutting down, and waits for the
// requests in progress on them. Other routes are the http.Server's to drain.
func (s *Server) Close() {
	for _, c := range s.roster.close() {
		go c.dismiss(errShutdown)
	}
	s.roster.wait()
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if s.roster.isClosed() {
		http.Error(w, errShutdown.Message, http.StatusServiceUnavailable)
		return
	}
	_, _ = w.Write([]byte("ok\n"))
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := socket.Accept(w, r, protocol.MessagePack, protocol.JSON)
	if err != nil {
		return // Accept has answered
	}
	// Returning frees what net/http holds for the request.
	go newConnection(s, conn).start()
}
